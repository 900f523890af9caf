"""When two spellings are the same name."""

import unicodedata


def folded(name: str) -> str:
    """A name without its differences of case, spacing and character width.

    >>> folded(" Ｗrong　ＴＯＮＥ ") == folded("wrong tone")
    True
    """
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
