"""The names of the judge's labellers, for code that reads their assessments and needs no classifier."""

# Each call costs money, so relabelling keeps what these said and never runs them.
JUDGES = ("judge_claims", "judge_rubric", "judge_steps")
