"""Keeps an address working after a version or a dataset in it is renamed."""

import streamlit as st

from llm_triage.dashboard import session
from llm_triage.workflows.project import renaming

_PARAMETERS = {"dataset": "dataset", **dict.fromkeys(("model_version", "a", "b", "stage"), "model_version")}


def update_address() -> None:
    for parameter, field in _PARAMETERS.items():
        if given := st.query_params.get_all(parameter):
            former = session.cached(renaming.former_names, session.current_project())[field]
            if former.keys() & given:
                st.query_params[parameter] = list(dict.fromkeys(former.get(name, name) for name in given))
