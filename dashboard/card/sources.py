"""The card's JavaScript and CSS, each as one text."""

from pathlib import Path

from llm_triage.dashboard.inline_code import joined, one_module

_FOLDER = Path(__file__).parent
SCRIPT = one_module(sorted(_FOLDER.glob("*.js")))
STYLE = joined(sorted(_FOLDER.glob("*.css")))
