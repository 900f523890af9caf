"""`llm_triage.open_project`. All records are synthetic."""

import inspect
import json
import re
import warnings
from datetime import date

import numpy as np
import pandas as pd
import pytest

from llm_triage import Category, TriageError, open_project
from llm_triage.cli import options
from llm_triage.workflows.notebook.filters import FilterArguments
from support.commands import invoke
from support.projects import write_jsonl
from support.traces import ANSWER, agent_spans

HOSTILE = '<img src="http://example.invalid/x">$a$ [b]\x1b'


def sums(wrong, size=12):
    return pd.DataFrame(
        {
            "id": [f"{n:03}" for n in range(size)],
            "prompt": [f"What is {n} + {n}?" for n in range(size)],
            "reference": range(0, 2 * size, 2),
            "generation": [f"The answer is {2 * n + (n < wrong)}." for n in range(size)],
            "reward": [0.25 if n < wrong else 1.0 for n in range(size)],
            "level": [n % 3 for n in range(size)],
        }
    )


@pytest.fixture
def empty(tmp_path):
    with open_project(tmp_path / "triage.db") as project:
        yield project


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    return tmp_path_factory.mktemp("notebook") / "triage.db"


@pytest.fixture(scope="module")
def filled(database):
    with open_project(database) as project:
        for version, temperature, wrong in [("v1", 0, 0), (HOSTILE, 0, 9), ("v1", 0.7, 3)]:
            project.add(sums(wrong), fixed={"model_version": version, "temperature": temperature})
        yield project


def test_a_loop_adds_without_warnings_and_nothing_twice(empty):
    with warnings.catch_warnings(action="error"):
        first = [empty.add(sums(3)[start : start + 4], fixed={"model_version": np.int64(7)}) for start in (0, 4, 8)]
        again = empty.add(sums(3), fixed={"model_version": 7})
    assert [(each.dataset, each.added) for each in first] == [("python", 4)] * 3
    assert (again.added, again.already_there) == (0, 12)
    assert len(empty.records(model_version=7)) == 12


def test_a_frame_and_its_file_are_the_same_records(empty, tmp_path):
    write_jsonl(path := tmp_path / "run.jsonl", sums(3).to_dict("records"))
    assert empty.add(str(path)).dataset == "run.jsonl"
    assert empty.add(sums(3), dataset="run.jsonl").already_there == 12
    assert empty.add(empty.records(), dataset="run.jsonl").already_there == 12


def test_a_bad_row_stores_nothing_unless_it_is_skipped(empty):
    frame = pd.DataFrame({"output": ["Lima", "Quito"], "temperature": [0, "warm"]})
    with pytest.raises(TriageError, match="row 2: temperature"):
        empty.add(frame)
    assert empty.records().empty
    with pytest.warns(UserWarning, match="row 2") as caught:
        result = empty.add(frame, skip_bad_rows=True)
    assert (result.added, result.skipped, caught[0].filename) == (1, 1, __file__)


def test_likely_mistakes_are_warnings(empty):
    with pytest.warns(UserWarning, match="model_version"):
        empty.add(sums(0), fixed={"model_verison": "v1"})
    with pytest.warns(UserWarning, match="python"):
        empty.add(sums(0).assign(model_verison="v1"), "copy")


@pytest.mark.parametrize(
    ("given", "said"),
    [([{"output": "Lima"}], "not list"), ("missing.csv", "missing.csv"), ("", "file"), (pd.DataFrame(), "no records")],
)
def test_what_cannot_be_added_is_named(empty, given, said):
    with pytest.raises(TriageError, match=said):
        empty.add(given)


@pytest.mark.parametrize(("unit", "outputs"), [(None, [ANSWER]), ("call", ["", ANSWER])])
def test_spans_are_read_by_the_unit(empty, unit, outputs):
    empty.add(pd.DataFrame(agent_spans()), unit=unit)
    assert list(empty.records()["generation"]) == outputs


