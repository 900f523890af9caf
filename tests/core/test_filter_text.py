from datetime import date

import msgspec
import pytest

from llm_triage.core.filter_text import filter_text
from llm_triage.core.filters import EVERYTHING, Filter


def test_a_filter_is_put_in_words():
    chosen = Filter(temperature=(0.0, 0.7), prompt_safe=False, category=("no_error",), metadata=(("team", "a"),))
    assert filter_text(chosen) == "Temperature: 0.0, 0.7; Unsafe prompts only; Category: No error; Metadata: team=a"
    assert filter_text(EVERYTHING) == "All records"


@pytest.mark.parametrize("field", msgspec.structs.fields(Filter), ids=lambda field: field.name)
def test_every_field_of_a_filter_has_words(field):
    is_date = field.type == date | None
    for value in (
        [date(2026, 1, 2)] if is_date else {None: [True, False], False: [True], "": ["a"], (): [("a",)]}[field.default]
    ):
        assert "filter_text." not in filter_text(Filter(**{field.name: value}))
