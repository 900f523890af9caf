"""A download button."""

from collections.abc import Callable
from functools import partial
from typing import Literal

import streamlit as st

from llm_triage.dashboard.streamlit_internals import hold_download


def button(
    label: str,
    contents: bytes | Callable[[], bytes],
    name: str,
    mime_type: str,
    *,
    key: str,
    main: bool = True,
    disabled: bool = False,
) -> None:
    """A function is called on the click, in another thread."""
    data = contents if isinstance(contents, bytes) else partial(_held, contents, name, mime_type)
    kind: Literal["primary", "secondary"] = "primary" if main else "secondary"
    # A rerun on the click would race with the download, and withdraw the function if it won.
    st.download_button(label, data, name, mime_type, key=key, on_click="ignore", type=kind, disabled=disabled)


def _held(contents: Callable[[], bytes], name: str, mime_type: str) -> bytes:
    data = contents()
    hold_download(data, name, mime_type)
    return data
