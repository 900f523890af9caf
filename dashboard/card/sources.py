"""The card's JavaScript and CSS, each as one text."""

import re
from pathlib import Path


def _joined(pattern: str) -> str:
    return "\n".join(path.read_text(encoding="utf-8") for path in sorted(Path(__file__).parent.glob(pattern)))


# Streamlit loads inline code as one module with no address, where a relative import cannot resolve. So the files
# are joined and their imports dropped, and no two of them may declare the same name.
SCRIPT = re.sub(r"^import .*\n", "", _joined("*.js"), flags=re.MULTILINE)
STYLE = _joined("*.css")
