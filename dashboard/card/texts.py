"""The catalogue's entries that the JavaScript of the card and the finder names, for words.js to fill in."""

import re
from functools import cache
from typing import Any

from babel import Locale

from llm_triage.core.translations import translations
from llm_triage.dashboard.card.sources import FINDER_SCRIPT, SCRIPT

TEXT_IDS = sorted(set(re.findall(r'"((?:card|finder|timeline|separator)\.[a-z_.]+)"', SCRIPT + FINDER_SCRIPT)))


@cache
def catalogue(language: str) -> dict[str, Any]:
    """A plural entry has a template for each of the language's plural categories, as Intl.PluralRules names them."""
    entries = translations(language)
    locale = Locale.parse(entries.info()["language"])
    examples = {locale.plural_form(count): count for count in (1_000_000, *range(200))}

    def template(id: str) -> str | dict[str, str]:
        if entries.ngettext(id, id, 1) == id:
            return entries.gettext(id)
        return {form: entries.ngettext(id, id, count) for form, count in examples.items()}

    return {"locale": str(locale).replace("_", "-"), "templates": {id: template(id) for id in TEXT_IDS}}
