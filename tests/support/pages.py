"""A page of the dashboard, run without a browser, and what browser tests often do on one."""

from streamlit.testing.v1 import AppTest

from support.browser import settle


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


def pick(page, label, option):
    box, wanted = page.get_by_role("combobox", name=label).first, page.get_by_role("option", name=option, exact=True)
    for _ in range(20):  # A list closes again if the page scrolls or slides as it opens.
        box.click()
        page.wait_for_timeout(300)
        if wanted.is_visible():
            break
    wanted.click()
    settle(page)


def choose_file(page, path):
    page.locator("input[type=file]").first.set_input_files(path)


def import_button(page, name="Import"):
    """The menu has a button of the same name."""
    return page.get_by_test_id("stMain").get_by_role("button", name=name, exact=True)
