"""Stores a team's failure modes, and what is known of which records have them."""
