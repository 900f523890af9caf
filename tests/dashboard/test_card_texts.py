import re

import pytest

from llm_triage.core.language import languages
from llm_triage.dashboard.card.sources import SCRIPT, STYLE
from llm_triage.dashboard.card.texts import catalogue


@pytest.mark.parametrize("language", languages())
def test_every_text_has_a_template_that_the_card_can_fill_in(language):
    for id, forms in catalogue(language)["templates"].items():
        for template in [forms] if isinstance(forms, str) else forms.values():
            assert template != id
            assert "{" not in re.sub(r"\{\w+(:,)?\}", "", template)


def test_plurals_are_by_the_languages_categories():
    assert catalogue("en")["templates"]["card.lines"] == {"one": "{count:,} line", "other": "{count:,} lines"}
    assert catalogue("ja")["templates"]["card.lines"] == {"other": "{count:,} 行"}


def test_the_card_has_no_words_of_its_own():
    code = re.sub(r"// .*", "", SCRIPT)
    assert re.findall(r'["`][A-Z][a-z]+ [a-z]+', code) + re.findall(r'content: "[^"]', STYLE) == []
