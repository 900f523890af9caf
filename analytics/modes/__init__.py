"""Statistics of a team's own failure modes: grouping texts by wording, and how often a detector is right."""
