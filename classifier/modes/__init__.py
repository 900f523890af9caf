"""A team's own failure modes: ranking records by likeness to examples, detecting a mode, and asking a judge."""
