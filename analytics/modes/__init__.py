"""Statistics of a team's own failure modes: grouping texts, a detector's accuracy, and rates and their changes."""
