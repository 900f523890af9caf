import bz2
import gzip
import io
import json
import lzma
import zipfile

import pytest

from llm_triage.core.errors import InputError
from llm_triage.core.record import Record
from llm_triage.formats import limits
from llm_triage.formats.containers import json_text
from llm_triage.formats.reading import BadRow, read, read_rows
from support.files import jsonl, reading_of, records_of, rows_of, stream

ROWS = [{"prompt": "p1", "output": "a"}, {"prompt": "p2", "output": "b"}]
RECORDS = [Record("a", prompt="p1"), Record("b", prompt="p2")]


@pytest.mark.parametrize(
    "content",
    [
        jsonl(*ROWS),
        "\n" + jsonl(*ROWS).replace("\n", "\r\n\r\n"),
        jsonl(*ROWS).replace("\n", "\r"),
        jsonl(*ROWS).replace("\n", ",\n"),
        "\ufeff" + jsonl(ROWS[0]) + "\ufeff" + jsonl(ROWS[1]),
        json.dumps(ROWS),
        json.dumps(ROWS, indent=2),
        "".join(json.dumps(row, indent=2) for row in ROWS),
        json.dumps({"version": 2, "tags": [{"name": "x"}], "data": ROWS}, indent=1),
        json.dumps({"run": {"results": ROWS}}),
        json.dumps({"output": ROWS}),
        '{"data": [\n' + ",\n".join(map(json.dumps, ROWS)) + "\n]}",
        json.dumps({"prompt": {"0": "p1", "1": "p2"}, "output": {"0": "a", "1": "b"}}),
        json.dumps({"prompt": ["p1", "p2"], "output": ["a", "b"]}),
        json.dumps(dict(enumerate(ROWS))),
        json.dumps({"columns": ["prompt", "output"], "index": [0, 1], "data": [["p1", "a"], ["p2", "b"]]}),
        "prompt,output\np1,a\np2,b",
        "prompt,output\rp1,a\rp2,b\r",
        "prompt\toutput\np1\ta\np2\tb\n",
        "prompt|output\np1|a\np2|b\n",
        "sep=;\r\nprompt;output\r\np1;a\r\np2;b\r\n",
        'prompt, output\np1, "a"\np2, b\n',
        "Results, week 3\nModel,v2\n\n,\nPROMPT,Model Output \np1,a\n,\n\np2,b\n",
        "Results,\nprompt,output\np1,a\nprompt,output\np2,b\n",
        ",prompt,output\n0,p1,a\n1,p2,b\n",
        "Unnamed: 0,prompt,output,,\n0,p1,a,,\n1,p2,b,,\n",
        "質問,ﾓﾃﾞﾙ出力\np1,a\np2,b\n",
        gzip.compress(jsonl(*ROWS).encode()),
        *(bz2.compress(jsonl(*ROWS).encode(), level) for level in (1, 9)),
        lzma.compress(b"prompt,output\np1,a\np2,b"),
    ],
    ids=lambda content: ascii(content)[:40] if isinstance(content, str) else "packed",
)
def test_an_ordinary_file_reads_like_a_clean_one(content):
    assert records_of(content) == RECORDS


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        *((name, "申し訳 😀") for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")),
        *(("cp932", text) for text in ("①の方法はお答えできません", "東京", "猫", "表示ソフト", "APIキー")),
        ("cp1252", "L’élève a répondu"),
        ("euc_jp", "お答えできません"),
        *(
            ("cp1252", text)
            for text in ("Größe", "don’t", "“Hello” – 5 €", "São João é uma cidade", "naïve résumés", "£5", "20°C")
        ),
        ("cp1251", "Я не могу ответить на этот вопрос. Попробуйте спросить иначе."),
        ("gb18030", "对不起，我不能回答这个问题。请换一种方式提问，我会尽力帮助你。"),
    ],
)
def test_encodings(encoding, text):
    assert records_of(f"id,output\n1,{text}\n".encode(encoding)) == [Record(text, id="1")]
    assert records_of(json.dumps({"output": text}, ensure_ascii=False).encode(encoding)) == [Record(text)]


def test_an_accent_on_the_last_line_of_a_long_file_counts():
    content = "output\n" + ("x" * 1000 + "\n") * 1200 + "café\n"
    assert records_of(content.encode("cp1252"))[-1].generation == "café"


