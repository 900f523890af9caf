"""The files of evaluation tools. All are synthetic, in the shapes that the tools' source code writes."""

import json

import pytest

from llm_triage.classifier import classify
from llm_triage.core.metadata import columns, grader_reason
from llm_triage.core.record import Turn
from support.files import fields, jsonl, reading_of, records_of, rows_of, stream, table


def passes(records):
    return [classify(record).category == "no_error" for record in records]


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))


@pytest.mark.parametrize(
    ("details", "cells"),
    [
        ([], ["[FAIL] (0.25, tone: 0.50)\n\nchien\n\nchaud\n\nFail Reason: differs"]),
        ([], ["[FAIL] (0.25, tone: 0.50)\n\ndiffers\n---\nchien\n\nchaud\n\nFail Reason: differs"]),
        (
            ["Status", "Score", "Named Scores", "Metric: tone", "Grader Reason", "Comment"],
            ["chien\n\nchaud", "FAIL", "0.25", '{"tone":0.5}', "0.50", "differs", ""],
        ),
    ],
)
def test_promptfoo_csv_keeps_scores_and_reasons(details, cells):
    header = [
        "Description",
        "word",
        *(name for m in "ab" for name in [f"[x:{m}] Put {{{{word}}}} in French", *details]),
    ]
    records = records_of(table(header, ["Pets", "cat", *cells, *cells]))
    assert fields(records, "model_version", "prompt", "generation", "passed") == [
        (version, "Put cat in French", "chien\n\nchaud", False) for version in ("x:a", "x:b")
    ]
    found = columns(records[1].metadata)
    assert (found["score"], found["score_tone"], found["grader_reason"]) == (0.25, 0.5, "differs")


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("[PASS] (2) is even", ("(2) is even", True, None)),
        ("[FAIL] Expected 4\n---\n5", ("5", False, None)),
        ("[PASS] (1.00)\n\nA\n---\nB\n\nPass Reason: ok", ("A\n---\nB", True, None)),
        ("[FAIL] (0.00)\n\n\n\nFail Reason: empty", ("", False, None)),
        ("[PASS] (1.00)\n\n4\n\nPass Reason: No assertions", ("4", None, None)),
        ("[ERROR] (0.00)\n\nTimed out", ("", None, "Timed out")),
        ("[FAIL] (0.00)\n\nTimed out\n---\nTimed out", ("", None, "Timed out")),
    ],
)
def test_promptfoo_cells(cell, expected):
    records = records_of(table(["question", "[m] Short"], ["Why?", cell]))
    assert fields(records, "prompt", "generation", "passed", "error") == [("Why?", *expected)]


def test_a_table_that_only_looks_like_promptfoos():
    [record] = records_of(table(["prompt", "output", "check"], ["Hi", "Hello", "[PASS] (1.00)"]))
    assert (record.generation, record.passed, record.metadata) == ("Hello", None, {"check": "[PASS] (1.00)"})


def test_promptfoo_prompts_on_one_provider_are_versions_that_pair():
    long = "Answer with care, and think of every side of it. {{q}}"
    labels, asked = ["Short: {{q}}", long + " A", long + " B"], ["Why?", "How?"]
    results = [
        {"success": True, "provider": {"id": "m"}, "vars": {"q": q}, "response": {"output": "So."}}
        | {"prompt": {"raw": label.replace("{{q}}", q), "label": label}}
        for q in asked
        for label in labels
    ]
    as_table = table(["q", *(f"[m] {label}" for label in labels)], *([q, *3 * ["[PASS] So."]] for q in asked))
    read = [records_of(each) for each in (jsonl(*results), json.dumps({"results": {"results": results}}), as_table)]
    first, *others = (fields(records, "model_version", "prompt_id", "prompt") for records in read)
    assert others == [first, first]
    versions, prompt_ids, _ = zip(*first, strict=True)
    assert (versions[0], len(set(versions)), versions[:3]) == ("m / Short: {{q}}", 3, versions[3:])
    assert [prompt_ids.index(each) for each in prompt_ids] == [0, 0, 0, 3, 3, 3]


