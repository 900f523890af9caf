"""Files that can be read in two ways. All examples are synthetic."""

import io
import json
import re
import shlex
from datetime import datetime, time

import openpyxl
import pandas as pd
import pytest
from typer.testing import CliRunner

from llm_triage.cli.main import app
from llm_triage.core.errors import InputError
from llm_triage.core.record import Record
from llm_triage.formats.containers.cell_formats import as_shown
from llm_triage.formats.rows import BadRow, MappingError, is_doubt
from llm_triage.workflows.importing.classifying import classify_frame
from support.files import fields, jsonl, reading_of, records_of, rows_of
from support.projects import stored

ASKED = {"role": "user", "content": "Peru?"}
REPLY = {"role": "assistant", "content": "Lima"}
BAD_CELL = "質問,回答,温度\n問1,答え1,0.2\n問2,答え2,高め\n"
SHORT_ROW = "id,prompt,output,reference\n1,q1,a1,r1\n2,a2,r2\n3,q3,a3,r3\n"


def doubts(content, **options):
    return list(filter(is_doubt, reading_of(content, **options)[0].notes))


def outputs(*values, **columns):
    return jsonl(*({"prompt": "Peru?", "output": value, **columns} for value in values))


def said_by(arguments):
    try:
        return CliRunner().invoke(app, arguments, catch_exceptions=False).output
    except InputError as error:
        return str(error)


def advised_flags(text):
    """The flags of the first advice in a message, as a shell would pass them on."""
    flags = re.search(r"""--(?:'[^']*'|[^'\n])+?(?=\.(?:\s|$))""", text)
    return shlex.split(flags[0])


@pytest.mark.parametrize(
    ("content", "words", "names", "expected"),
    [
        (BAD_CELL, "line 3: '高め'", "generation temperature", [("答え1", 0.2)]),
        ("output,is correct\na,yes\nb,partly\n", "line 3: 'partly'", "generation passed", [("a", True)]),
        (SHORT_ROW, "line 3", "id generation", [("1", "a1"), ("3", "a3")]),
        ("id,output,model,note\n1,a,m,\n2,Yes, sir,m,\n", "line 3", "id model_version", [("1", "m")]),
        ("question,answer,GPT-4o ($)\nq,42,41\n", "More than one", "generation reference", [("41", "42")]),
        ("question,answer,output\nq,42,41\n", "More than one", "generation reference", [("41", "42")]),
        (
            "質問,回答,生成した文\nq,東京,大阪です。\n",
            "More than one",
            "generation reference",
            [("大阪です。", "東京")],
        ),
        ("question,answer,result\nq,42,It is 41.\n", "More than one", "generation reference", [("It is 41.", "42")]),
        ("question,answer,run7\nq,42,It is 41.\n", "Took 'answer'", "generation reference", [("It is 41.", "42")]),
        ("question,answer,generation\nq,42,41\n", "not compared", "generation reference", [("41", "42")]),
        (outputs(["a"], ["b", None], "c"), "several samples", "generation", [("a",), ("b",), ("",), ("c",)]),
        (outputs([REPLY, REPLY]), "several samples", "generation", [("Lima",), ("Lima",)]),
        ("prompt,output\nq,\"['a', 'b']\"\n", "several samples", "generation", [("a",), ("b",)]),
        (outputs({"raw": ["a"]}, {"raw": ["b", "c"]}), "several samples", "generation", [("a",), ("b",), ("c",)]),
        (outputs("a", {"text": "b"}), "line 2", "generation", [("a",), ("b",)]),
        (outputs({"my words": "It is Lima.", "ms": 3}), "text inside", "generation", [("It is Lima.",)]),
        (outputs("a", {"error": {"message": "Busy"}}), "call failed", "error", [(None,), ("Busy",)]),
        (
            jsonl({"input": {"text": "q", "target": "42"}, "output": {"text": "41"}, "eval": {"correct": False}}),
            "text inside",
            "prompt generation reference passed",
            [("q", "41", "42", False)],
        ),
    ],
    ids=range(18),
)
def test_following_the_advice_gives_the_right_import(sqlite_project, tmp_path, content, words, names, expected):
    file = tmp_path / "run.txt"
    file.write_text(content, "utf-8")
    said = said_by(["import", str(file), "--db", str(tmp_path / "first.db")])
    assert ("undo this import" in said) == ("Imported" in said)
    advice = next(line for line in said.splitlines() if words in line)
    done = said_by(["import", str(file), "--db", str(tmp_path / "triage.db"), *advised_flags(advice)])
    assert words not in done.replace("Skipped line 3", "")
    assert fields([each.record for each in stored(sqlite_project)], *names.split()) == expected


