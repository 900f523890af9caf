import copy
import json
import pickle
from pathlib import Path

import numpy as np
import pytest

from llm_triage.core import translations
from llm_triage.core.errors import InputError
from llm_triage.core.message import FrontEnd, Message, Wording, sentences

GERMAN = """
msgid ""
msgstr ""
"Language: de\\n"
"Content-Type: text/plain; charset=UTF-8\\n"
"Plural-Forms: nplurals=2; plural=(n != 1);\\n"

msgid "count.record"
msgid_plural "count.record"
msgstr[0] "{count:,} Datensatz"
msgstr[1] "{count:,} Datensätze"

msgid "figure.rate"
msgstr "{value:points} % ({low:points} bis {high:points})"

msgid "separator.sentences"
msgstr " "

msgid "join.sentences"
msgstr "{parts:sentences}"

msgid "too_many"
msgstr "{name} hat {size:#record}."

msgctxt "command"
msgid "give_size"
msgstr "Nimm --size."

msgid "choose"
msgstr "Nimm --version {names:or}."

msgctxt "page"
msgid "choose"
msgstr "Wähle {names:or}."
"""


@pytest.fixture
def german(tmp_path, monkeypatch):
    """A synthetic second catalogue, for each front end."""
    translations.translations("en")
    (tmp_path / "de.po").write_text(GERMAN, encoding="utf-8")
    monkeypatch.setattr(translations, "CATALOGUES", tmp_path)
    return {front_end: Wording(front_end, "de").say for front_end in FrontEnd}


def test_a_message_is_text_to_a_program():
    said = Message("count.record", count=1)
    assert (said, json.dumps(said), str(InputError(said))) == ("1 record", '"1 record"', "1 record")


def test_the_reader_decides_plurals_and_numbers(german):
    said = sentences(Message("count.record", count=1200), None, Message("figure.rate", value=0.125, low=0, high=1))
    assert said == "1,200 records 12.5% (0.0 to 100.0)"
    assert german[FrontEnd.PAGE](said) == "1.200 Datensätze 12,5 % (0,0 bis 100,0)"


def test_each_front_end_names_its_own_way_out(german):
    error = InputError(Message("too_many", name="a", size=1, fix=Message("give_size")))
    assert german[FrontEnd.COMMAND](error) == "a hat 1 Datensatz. Nimm --size."
    assert german[FrontEnd.PAGE](error) == "a hat 1 Datensatz."
    choose = Message("choose", names=["a", "b", "c"])
    assert german[FrontEnd.COMMAND](choose) == german[FrontEnd.PYTHON](choose) == "Nimm --version a, b oder c."
    assert german[FrontEnd.PAGE](choose) == "Wähle a, b oder c."


@pytest.mark.parametrize("name", ["run (--fast)", "{size}", "count.record", "100%s", "--set x", ""])
def test_a_users_text_is_never_rewritten(german, name):
    for say in german.values():
        assert say(Message("too_many", name=name, size=2)) == f"{name} hat 2 Datensätze."
        assert say(name) == name


def test_values_become_plain_data_that_survives_copying():
    inner = Message("count.record", count=np.int64(2))
    said = Message("join.sentences", parts=[Path("a"), InputError(inner), ValueError("b")], fix=inner)
    assert type(inner.values["count"]) is int
    for same in (pickle.loads(pickle.dumps(said)), copy.deepcopy(said)):
        assert (same, same.id, same.fix.id) == ("a 2 records b 2 records", "join.sentences", "count.record")
        assert same.values["parts"][1].values == {"count": 2}


def test_an_unknown_id_shows_its_values():
    assert Message("finding.from_elsewhere", word="x", times=2) == "finding.from_elsewhere x 2"
