"""Loads a language's gettext catalogue from locales/."""

from functools import cache
from gettext import GNUTranslations
from io import BytesIO

from llm_triage.core.language import CATALOGUES, ENGLISH


@cache
def translations(language: str) -> GNUTranslations:
    """Compiled in memory, so that a clone needs no build step."""
    from babel.messages.mofile import write_mo
    from babel.messages.pofile import read_po

    parts = [CATALOGUES / f"{language}.po", *sorted(CATALOGUES.glob(f"{language}-*.po"))]
    source = b"\n".join(part.read_bytes() for part in parts)
    compiled = BytesIO()
    write_mo(compiled, read_po(BytesIO(source), abort_invalid=True))
    compiled.seek(0)
    catalogue = GNUTranslations(compiled)
    if language != ENGLISH:
        catalogue.add_fallback(translations(ENGLISH))
    return catalogue