def test_text_stays_text_and_long_numbers_stay_whole(empty):
    texts = ["007", "NA", "=1+1", "1e3"]
    empty.add(pd.DataFrame({"id": texts, "output": texts, "code": texts, "seed": pd.array([2**60 + 1, None, 1, 2])}))
    found = empty.records()
    assert [list(found[name]) for name in ("id", "generation", "code")] == [texts] * 3
    assert int(found["seed"][0]) == 2**60 + 1


def test_an_empty_result_has_the_same_columns(filled, empty):
    for method in (filled.records, filled.attribute):
        none = method(search="no such text")
        assert none.empty and list(none.columns) == list(method().columns)
    nothing = empty.records()
    assert "category" in nothing[nothing["reviewed"]].columns
    assert (empty.stats().to_dict(), str(empty.stats())) == ({"versions": []}, "No records match.")


def test_results_are_the_json_of_the_commands(filled, database):
    def printed(*arguments):
        return invoke([*arguments, "--db", str(database)])

    assert filled.stats(temperature=0).to_dict() == json.loads(printed("stats", "--temperature", "0", "--json"))
    by_score = json.loads(printed("compare", "v1", HOSTILE, "--score", "reward", "--lower-is-better", "--json"))
    assert filled.compare("v1", HOSTILE, score="reward", lower_is_better=True).to_dict() == by_score
    by_heat = json.loads(printed("compare", "0", "0.7", "--by", "temperature", "--version", "v1", "--json"))
    assert filled.compare(0, 0.7, by="temperature", version="v1").to_dict() == by_heat
    causes = list(map(json.loads, printed("attribute", "--json").splitlines()))
    assert len(causes) == 12 and json.loads(filled.attribute().to_json(orient="records")) == causes
    exported = list(map(json.loads, printed("export").splitlines()))
    assert json.loads(filled.records()[list(exported[0])].to_json(orient="records")) == exported


def test_the_filters_are_those_of_the_commands():
    assert set(FilterArguments.__annotations__) == {*inspect.signature(options._filter).parameters, "version"}


@pytest.mark.parametrize(
    ("filters", "count"),
    [
        ({"model_version": ["v1", HOSTILE], "task": None}, 36),
        ({"version": "v1", "category": Category.REASONING}, 3),
        ({"temperature": np.array([0.7]), "outcome": {"pass"}}, 9),
        ({"where": {"level": [0, 1], "reward": 0.25}}, 8),
        ({"reviewed": False}, 36),
        ({"reviewed": True}, 0),
        ({"reviewed_since": date(2025, 1, 31)}, 0),
    ],
)
def test_a_filter_takes_one_value_or_several(filled, filters, count):
    assert len(filled.records(**filters)) == count


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"model": "v1"}, "no filter “model”.*model_version"),
        ({"model_version": "v9"}, "no version “v9”"),
        ({"model_version": []}, "no values"),
        ({"category": "reasoning"}, "reasoning_breakdown"),
        ({"subtype": "wrong"}, "wrong_answer"),
        ({"detected": "Rude"}, "Rude"),
        ({"reviewed_by": "reviewer-z"}, "reviewer-z"),
        ({"temperature": "warm"}, "warm"),
        ({"temperature": 0.3}, "0.0, 0.7"),
        ({"where": "level=1"}, "dict"),
        ({"trained_on": "no"}, "True, False"),
        ({"reviewed_until": "Friday"}, "not a day"),
        ({"by": "task"}, "version, temperature"),
        ({"score": "prize"}, "prize"),
        ({"lower_is_better": True}, "needs a score"),
    ],
)
def test_a_wrong_argument_is_named(filled, arguments, said):
    with pytest.raises(TriageError, match=said):
        filled.compare("v1", HOSTILE, **arguments)


def test_results_show_names_as_text_and_fetch_nothing(filled):
    for result in (filled.stats(), filled.compare("v1", HOSTILE, score="reward")):
        html, text = result._repr_html_(), str(result)
        assert "<svg" in html and "<table" in html and "&lt;img" in html
        assert not re.search(r"<(img|image|script|link|a)\b", html)
        assert "$a$ [b]" in text and "75.0%" in text and "\x1b" not in html + text