@pytest.mark.parametrize("template", ['{"output": "%s"}\n', "%s\n"])
def test_one_damaged_row_does_not_change_how_the_others_read(template):
    head = b"" if "{" in template else b"output\n"
    *_, good, damaged = rows_of(head + (template % "日本語です").encode() * 2 + template.encode() % b"a\xffb")
    assert good.record.generation == "日本語です"
    assert "UTF-8" in damaged.cause


def test_text_is_never_reinterpreted():
    outputs = ["NA", "null", "007", "1e5", "TRUE", " padded ", "a\x00b", "a\u2028b\x85c\x0bd", "'=1", "x" * 200_000]
    assert [record.generation for record in records_of("id,output\n" + "".join(f"1,{o}\n" for o in outputs))] == outputs
    lines = "".join(json.dumps({"output": output}, ensure_ascii=False) + "\n" for output in outputs)
    assert [record.generation for record in records_of(lines)] == outputs


@pytest.mark.parametrize("form", ["%s\n%s\n", "[%s, %s]"])
def test_numbers_keep_their_spelling(form):
    row = '{"id": 123456789012345678901234567890, "model": 1.10, "output": 2.50, "score": 0.50, "temperature": %s}'
    expected = Record("2.50", id="123456789012345678901234567890", model_version="1.10", metadata={"score": 0.5})
    assert records_of(form % (row % "null", row % "NaN")) == [expected] * 2


@pytest.mark.parametrize("extra", ["Total,,,0.7", "合計,,,", ",,,(0-2)", "Exported on 2 May,,,"])
def test_totals_units_and_remarks_are_left_out_and_named(extra):
    reading, rows = reading_of(f"id,prompt,output,temperature\n1,p,a,0.7\n2,Total of 2 and 3?,,0\n{extra}\n")
    assert [row.record.generation for row in rows] == ["a", ""]
    assert "line 4" in reading.notes[0]


def test_an_empty_output_in_a_single_column_is_kept():
    assert records_of('output\na\n""\n\nb\n') == [Record("a"), Record(""), Record("b")]


def test_data_that_looks_like_column_names_is_data():
    assert records_of("text,prediction\nquestion,error\n") == [Record("error", metadata={"text": "question"})]


def test_tabs_without_quoting_keep_their_quotes():
    assert records_of('id\toutput\n1\t"Hi," she said\n2\t"open\n')[0].generation == '"Hi," she said'


@pytest.mark.parametrize(
    ("content", "place", "cause"),
    [
        ('{"output": "a"}\n\n{"output": "b', "line 3", "cut off"),
        ('{"output": oops}\n{"output": "a"}\n', "line 1", "not valid JSON"),
        ('{"output": "a"}\n[1]\n', "line 2", "not a JSON object"),
        ('{"output": "a"}\n{"prompt": "b"}\n', "line 2", "no output"),
        ('{"output": "a"}\n{"output": "b", "x": ' + "[" * 100_000 + "}\n", "line 2", "nested"),
        ('[{"output": "a"},\n 3]', "line 2, item 2", "not a JSON object"),
        ('id,output\n1,"a\nb"\n2,c,d\n', "line 4", "3 cells"),
        ('id,output\n1,a\n2,"b\n', "line 3", "never closes"),
        ("id,output,model\n1,a,m\n2,b", "line 3", "cut off"),
        ("output,temperature\na,1\nb,warm\n", "line 3", "temperature: 'warm' is not a number"),
    ],
    ids=range(10),
)
def test_a_bad_row_is_named_and_costs_no_other(content, place, cause):
    rows = rows_of(content)
    [bad] = [row for row in rows if isinstance(row, BadRow)]
    assert (len(rows), bad.place) == (2, place)
    assert cause in bad.cause


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no records"),
        ("prompt,output\n", "no records"),
        ("[]", "no records"),
        ('[{"output": "a"},\n{"output": "b"}', "line 2: the JSON is cut off"),
        ("[" * 100_000, "nested"),
        (gzip.compress(b"output\na\n" * 99)[:-9], "cut off"),
        (b"PAR1 and no more", "Parquet"),
        (b"\xd0\xcf\x11\xe0", "Save it as .xlsx"),
    ],
    ids=range(8),
)
def test_an_unusable_file_is_named_with_its_cause(content, cause):
    with pytest.raises(InputError, match=f"^run.x: .*{cause}"), read(stream(content), name="run.x") as reading:
        list(reading)


def test_a_huge_number_is_text():
    assert records_of(jsonl({"output": 1}) + '{"output": ' + "9" * 200_000 + "}")[1].generation == "9" * 200_000


