"""The dashboard's pages. Start it with `llm-triage serve` or `streamlit run dashboard/app.py`."""

import streamlit as st

from llm_triage.dashboard.server import private_middleware
from llm_triage.dashboard.shell import View, show

# Each is a module of views/ with a `render` function, served at /MODULE. The first is the home page.
# Its title is page_title.MODULE in the catalogue.
VIEWS = (
    View("overview", "bar_chart"),
    View("upload", "upload", "import", needs_records=False),
    View("datasets", "database", "import"),
    View("review", "rate_review", "review", shows_findings=True),
    View("records", "table_rows", "review", shows_findings=True),
    View("record", "article", "review", listed=False, shows_findings=True),
    View("queues", "checklist", "review"),
    View("audit", "casino", "review"),
    View("agreement", "handshake", "review", shows_findings=True),
    View("guidelines", "rule", "review"),
    View("taxonomy", "menu_book", "review", needs_records=False),
    View("compare", "compare_arrows", "analyse", shows_findings=True),
    View("modes", "category", "analyse", shows_findings=True),
    View("attribution", "account_tree", "analyse", shows_findings=True),
    View("refusals", "block", "analyse"),
    View("actions", "task_alt", "analyse", shows_findings=True),
    View("scorecard", "fact_check", "analyse", shows_findings=True),
    View("report", "summarize", "share", downloads_labels=True, shows_findings=True),
    View("export", "download", "share", downloads_labels=True),
    View("learning", "school", "settings"),
    View("judge", "gavel", "settings"),
    View("people", "group", "settings", needs_records=False),
)


def main() -> None:
    show(VIEWS)


# Streamlit looks for this very call in the source. Behind a helper, it would serve the pages with no middleware.
app = st.App(main, middleware=private_middleware())

if __name__ == "__main__":  # As streamlit.testing runs it.
    main()
