"""The queue on the Modes page: one record at a time, with yes, no and skip on one key each."""
