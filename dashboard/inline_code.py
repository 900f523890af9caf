"""A component's JavaScript or CSS files as the one text that Streamlit takes."""

import re
from collections.abc import Iterable
from pathlib import Path


def joined(paths: Iterable[Path]) -> str:
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)


def one_module(paths: Iterable[Path]) -> str:
    """The files' JavaScript without its imports. No two of the files may declare the same name.

    Streamlit loads inline code as one module with no address, where a relative import cannot resolve.
    """
    return re.sub(r"^import .*\n", "", joined(paths), flags=re.MULTILINE)
