"""What the fork server of processes.py loads before it forks."""

import gc
from importlib import import_module
from pathlib import Path

from llm_triage import workflows

# Not the dashboard, whose modules register components with a running server.
MODULES = [
    "altair",
    "llm_triage.cli.main",
    "pandas",
    "psycopg",
    "pyarrow.parquet",
    "pytest",
    "rich.progress",
    "sqlalchemy.dialects.postgresql",
    "sqlalchemy.dialects.sqlite",
    "streamlit.emojis",
    "streamlit.web.cli",
    "support.processes",
    "uvicorn",
]
FOLDER = Path(workflows.__file__).parent

gc.disable()
for name in MODULES:
    import_module(name)
for path in sorted(FOLDER.glob("*/[a-z]*.py")):
    import_module(f"{workflows.__name__}.{path.parent.name}.{path.stem}")
gc.freeze()  # Otherwise each collection in a fork would copy every page of memory.
gc.enable()
