"""A team's own failure modes: naming them, marking records, and finding more."""