def test_a_record_past_the_limit_is_refused_alone(monkeypatch):
    monkeypatch.setattr(json_text, "MAX_RECORD_BYTES", 100)
    _, large, last = rows_of(jsonl({"output": "a"}, {"output": "b" * 500}, {"output": "c"}))
    assert ("larger than" in large.cause, last.place) == (True, "line 3")


def test_a_file_that_unpacks_out_of_all_proportion_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "ANY_RATIO_BELOW_BYTES", 1000)
    workbook = io.BytesIO()
    with zipfile.ZipFile(workbook, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", bytes(2_000_000))
    for content in (gzip.compress(bytes(2_000_000)), workbook.getvalue()):
        with pytest.raises(InputError, match="300 times its size"):
            rows_of(content)


@pytest.mark.parametrize("form", [jsonl, lambda *rows: json.dumps(rows)])
def test_a_long_file_is_read_as_it_is_needed(form):
    with read(stream(form(*({"output": "é" * 200, "id": n} for n in range(4000))))) as reading:
        assert reading.progress < 0.5
        assert [row.record.id for row in reading] == [str(n) for n in range(4000)]
        assert reading.progress == 1


def test_a_pipe_is_read_and_left_open():
    class Pipe(io.BytesIO):
        def seekable(self):
            return False

    for source in (Pipe(b"prompt,output\np1,a\np2,b"), stream("prompt,output\np1,a\np2,b")):
        assert records_of(source) == RECORDS
        assert not source.closed


def test_a_folder_is_its_files_in_order(tmp_path):
    (tmp_path / "part-10.csv").write_text("prompt,output\np2,b")
    (tmp_path / "part-2.jsonl").write_text(jsonl(ROWS[0]))
    (tmp_path / "README.md").write_text("Notes")
    (tmp_path / ".hidden.csv").write_text("output\nx")
    reading, rows = reading_of(tmp_path)
    assert [row.record for row in rows] == RECORDS
    assert [row.place for row in rows] == ["part-2.jsonl line 1", "part-10.csv line 2"]
    assert "README.md" in reading.notes[0]


def test_a_missing_file_is_an_input_error(tmp_path):
    with pytest.raises(InputError, match=r"gone\.csv: .*No such file"):
        read(tmp_path / "gone.csv")


def test_a_wrapper_gives_its_model_to_its_records():
    content = json.dumps({"model": "v1", "results": [{"output": "a"}, {"output": "b", "model_name": "v2"}]})
    assert [record.model_version for record in records_of(content)] == ["v1", "v2"]


def test_plain_rows_need_no_output_column():
    content = "Reviews\n\nid;reviewer;category;note\n007;reviewer-a;other;\n".encode("utf-16")
    row = {"id": "007", "reviewer": "reviewer-a", "category": "other", "note": None}
    assert list(read_rows(stream(content))) == [("line 4", row)]


def test_every_public_data_file_reads(shared):
    for path in (shared / "data").glob("*.jsonl"):
        expected = [json.loads(line) for line in path.read_bytes().splitlines()]
        records = records_of(path)
        assert [record.generation for record in records] == [row["generation"] for row in expected]
        assert [record.metadata for record in records] == [{"gold": row["gold"]} for row in expected]
        assert [record.expected_schema for record in records] == [row.get("expected_schema") for row in expected]


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (b"a\0b\0c\0d", "a\0b\0c\0d"),
        (b"a\xed\xa0\xbd", "a\ufffd"),
        (b"a\xf0\x9f\x98", "a\ufffd"),
        (b"\xed\xa0\xbd\xed\xb8\x80", "😀"),
        ("ｺﾝﾆﾁﾊ".encode("cp932"), "ｺﾝﾆﾁﾊ"),
    ],
)
def test_odd_bytes_do_not_suggest_another_encoding(cell, text):
    assert [record.generation for record in records_of(b"id,output\n1," + cell + b"\n2,b\n")] == [text, "b"]


def test_a_row_of_dashes_is_no_record():
    assert len(records_of("id,output,temperature\n,,-\n1,a,0\n")) == 1


def test_a_wrapped_record_past_the_limit_is_refused_alone(monkeypatch):
    monkeypatch.setattr("llm_triage.formats.limits.MAX_RECORD_BYTES", 10)
    large, small = rows_of(json.dumps({"data": [{"output": "a" * 11}, {"output": "b"}]}))
    assert "larger than" in large.cause
    assert small.record.generation == "b"