def helm_state(name, references, result, **rest):
    listed = [{"output": {"text": text}, "tags": ["correct"] * right} for text, right in references.items()]
    instance = {"id": name, "input": {"text": "Where?"}, "references": listed}
    return {"instance": instance, "train_trial_index": 0, "request": {"prompt": "Q: Where?"}, "result": result, **rest}


def test_a_helm_run(tmp_path):
    def said(text):
        return {"success": True, "completions": [{"text": text, "finish_reason": {"reason": "stop"}}]}

    states = [
        helm_state("a", {"Lima": True, "Ciudad de los Reyes": True}, said("Ciudad de los Reyes")),
        helm_state("b", {"Cusco": False, "Lima": True}, said(" A"), output_mapping={"A": "Cusco", "B": "Lima"}),
        helm_state("c", {}, {"success": False, "error": "Timed out", "completions": []}),
        helm_state("d", {}, said("Q: Where? Lima"), request={"echo_prompt": True, "max_tokens": 0}),
    ]
    stats = [{"instance_id": "a", "train_trial_index": 0, "stats": [{"name": {"name": "f1_score"}, "mean": 0.75}]}]
    run = {"adapter_spec": {"model": "m", "temperature": 0.0}, "request_states": states}
    write(tmp_path, {"scenario_state.json": run, "per_instance_stats.json": stats, "scenario.json": {"name": "qa"}})
    records = records_of(tmp_path)
    assert set(fields(records, "prompt", "model_version", "temperature", "task")) == {("Q: Where?", "m", 0.0, "qa")}
    assert fields(records[1:], "id", "reference", "error") == [("b", "B", None), ("c", None, "Timed out")]
    assert passes(records[:2]) == [True, False]
    assert columns(records[0].metadata)["score_f1_score"] == 0.75


def test_a_public_helm_run(shared):
    records = records_of(shared / "files/helm")
    assert [record.model_version for record in records if record.reference and record.prompt] == 5 * ["openai/gpt2"]


def test_opencompass_predictions(tmp_path):
    chat = [
        {"role": "SYSTEM", "prompt": "Be brief."},
        {"role": "HUMAN", "prompt": "6 × 7?"},
        {"role": "BOT", "prompt": ""},
    ]
    rounds = [[{"role": "user", "content": text}] for text in ("One?", "Two?")]
    rows = [
        {"origin_prompt": chat, "prediction": ["41", "42"], "gold": "42"},
        {"origin_prompt": rounds, "prediction": ["1", "2"], "gold": ["1", "2"]},
        {"in-context examples": "", "label: A": {"PPL": 1.5}, "prediction": "A", "gold": "A"},
    ]
    write(tmp_path, {"predictions/m/sums_0.json": dict(enumerate(rows))})
    records = records_of(tmp_path)
    assert fields(records, "id", "prompt", "generation", "reference") == [
        ("0", "6 × 7?", "41", "42"),
        ("0", "6 × 7?", "42", "42"),
        ("1", "One?", "1", "1"),
        ("1", "Two?", "2", "2"),
    ]
    assert fields(records[:1], "history", "model_version", "task") == [((Turn("system", "Be brief."),), "m", "sums")]


def test_opencompass_details():
    row = {"prompt": "6 × 7?", "origin_prediction": "So 41.", "predictions": "41", "references": "42", "correct": False}
    records = records_of(json.dumps({"accuracy": 0.0, "details": {"type": "GEN", "0": row}}))
    assert fields(records, "prompt", "generation", "reference", "passed") == [("6 × 7?", "So 41.", "42", False)]


QUESTION = {"question_id": 81, "category": "math", "turns": ["6 × 7?", "Double it."], "reference": ["42", "84"]}
ANSWER = {"question_id": 81, "model_id": "m", "choices": [{"index": 0, "turns": ["42", "85"]}]}
JUDGED = {
    "question_id": 81,
    "model": "m",
    "judge": ["j", "single-v1"],
    "judgment": "Off by one.",
    "score": 2,
    "turn": 2,
}
FIRST_TURN = (Turn("user", "6 × 7?"), Turn("assistant", "42"))


