"""Moving between pages."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NoReturn

import streamlit as st

Parameters = Mapping[str, str | Sequence[str]]

# st.switch_page adds two entries to the browser's history: the old page with the new parameters, then the new page.
# Back would show the old page under the new one's filters, so the second entry replaces the first.
HISTORY_SCRIPT = """<script>
if (history.pushState === History.prototype.pushState) {
  let halfway = false;
  for (const type of ["pointerdown", "keydown", "popstate"]) addEventListener(type, () => (halfway = false), true);
  history.pushState = (state, title, url) => {
    const next = new URL(url, location), samePage = next.pathname === location.pathname;
    const arriving = halfway && !samePage && next.search === location.search;
    halfway = samePage;
    History.prototype[arriving ? "replaceState" : "pushState"].call(history, state, title, url);
  };
}
</script>"""


def register(pages: Mapping[str, Any]) -> None:
    """Call it at the start of every run."""
    st.session_state["pages"] = pages
    st.session_state["runs"] = run_number() + 1


def run_number() -> int:
    """How often this tab has drawn a whole page."""
    return int(st.session_state.get("runs", 0))


def keep_in_address(parameter: str, key: str, *, dropping: str = "") -> Callable[[], None]:
    """An `on_change` that copies a widget's value to the address, and drops a parameter that it outdates."""

    def write() -> None:
        st.query_params.pop(dropping, None)
        if value := st.session_state[key]:
            st.query_params[parameter] = value
        else:
            st.query_params.pop(parameter, None)

    return write


def go(page: str, parameters: Parameters | None = None) -> NoReturn:
    st.switch_page(st.session_state["pages"][page], query_params=dict(parameters or {}))


def link(label: str, page: str, parameters: Parameters | None = None) -> None:
    st.page_link(st.session_state["pages"][page], label=label, query_params=dict(parameters or {}))
