"""The names, colours and remedies that the card shows, sent once rather than with every record."""

from collections.abc import Mapping, Sequence
from typing import Any

from llm_triage.analytics.palette import CATEGORY_COLOURS
from llm_triage.core.glossary import display_name, remedy, section
from llm_triage.core.language import current_language
from llm_triage.core.modes import Mode
from llm_triage.core.record import digest
from llm_triage.core.taxonomy import FAILURES, SUBTYPES, Category, Cause
from llm_triage.workflows.modes.managing import LONGEST_NAME


def vocabulary(
    modes: Sequence[Mode], former_names: Mapping[str, int], guidelines: Mapping[Category | None, str]
) -> dict[str, Any]:
    return {
        "edition": digest([current_language(), modes]),  # A card that came with another is fetched again.
        "modes": modes,
        "former_names": former_names,
        "longest_name": LONGEST_NAME,
        "categories": {category.value: _category(category, modes) for category in Category},
        "causes": {cause.value: display_name(cause) for cause in Cause},
        "guidelines": [[display_name(topic), guidelines[topic]] for topic in (None, *Category) if topic in guidelines],
    }


def _category(category: Category, modes: Sequence[Mode]) -> dict[str, Any]:
    subtypes = [*SUBTYPES[category], *(mode.name for mode in modes if mode.category is category)]
    return {
        "name": display_name(category),
        "definition": section("category")[category].definition,
        "color": CATEGORY_COLOURS[category],
        "fails": category in FAILURES,
        "remedy": remedy(category) if category in FAILURES else "",
        "subtypes": {str(name): {"name": display_name(name), "remedy": remedy(category, name)} for name in subtypes},
    }
