"""Loads a language's gettext catalogue from locales/."""

from contextlib import suppress
from functools import cache
from gettext import GNUTranslations
from hashlib import sha256
from io import BytesIO
from pathlib import Path

from llm_triage.core.language import CATALOGUES, ENGLISH


@cache
def translations(language: str) -> GNUTranslations:
    catalogue = GNUTranslations(BytesIO(_compiled(source(language), CATALOGUES / "__pycache__" / language)))
    if language != ENGLISH:
        catalogue.add_fallback(translations(ENGLISH))
    return catalogue


def source(language: str) -> bytes:
    return (CATALOGUES / f"{language}.po").read_bytes()


def _compiled(po: bytes, kept: Path) -> bytes:
    """Compiled on first use and kept, as Python does with modules: a clone needs no build step, and starts quickly."""
    with suppress(OSError):
        saved = kept.read_bytes()
        if saved[:32] == sha256(po + saved[32:]).digest():
            return saved[32:]
    from babel.messages.mofile import write_mo
    from babel.messages.pofile import read_po

    written = BytesIO()
    write_mo(written, read_po(BytesIO(po), abort_invalid=True))
    mo = written.getvalue()
    with suppress(OSError):  # The folder may be read-only. The digest tells of a file that is old or half written.
        kept.parent.mkdir(exist_ok=True)
        kept.write_bytes(sha256(po + mo).digest() + mo)
    return mo
