"""The JavaScript and CSS of the card and of the finder, each as one text."""

from pathlib import Path

from llm_triage.dashboard.inline_code import joined, one_module

_FOLDER = Path(__file__).parent
SCRIPT = one_module(sorted(_FOLDER.glob("*.js")))
STYLE = joined(sorted(_FOLDER.glob("*.css")))

_FINDER = _FOLDER.with_name("finder")
_SHARED = [_FOLDER / f"{name}.js" for name in ("dom", "keyboard", "link", "mount", "outbox", "storage", "words")]
FINDER_SCRIPT = one_module([*_SHARED, _FINDER / "finder.js"])
FINDER_STYLE = joined([_FINDER / "finder.css"])
