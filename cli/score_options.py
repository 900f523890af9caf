"""The flags that choose scores, for `compare` and `report`."""

from typing import Annotated

import typer

Scores = Annotated[
    list[str] | None, typer.Option("--score", metavar="COLUMN", help="Compare by this numeric column. Can be repeated.")
]
LowerIsBetter = Annotated[bool, typer.Option("--lower-is-better", help="For every --score.")]
LowerScores = Annotated[
    list[str] | None,
    typer.Option("--lower-score", metavar="COLUMN", help="Like --score, but lower is better in this column alone."),
]