def test_an_mt_bench_folder(tmp_path):
    files = {"question": QUESTION, "model_answer/m": ANSWER, "model_judgment/j_single": JUDGED}
    write(tmp_path, {f"{name}.jsonl": jsonl(row) for name, row in files.items()})
    records = records_of(tmp_path)
    assert fields(records, "history", "prompt", "generation", "reference", "task") == [
        ((), "6 × 7?", "42", "42", "math"),
        (FIRST_TURN, "Double it.", "85", "84", "math"),
    ]
    assert (columns(records[1].metadata)["score"], grader_reason(records[1].metadata)) == (2, "Off by one.")


def test_mt_bench_answers_alone_pair_and_ask_for_their_questions():
    reading, rows = reading_of(jsonl(ANSWER, ANSWER | {"model_id": "n"}))
    assert [row.record.prompt_id for row in rows] == 2 * ["81-1", "81-2"]
    assert [note.id for note in reading.notes] == ["layouts.no_questions"]
    first, second, unknown = rows_of(jsonl(ANSWER, ANSWER | {"question_id": 9}), requests=stream(jsonl(QUESTION)))
    assert (first.record.prompt, second.record.history) == ("6 × 7?", FIRST_TURN)
    assert unknown.cause.id == "layouts.question_missing"


def test_mt_bench_judgments_alone():
    single = "[Question]\n6 × 7?\n\n[The Start of Assistant's Answer]\n42\n[The End of Assistant's Answer]"
    chat = (
        "<|The Start of Assistant A's Conversation with User|>\n\n### User:\n6 × 7?\n\n### Assistant A:\n42\n\n"
        "### User:\nDouble it.\n\n### Assistant A:\n85\n\n<|The End of Assistant A's Conversation with User|>"
    )
    records = records_of(jsonl(JUDGED | {"user_prompt": single, "score": -1}, JUDGED | {"user_prompt": chat}))
    assert fields(records, "history", "prompt", "generation") == [
        ((), "6 × 7?", "42"),
        (FIRST_TURN, "Double it.", "85"),
    ]
    assert [columns(record.metadata).get("score") for record in records] == [None, 2]


@pytest.mark.parametrize(
    ("sample", "output", "right"),
    [
        ({"target": ["A", "C"], "choices": ["2", "4", "5"]}, "ANSWER: A", False),
        ({"target": ["A", "C"], "choices": ["2", "4", "5"]}, "ANSWER: A,C", True),
        ({"target": ["two", "five"]}, "five", True),
    ],
)
def test_inspect_targets(sample, output, right):
    asked = {
        "id": 1,
        "input": "Which are prime?\nA) 2\nB) 4\nC) 5",
        "output": {"choices": [{"message": {"content": output}}]},
    }
    assert passes(records_of(json.dumps({"eval": {"task": "t", "model": "m"}, "samples": [asked | sample]}))) == [right]


def test_lm_eval_aliases():
    aliases = ["Lima", "Ciudad de los Reyes"]
    row = {"doc_id": 0, "target": str(aliases), "arguments": [["Capital of Peru?", {}]]}
    rows = [row | {"doc": {"answer": {"aliases": aliases}}, "resps": [[text]]} for text in (*aliases, "Cusco")]
    assert passes(records_of(jsonl(*rows))) == [True, True, False]
    [printed] = records_of(jsonl(row | {"doc": {"output": str(aliases)}, "resps": [["[]"]]}))
    assert printed.reference == str(aliases)


def test_a_promptfoo_column_without_verdicts_is_still_read():
    records = records_of(table(["q", "[a] {{q}}", "[b] {{q}}"], ["Why?", "So.", "[PASS] Because."]))
    assert fields(records, "model_version", "generation", "passed") == [("a", "So.", None), ("b", "Because.", True)]
