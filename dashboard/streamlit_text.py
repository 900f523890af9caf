"""The text that Streamlit draws by itself, and has no setting for. reader_language.js replaces it in the browser.

The English entry of each id is Streamlit's own wording, which is how the text is found. The selectors hold nothing
that a user wrote.
"""

import re
from functools import cache
from string import Formatter

from llm_triage.core.language import ENGLISH
from llm_triage.core.translations import translations


def _part(*test_ids: str) -> str:
    return ", ".join(f'[data-testid="{each}"]' for each in test_ids)


# A selector, the attribute or None for the text inside, and the ends of the "streamlit." ids that may be there.
_PLACES = (
    ('[role="combobox"]', "placeholder", "choose_one choose_many choose_or_add_one choose_or_add_many no_options"),
    ('[role="listbox"][data-empty]', None, "no_results"),
    ('[data-key="__select_all__"], [data-key="__select_matches__"]', None, "select_all select_matches"),
    ('[role="option"][data-key^="__creat"]', None, "add_option"),
    (_part("InputInstructions"), None, "enter_applies enter_submits keys_apply keys_submit"),
    (_part("stFileUploaderDropzone") + " button", None, "upload"),
    (_part("stFileUploaderDropzoneInstructions"), None, "size_and_types size_limit"),
    (_part("stFileUploaderDropzone") + " > div > span", None, "drop_files drop_file"),
    (_part("stFileChip") + ' [role="alert"], [role="tooltip"]', None, "file_too_large"),
    (_part("stNumberInput") + ' [role="alert"], [role="tooltip"]', None, "out_of_range too_low too_high"),
    (_part("stTopNavSection"), None, "more"),
    (_part("stSkipToContent", "stToastViewButton"), None, "skip view_more view_less"),
    (_part("stMainMenuList"), None, "system light dark print record"),
    (_part("stTooltipContent"), None, "fullscreen close_fullscreen show_data show_chart png csv spec copy copied"),
    (_part("stTooltipContent"), None, "search columns"),
    (_part("stElementToolbarButton") + " button", "aria-label", "fullscreen close_fullscreen show_data show_chart"),
    (_part("stElementToolbarButton") + " button", "aria-label", "png csv spec copy copied search columns"),
    ("button[aria-label]", "aria-label", "main_menu open close clear_all show_password hide_password add_files"),
    ("button[aria-label]", "aria-label", "increment decrement previous_page next_page choose_date clear dismiss"),
    ("button[aria-label]", "aria-label", "remove"),
    (_part("stPagination") + " button", "aria-label", "page"),
    ("[aria-label]:not(button)", "aria-label", "app_pages file_upload pagination heading_link progress chart"),
    (_part("stTooltipIcon") + " button", "aria-label", "help_for"),
    ('[role="dialog"] :is(h2, [slot="title"])', None, "connection_error page_not_found"),
    ('[role="dialog"]', None, "still_running not_responding no_such_page"),
)


@cache
def replacements(language: str) -> list[tuple[str, str | None, list[tuple[str, str]]]]:
    """For each place, pairs of a JavaScript pattern and what replaces it."""
    if language == ENGLISH:
        return []
    return [(selector, attribute, [_pair(id, language) for id in ids.split()]) for selector, attribute, ids in _PLACES]


def _pair(id: str, language: str) -> tuple[str, str]:
    english, translated = (translations(code).gettext(f"streamlit.{id}") for code in (ENGLISH, language))
    parts = list(Formatter().parse(english))
    pattern = "".join(re.sub(r"[.?+()]", r"\\\g<0>", said) + ("(.+)" if name else "") for said, name, _, _ in parts)
    groups = {name: f"${number}" for number, (_, name, _, _) in enumerate(parts, 1) if name}
    return f"^{pattern}$", translated.format(**groups)