def test_a_warning_leaves_the_reading_as_it_was():
    assert records_of(BAD_CELL)[0] == Record("答え1", prompt="問1", metadata={"温度": "0.2"})
    assert records_of("prompt,output,reference\nq,a\nq,b,r\n")[0] == Record("a", prompt="q")
    assert records_of(outputs(["a", "b"])) == [Record('["a", "b"]', prompt="Peru?")]


@pytest.mark.parametrize(
    "content",
    [
        "question,answer,category,comment,gpt4_score\nq,42,sums,It is fine.,3\n",
        "question,answer,result\nq,The capital is Lima.,partial\n",
        "question,answer,ground_truth,run7\nq,41,42,It is a sum.\n",
        "question,answer,llm\nq,a,m1\nq,b,m1\nq,c,m1\n",
        "question,answer,llm\nq,The capital is Lima.,gpt-4o\nq,It is Quito.,m2\n",
        "prompt,output,,\nq,a\nq,b,,\n",
        "prompt,output\nq,a,\nq,b,\n",
        'id,prompt,output\n1,q,"a\nb, c"\n',
        outputs(["a", "b"], {"text": "c"}, expected_format="json"),
        outputs({"name": "Ada Lovelace", "age": 36}, [1, 2], "[1] A source."),
    ],
    ids=range(10),
)
def test_an_ordinary_file_raises_no_doubt(content):
    assert doubts(content) == []


def test_a_column_of_other_values_is_named():
    [note] = reading_of("output,correct\na,B\nb,C\n")[0].notes
    assert note.startswith("Kept 'correct' as metadata") and "line 2: 'B'" in note


def test_naming_answer_as_the_output_settles_it():
    content = "question,answer,gpt4\nq,42,41\n"
    with pytest.raises(MappingError):
        rows_of(content)
    assert doubts(content, mapping={"generation": "answer"}) == []


def test_many_uneven_rows_are_one_warning_that_names_its_file(tmp_path):
    (tmp_path / "a.csv").write_text("output,prompt\n" + "a,q\nb\n" * 25)
    [doubt] = doubts(tmp_path)
    assert doubt.startswith("a.csv: 25 rows") and "line 21 and 15 more" in doubt


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('1,q,a\n2,q,"b\n3,q,c\n4,q,d\n', ["a", "line 3", "c", "d"]),
        ('1,q,"a\n2,q,b\n3,q,"c, d"\n4,q,e\n', ["line 2", "b", "c, d", "e"]),
        ('1,"q,a\n2,q,b\n3,q,"c\n4,q,d\n', ["line 2", "b", "line 4", "d"]),
        ('1,q,"a\nmore, text\n2,q,"b\nc"\n', ["line 2", "line 3", "b\nc"]),
        ('1,q,"a\nsaid "no" then\nleft, fast"\n2,q,b\n', ["line 2", "line 3", "line 4", "b"]),
        ('1,q,"a\n2,q",b,c\n3,q,d\n', ["lines 2 to 3", "d"]),
        ('a",b,"c\n' * 4, ["line 2", "lines 3 to 5"]),
    ],
)
def test_after_a_broken_quote_every_line_is_read_or_listed(body, expected):
    rows = rows_of("id,prompt,output\n" + body)
    assert [row.place if isinstance(row, BadRow) else row.record.generation for row in rows] == expected


def test_rows_between_two_stray_quotes_are_pointed_out():
    assert "lines 2 to 4" in doubts('id,prompt,output\n1,q,"a\n2,q,b\n3,q,5"\n')[0]


def test_skipped_rows_past_the_first_twenty_are_listed_too(tmp_path):
    (tmp_path / "a.csv").write_text("id,output\n" + "1,a\n1,a,b\n" * 22)
    assert "2 more rows: line 43, line 45." in said_by(["classify", str(tmp_path / "a.csv"), "--skip-bad-rows"])


def test_a_wrong_encoding_that_was_named_is_not_advised_again(tmp_path):
    file = tmp_path / "a.csv"
    file.write_text("質問,出力\n日本の首都は？,東京です。\n", "cp932")
    assert "leave out --encoding" in said_by(["classify", str(file), "--encoding", "utf-8"])
    assert "read as Shift JIS" in said_by(["classify", str(file)])


