"""Every language's catalogue is complete, and agrees with the English one. `pytest -vv` lists what is not."""

import re
from collections import Counter
from io import BytesIO
from string import Formatter

import pytest
from babel.messages.pofile import read_po
from typer import Context
from typer.main import get_command

from llm_triage.cli.main import app
from llm_triage.cli.translated_group import commands_of, help_id
from llm_triage.core.language import ENGLISH, languages
from llm_triage.core.message import language_names
from llm_triage.core.translations import source

CATALOGUES = {code: read_po(BytesIO(source(code)), abort_invalid=True) for code in languages()}
LIST_STYLES = {"and", "or", "commas", "semicolons", "sentences", "lines"}
each_translation = pytest.mark.parametrize("language", [code for code in languages() if code != ENGLISH])


def entries(language):
    """By (id, context). A fuzzy entry is not used, so it is missing."""
    found = (each for each in CATALOGUES[language] if each.id and not each.fuzzy)
    return {(each.id[0] if each.pluralizable else each.id, each.context): each for each in found}


def messages(language):
    return {key: entry for key, entry in entries(language).items() if key[1] != "help"}


def forms(entry):
    return entry.string if entry.pluralizable else [entry.string]


def placeholders(entry):
    """A language may choose its own noun for a count, its own way to join a list, and its own case for a name."""

    def kind(style):
        if style in LIST_STYLES:
            return "list"
        return "," if style.startswith("#") else style.removeprefix("lower ")

    parsed = (part for form in forms(entry) for part in Formatter().parse(form))
    return {(name, kind(style)) for _, name, style, _ in parsed if name is not None}


def without_count(entry):
    """Where English has "this record" and "these 3 records", a language with one form may do either."""
    return {each for each in placeholders(entry) if not (entry.pluralizable and each[0] == "count")}


@each_translation
def test_every_message_is_translated(language):
    given = {key for key, entry in messages(language).items() if all(forms(entry))}
    assert [key for key in messages(ENGLISH) if key not in given] == []


@each_translation
def test_no_translation_is_stale(language):
    english = messages(ENGLISH)
    assert [key for key in messages(language) if key not in english] == []


@each_translation
def test_placeholders_and_plural_forms_match(language):
    english, plurals = messages(ENGLISH), CATALOGUES[language].num_plurals
    pairs = {key: (english[key], entry) for key, entry in messages(language).items() if key in english}
    assert [key for key, (ours, theirs) in pairs.items() if without_count(ours) != without_count(theirs)] == []
    assert [key for key, (ours, theirs) in pairs.items() if ours.pluralizable != theirs.pluralizable] == []
    assert [key for key, (_, theirs) in pairs.items() if theirs.pluralizable and len(theirs.string) != plurals] == []


@each_translation
def test_every_counted_noun_has_an_entry(language):
    texts = [form for entry in messages(language).values() for form in forms(entry)]
    nouns = {style[1:] for text in texts for _, _, style, _ in Formatter().parse(text) if style and style[0] == "#"}
    assert sorted(nouns - {id.removeprefix("count.") for id, _ in messages(ENGLISH)}) == []


@pytest.mark.parametrize("language", languages())
def test_no_entry_is_given_twice(language):
    """The parser would silently keep one of the two."""
    heads = Counter(re.findall(rb'^((?:msgctxt .*\n)?msgid ".+")', source(language), re.MULTILINE))
    assert [head for head, times in heads.items() if times > 1] == []


@each_translation
def test_the_commands_help_is_translated_and_none_is_stale(language):
    """For each text that this lists, add an entry with msgctxt "help" and the text as its msgid."""
    commands = list(commands_of(get_command(app)))
    parameters = [each for command in commands for each in command.get_params(Context(command))]
    texts = {help_id(each.help) for each in (*commands, *parameters) if each.help}
    given = {id for (id, context), entry in entries(language).items() if context == "help" and entry.string}
    assert {"missing": sorted(texts - given), "stale": sorted(given - texts)} == {"missing": [], "stale": []}


def test_each_language_names_itself():
    names = language_names()
    assert len(set(names.values())) == len(names)
    assert (names["en"], names["ja"]) == ("English", "日本語")
