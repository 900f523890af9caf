"""Takes the screenshots of the READMEs and the tutorial, from the demo."""

import tempfile
from pathlib import Path

from support.browser import Server, chromium, new_page, settle
from support.projects import COMMAND

IMAGES = Path(__file__).parents[1] / "docs/images"
PAGES = {
    "overview": "",
    "review": "review?model_version=SmolLM2-135M-Instruct&category=intrinsic_hallucination",
    "compare": "compare",
    "attribution": "attribution",
    "overview-ja": "?lang=ja",
}

with (
    tempfile.TemporaryDirectory() as scratch,
    Server(
        Path(scratch, "unused.db"), command=(COMMAND, "demo", "--no-browser", "--port"), env={"LOGNAME": "reviewer-a"}
    ) as server,
    chromium() as browser,
    new_page(browser) as page,
):
    for name, address in PAGES.items():
        page.goto(f"{server.url}/{address}")
        settle(page)
        page.wait_for_timeout(1500)
        page.screenshot(path=IMAGES / f"{name}.png")