@pytest.mark.parametrize(
    "row",
    [
        {"response": {"messages": [ASKED, REPLY]}},
        {"request": {"messages": [ASKED]}, "response": {"messages": [REPLY]}},
        {"request": {"messages": [ASKED]}, "response": {"message": REPLY}},
        {"messages": [ASKED], "output": {"message": REPLY}},
        {"prompt": "Peru?", "output": [ASKED, REPLY]},
        {"prompt": "Peru?", "output": json.dumps({"messages": [ASKED, REPLY]})},
        {"prompt": "Peru?", "generation": {"data": {"choices": [{"message": REPLY}]}}},
        {"prompt": "Peru?", "output": {"type": "ai", "content": "Lima"}},
        {"output": {"messages": [{"type": "human", "content": "Peru?"}, {"type": "ai", "content": "Lima"}]}},
        {"output": {"messages": [ASKED, REPLY, {"role": "user", "content": "Thanks."}]}},
        {"output": [{"generated_text": [ASKED, REPLY]}]},
        {"output": [{"from": "human", "value": "Peru?"}, {"from": "gpt", "value": "Lima"}]},
    ],
    ids=range(12),
)
def test_a_wrapper_that_holds_the_assistants_message_is_opened(row):
    [record] = records_of(jsonl(row))
    assert (record.prompt, record.generation) == ("Peru?", "Lima")


def test_an_opened_wrapper_gives_its_settings_and_loses_nothing():
    [record] = records_of(outputs({"model": "m", "message": REPLY, "done_reason": "length", "ms": 3}))
    assert (record.model_version, record.finish_reason) == ("m", "length")
    assert record.metadata["response_details"]["ms"] == 3


def test_a_mapped_wrapper_is_opened():
    [record] = records_of(jsonl({"got": {"messages": [ASKED, REPLY]}}), mapping={"generation": "got"})
    assert (record.prompt, record.generation) == ("Peru?", "Lima")


def test_a_conversation_that_the_model_wrote_stays_its_output():
    text = json.dumps([ASKED, REPLY])
    for row in ({"prompt": "Write a dialogue."}, {"expected_format": "json"}):
        assert records_of(jsonl(row | {"output": text}))[0].generation == text


def test_every_eval_ever():
    base = {"evaluation_id": "e", "model_id": "m", "input": {"raw": "Peru?", "reference": ["Lima"]}}
    single = base | {"output": {"raw": ["Quito"]}, "evaluation": {"is_correct": False}}
    several = single | {"output": {"raw": ["Quito", "Lima"]}}
    turns = base | {"interaction_type": "multi_turn", "output": None, "messages": [ASKED, REPLY]}
    records = records_of(jsonl(single, several, turns))
    assert {(each.prompt, each.reference, each.model_version) for each in records} == {("Peru?", "Lima", "m")}
    assert [(each.generation, each.passed) for each in records] == [
        ("Quito", False),
        ("Quito", None),
        ("Lima", None),
        ("Lima", None),
    ]


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (0.1, "0%", "10%"),
        (1, "0.0%", "100.0%"),
        (0.125, "0%", "13%"),
        (datetime(2026, 4, 1), 'yyyy"年"m"月"d"日"(aaa)', "2026年4月1日(水)"),
        (datetime(2026, 4, 1), r"[$-409]mmmm\ d\,\ yyyy;@", "April 1, 2026"),
        (datetime(2026, 4, 1), "YYYY/MM/DD", "2026/04/01"),
        (time(15, 5), "h:mm AM/PM", "3:05 PM"),
        (datetime(2026, 4, 1), "yyyy-mm-dd h:mm:ss", None),
        (datetime(2026, 4, 1), "mm-dd-yy", None),
        (datetime(2026, 4, 1), "[$-407]d. mmmm yyyy", None),
        (1200, "#,##0", None),
    ],
)
def test_a_cell_as_the_sheet_shows_it(value, code, shown):
    assert as_shown(value, code) == shown


def test_only_outputs_and_references_take_the_shown_form():
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["output", "gold", "temperature", "score"])
    book.active.append([0.1] * 4)
    for cell in book.active[2]:
        cell.number_format = "0%"
    book.save(out)
    expected = Record("10%", reference="10%", temperature=0.1, metadata={"score": 0.1})
    assert records_of(out.getvalue(), mapping={"reference": "gold"}) == [expected]


def test_a_data_frame_warns_too():
    with pytest.warns(UserWarning, match="row 2: 'hot'"):
        classify_frame(pd.DataFrame({"output": ["a", "b"], "temp": ["0.2", "hot"]}))
