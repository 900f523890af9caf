"""A page of the dashboard, run without a browser."""

from streamlit.testing.v1 import AppTest


def opened(view, **address):
    def script(view):
        from llm_triage.dashboard import app, shell

        shell.show(sorted(app.VIEWS, key=lambda each: each.module != view))

    page = AppTest.from_function(script, args=(view,), default_timeout=60)
    page.query_params.update(address)
    assert not page.run().exception
    return page


def text(page):
    return " ".join(each.proto.body for each in page.get("html"))
