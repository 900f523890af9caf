"""Every use of Streamlit that is not part of its public API.

pyproject.toml allows only the minor versions of Streamlit that were tested. Before allowing another, run
tests/dashboard/test_streamlit_internals.py and the browser tests with it.
"""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from threading import Timer
from typing import Any
from uuid import uuid4

from streamlit import config, net_util, runtime
from streamlit.runtime.media_file_manager import MediaFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.web import cli

from llm_triage.core.language import in_current_language

HELD_SECONDS = 60


def run(script: Path, flags: Sequence[str]) -> None:
    """`streamlit run`, in this process."""
    cli.main(["run", str(script), *flags], prog_name="streamlit")


def stop_address_lookups() -> None:
    """Streamlit asks an outside service for its address when it meets an unknown Origin. No setting stops that."""
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]
    net_util.get_internal_ip = lambda: None


def set_allowed_hosts(hosts: list[str]) -> None:
    """The Host headers that Streamlit's socket accepts. `st.set_option` refuses to change a server option."""
    config.set_option("server.allowedHosts", hosts)


def session_value(key: str) -> Any:
    """From the session that this thread serves, if any. `st.session_state` would let a rerun interrupt the caller."""
    context = get_script_run_ctx(suppress_warning=True)
    try:
        return context.session_state._state[key] if context else None
    except KeyError:
        return None


def keep_language_in_downloads() -> None:
    """A download's function is called on the click, in a thread that belongs to no session."""
    add = MediaFileManager.add_deferred

    def add_deferred(self: MediaFileManager, data_callable: Any, *args: Any, **kwargs: Any) -> str:
        return add(self, in_current_language(data_callable), *args, **kwargs)

    MediaFileManager.add_deferred = add_deferred  # type: ignore[method-assign]


def hold_download(data: bytes, name: str, mime_type: str) -> None:
    """Keeps a file that was made on a click until the browser has had time to fetch it.

    Streamlit drops such a file after two runs of anyone's page, which in a busy team comes first.
    """
    hold = partial(runtime.get_instance().media_file_mgr.add, mimetype=mime_type, coordinates=uuid4().hex)
    hold(data, file_name=name, is_for_static_download=True)
    release = Timer(HELD_SECONDS, hold, [b""])
    release.daemon = True
    release.start()