@pytest.mark.parametrize(
    ("given", "arguments", "said"),
    [
        ({"x": ["Lima"], "y": ["Quito"]}, {}, 'mapping={"generation": "COLUMN"}'),
        ({"output": ["Lima"]}, {"mapping": {"prompt": "asked"}}, "`mapping` names"),
        ({"output": ["Lima"]}, {"fixed": {"temperature": "warm"}}, "In `fixed`"),
        ({"output": ["Lima", "Quito"], "temperature": [0, "warm"]}, {}, "skip_bad_rows=True"),
    ],
)
def test_an_error_names_an_argument_and_no_flag(empty, given, arguments, said):
    with pytest.raises(TriageError, match=re.escape(said)) as raised:
        empty.add(pd.DataFrame(given), **arguments)
    assert "--" not in str(raised.value)


def test_the_argument_that_a_warning_names_does_what_it_says(empty):
    frame = pd.DataFrame({"prompt": ["Name a city."], "output": [["Lima", "Quito"]]})
    with pytest.warns(UserWarning) as caught:
        empty.add(frame, "whole")
    assert "samples=True" in str(caught[0].message)
    empty.add(frame, "apart", samples=True)
    assert list(empty.records(dataset="apart")["generation"]) == ["Lima", "Quito"]


def test_a_file_is_read_in_the_encoding_that_is_named(empty, tmp_path):
    (path := tmp_path / "run.csv").write_text("prompt,output\nСтолица?,Лима\n", encoding="koi8-r")
    empty.add(path, encoding="koi8-r")
    assert list(empty.records()["generation"]) == ["Лима"]


def test_each_score_has_its_own_direction(empty):
    for version, reward in (("v1", 0.0), ("v2", 1.0)):
        empty.add(sums(0).assign(reward=reward, loss=1 - reward), fixed={"model_version": version})
    assert empty.compare("v1", "v2", score="reward", lower_score="loss").to_dict()["regression"] is False
    assert empty.compare("v1", "v2", score=["reward", "loss"]).to_dict()["regression"] is True
    with pytest.raises(TriageError, match="lower_score"):
        empty.compare("v1", "v2", score=["reward", "loss"], lower_is_better=["loss"])


def test_equal_numbers_match_however_they_were_written(empty):
    empty.add(pd.DataFrame({"output": list("abcd"), "score": pd.Series([3, 3.0, 2.5, True], dtype=object)}))
    found = [list(empty.records(where={"score": value})["generation"]) for value in (3, np.float64(3), "3", True)]
    assert found == [["a", "b"], ["a", "b"], ["a"], ["d"]]


def test_the_versions_of_a_result_are_a_filter(empty):
    empty.add(pd.DataFrame({"output": ["a", "b"], "model_version": ["v1", None]}))
    assert len(empty.records(version=empty.records()["model_version"].unique())) == 2


def test_columns_may_be_numbers_and_options_must_be_dicts(empty):
    empty.add(pd.DataFrame([["1+1?", "2"]]), mapping={"prompt": 0, "generation": 1})
    assert list(empty.records()["prompt"]) == ["1+1?"]
    with pytest.raises(TriageError, match="fixed takes a dict, not list"):
        empty.add(sums(0), fixed=["model_version=v1"])


def test_many_versions_show_the_latest_few_and_a_trend(empty):
    empty.add(pd.concat([sums(step, 4).assign(model_version=f"step-{step}") for step in range(12)]))
    shown = empty.stats()
    assert "step-0" not in repr(shown) and "step-11" in repr(shown)
    assert "step-0" in shown._repr_html_()


def test_a_gap_in_a_column_leaves_its_whole_numbers_whole(empty):
    frame = sums(3).assign(model_version=100)
    empty.add(frame)
    longer = pd.concat([frame, pd.DataFrame([{"generation": "Lima", "reward": 0.5}])])
    result = empty.add(longer)
    assert (result.added, result.already_there) == (1, 12)
    assert set(empty.records()["model_version"].dropna()) == {"100"}
    assert longer["level"].dtype == float  # The caller's frame is left alone.


def test_a_reversed_mapping_is_called_that(empty):
    with pytest.raises(TriageError, match="field comes first: generation, then text"):
        empty.add(pd.DataFrame({"text": ["Lima"]}), mapping={"text": "generation"})
