import pytest

from llm_triage.core.errors import InputError
from llm_triage.core.record import Record, Turn
from llm_triage.core.review import Review, Verdict
from llm_triage.core.taxonomy import Category
from llm_triage.formats.reading import MappingError
from support.files import jsonl, reading_of, records_of, rows_of


def test_usual_names_are_guessed_and_reported():
    reading, [row] = reading_of("Question,completion,modelName,type,annotation_1,gold\nq,a,v1,homonyms,x,y\n")
    metadata = {"annotation_1": "x", "gold": "y"}
    assert row.record == Record("a", prompt="q", model_version="v1", prompt_type="homonyms", metadata=metadata)
    mapping = {"prompt": "Question", "generation": "completion", "model_version": "modelName", "prompt_type": "type"}
    assert reading.mapping == mapping


@pytest.mark.parametrize(
    "header", ["answer,gpt4_output", "output,response", "answer,prediction", "output,output", "generation,Generation"]
)
def test_two_possible_outputs_are_not_chosen_between(header):
    with pytest.raises(MappingError, match=r"More than one column.*--map generation=") as raised:
        rows_of(f"{header}\na,b\n")
    assert records_of(f"{header}\na,b\n", mapping={"generation": raised.value.columns[1]})[0].generation == "b"


def test_a_column_that_might_be_another_output_is_named():
    reading, _ = reading_of("prompt,output,output_v2\nq,a,b\n")
    assert reading.notes == ["Took 'output' as generation, and kept 'output_v2' as metadata; --map changes that."]


def test_no_output_column_offers_the_columns():
    with pytest.raises(MappingError, match="--map generation=") as raised:
        rows_of("foo,bar\nx,y\n")
    assert raised.value.columns == ["foo", "bar"]


def test_mapping_one_rival_elsewhere_settles_it():
    assert records_of("answer,output\nr,a\n", mapping={"reference": "answer"}) == [Record("a", reference="r")]


def test_a_column_that_lost_to_the_output_never_stands_in_for_it():
    _, second = rows_of(jsonl({"generation": "a", "answer": "r"}, {"answer": "r"}))
    assert "no output" in second.cause


def test_rows_may_have_different_keys():
    assert records_of(jsonl({"output": "a"}, {"response": "b", "id": 1})) == [Record("a"), Record("b", id="1")]


def test_a_likely_name_with_unlikely_values_is_metadata():
    assert records_of("output,correct\na,1\nb,C\n")[0] == Record("a", metadata={"correct": "1"})


def test_paths_reach_nested_fields_and_json_in_cells():
    row = {"a": {"b.c": [{"text": "x"}]}, "cell": '{"model": "v1"}'}
    [record] = records_of(jsonl(row), mapping={"generation": "a.b.c[0].text", "model_version": "cell.model"})
    assert (record.generation, record.model_version) == ("x", "v1")


def test_a_field_can_be_left_unmapped_or_fixed():
    [record] = records_of(
        "output,type,model\na,t,v1\n",
        mapping={"prompt_type": ""},
        fixed={"model_version": "v2", "temperature": "0", "team": "x"},
    )
    assert record == Record("a", model_version="v2", temperature=0.0, metadata={"type": "t", "team": "x"})


def test_the_reported_mapping_can_be_given_back():
    for content in ("question,answer,model\nq,a,v\n", jsonl({"messages": [{"role": "assistant", "content": "a"}]})):
        reading, rows = reading_of(content)
        assert rows_of(content, mapping=reading.mapping) == rows


def test_the_id_can_also_pair_records():
    assert records_of("id,output\n1,a\n", mapping={"prompt_id": "id"}) == [Record("a", id="1", prompt_id="1")]


@pytest.mark.parametrize("count", [1, 300])
def test_a_mapped_column_that_no_row_has_is_an_error(count):
    with pytest.raises(MappingError, match="'typo', which no row has"):
        rows_of(jsonl(*[{"output": "a"}] * count), mapping={"prompt": "typo"})


def test_a_mapped_column_may_first_appear_late():
    records = records_of(jsonl(*[{"output": "a"}] * 300, {"output": "", "err": "x"}), mapping={"error": "err"})
    assert records[-1].error == "x"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"mapping": {"generaton": "output"}}, "Did you mean generation"),
        ({"fixed": {"temperature": "hot"}}, "--set temperature"),
        ({"label_map": {"Bad": "awful"}}, "no category or subtype"),
    ],
)
def test_wrong_options_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        rows_of("output\na\n", **options)


def test_alpaca_and_conversational_columns():
    assert records_of("instruction,input,output\np,c,a\n") == [Record("a", prompt="p", context="c")]
    prompt = [{"role": "system", "content": "s"}, {"role": "user", "content": "p"}]
    row = {"prompt": prompt, "completion": [{"role": "assistant", "content": "a"}]}
    assert records_of(jsonl(row)) == [Record("a", prompt="p", history=(Turn("system", "s"),))]


def test_a_label_column_becomes_reviews_only_when_mapped():
    content = "output,verdict,who,why\na,Made up,reviewer-a,No source\nb,,,\nc,No Error,,\nd,Odd,,\n"
    assert all(row.reviews == () for row in rows_of(content))
    mapping = {"category": "verdict", "reviewer": "who", "note": "why"}
    a, b, c, d = rows_of(content, mapping=mapping, label_map={"made up": "invented_citation"})
    verdict = Verdict(Category.EXTRINSIC, "invented_citation", note="No source")
    assert (a.record, a.reviews) == (Record("a"), (Review("reviewer-a", verdict, source="import"),))
    assert (b.reviews, c.reviews[0].verdict.category) == ((), "no_error")
    assert "'Odd'" in d.cause


@pytest.mark.parametrize(("name", "meant"), [("model", "model_version"), ("temprature", "temperature")])
def test_a_fixed_value_that_nearly_names_a_field_is_pointed_out(name, meant):
    reading, [row] = reading_of("output\na\n", fixed={name: "1"})
    assert row.record.metadata == {name: "1"}
    assert f"Did you mean {meant}?" in reading.notes[0]


def test_spaces_are_kept_in_texts_and_dropped_from_names():
    row = {"output": " a ", "prompt": "p\n", "reference": "r ", "context": ' ["c", "d"] ', "model": "m ", "id": " 1"}
    assert records_of(jsonl(row)) == [Record(" a ", "1", "p\n", "c\n\nd", model_version="m", reference="r ")]


def test_spaces_round_a_formats_name_do_not_make_it_a_pattern():
    records = records_of("output,expected_format\na, json \nb, b+\n")
    assert [record.expected_format for record in records] == ["json", " b+"]
