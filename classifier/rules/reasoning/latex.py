"""Writes a formula as LaTeX for `algebra`. Both are slow to load, so they are loaded for the first formula."""

import regex

from llm_triage.classifier.rules.reasoning.formula_answers import FUNCTION_NAMES, TEXT_COMMAND

_SYMBOLS = str.maketrans(
    {"π": r"\pi ", "∞": r"\infty ", "±": r"\pm ", "≤": r"\le ", "≥": r"\ge ", "≠": r"\ne ", "∪": r"\cup ", "∈": r"\in "}
    | {"×": "*", "·": "*", "÷": "/", "²": "^2", "³": "^3", "°": "", "θ": r"\theta ", "√": "sqrt", "$": "", "`": ""}
)
_AS_LATEX = [
    (regex.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?<!\\)\\[()\[\],; ]|\\q?quad", " "),
        (r"(?<=[\w)]) ?\*\* ?(?=[-\w(])", "^"),
        (r"\*\*", ""),
        (r"<=", r"\\le "),
        (r">=", r"\\ge "),
        (rf"(?<=[\w}})] *){TEXT_COMMAND}(?:\^\{{?\d\}}?)?\s*\Z", ""),  # A unit.
        (r"(?<=\S) +(?:[cmk]m|kg|ft|m/s)(?:\^\{?\d\}?)?\s*\Z", ""),
        (rf"(?<![\\A-Za-z])({FUNCTION_NAMES})(?![a-z]{{2}})", r"\\\1 "),
        (r"(\\sqrt|\^) *(\((?:[^()]++|(?2))*+\)|-?\d+(?:\.\d+)?|-[a-z])", r"\1{\2}"),
        (r"\A\s*\{([^{}]*,[^{}]*)\}\s*\Z", r"\\{\1\\}"),
    )
]


def as_latex(formula: str) -> str:
    formula = formula.replace(r"\$", "").translate(_SYMBOLS)
    for pattern, replacement in _AS_LATEX:
        while (rewritten := pattern.sub(replacement, formula)) != formula:  # Roots may be nested.
            formula = rewritten
    return formula.strip().rstrip(".")
