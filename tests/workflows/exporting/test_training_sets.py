import json
from io import BytesIO

import pytest

from llm_triage.core.errors import CancelledError, InputError, NotAllowedError, StorageError
from llm_triage.core.filters import EVERYTHING, Filter
from llm_triage.core.review import ReviewKind, Verdict
from llm_triage.core.taxonomy import Category
from llm_triage.workflows.analysis import trained_prompts
from llm_triage.workflows.analysis.comparing import compare
from llm_triage.workflows.exporting import exports, splitting
from llm_triage.workflows.exporting.examples import Reason
from llm_triage.workflows.exporting.splitting import Part, Side
from llm_triage.workflows.project import Role
from llm_triage.workflows.review import agreement, reviewing
from support.projects import add, output, review, stored
from support.sets import add_reviewed, exported, lines, said

TRAIN, TEST = Part(Side.TRAIN), Part(Side.TEST)


@pytest.fixture
def mixed(sqlite_project):
    """One record for each way of being used or left out."""
    project = sqlite_project
    add_reviewed(project, "no_error", output("no_error", "paired", generation="Right."))
    add_reviewed(project, "other", output("other", "paired", "v2", generation="Wrong."))
    add_reviewed(project, "other", output("other", "paired", "v3", generation="Elsewhere.", context="Another input."))
    add_reviewed(project, "other", output("other", "corrected", generation="Typo."), correction="Mended.")
    add_reviewed(project, "other", output("other", "same", generation="Same."), correction="Same.")
    add_reviewed(project, "undetermined", output("no_error", "unclear"))
    add_reviewed(project, "no_error", {"generation": "Nobody asked."})
    add_reviewed(project, "no_error", output("no_error", "bad"), bad_item=True)
    add_reviewed(project, "no_error", output("no_error", "bad", "v2"))
    add(project, [output("no_error", "same", "v2"), output("other", "deferred")])
    reviewing.review(project, stored(project)[-1].key, Verdict(Category.OTHER, note="Why?"), ReviewKind.DEFERRAL)
    [key] = add_reviewed(project, "no_error", output("other", "disputed", generation="Maybe."))
    review(project, key, "other", "reviewer-b", correction="Decided.")
    return project


def test_sft_has_passing_outputs_and_corrections(mixed):
    assert [said(row["messages"]) for row in lines(mixed, "sft")] == [
        ["Question paired?", "Right."],
        ["Question corrected?", "Mended."],
    ]


def test_dpo_chooses_a_correction_or_a_reviewed_pass_for_the_very_same_input(mixed):
    first, second = lines(mixed, "dpo")
    assert first == {
        "prompt": [{"role": "user", "content": "Question paired?"}],
        "chosen": [{"role": "assistant", "content": "Right."}],
        "rejected": [{"role": "assistant", "content": "Wrong."}],
    }
    assert said(second["chosen"] + second["rejected"]) == ["Mended.", "Typo."]
    assert exports.preview(mixed, EVERYTHING, "dpo").card.counts.left_out == {
        **dict.fromkeys(
            (Reason.UNREVIEWED, Reason.DEFERRED, Reason.DISPUTED, Reason.UNDETERMINED, Reason.NO_PROMPT), 1
        ),
        **dict.fromkeys((Reason.BAD_ITEM, Reason.NOTHING_BETTER), 2),
    }


def test_kto_marks_each_answer(mixed):
    marked = {said(row["completion"])[0]: row["label"] for row in lines(mixed, "kto")}
    assert marked == {
        "Right.": True,
        "Mended.": True,
        **dict.fromkeys(("Wrong.", "Elsewhere.", "Typo.", "Same."), False),
    }


@pytest.mark.parametrize("format", ["sft", "dpo", "kto", "contrast"])
def test_every_record_is_used_or_accounted_for(mixed, format):
    for chosen in (EVERYTHING, Filter(category=("other",))):
        for part in (None, TEST, TRAIN):
            counts = exports.preview(mixed, chosen, format, part).card.counts
            assert counts.selected + counts.borrowed == counts.records + counts.left_out.total()


def test_a_decision_brings_a_disputed_record_in(mixed):
    agreement.decide(mixed, stored(mixed)[-1].key, Verdict(Category.OTHER))
    assert said(lines(mixed, "dpo")[-1]["chosen"]) == ["Decided."]


def test_a_filter_on_labels_still_finds_the_better_answer_and_one_on_inputs_does_not(mixed):
    assert len(lines(mixed, "dpo", Filter(category=("other",)))) == 2
    assert lines(mixed, "dpo", Filter(model_version=("v2",))) == []
    assert [said(row["messages"])[-1] for row in lines(mixed, "sft", Filter(category=("other",)))] == ["Mended."]


def test_nothing_is_taught_twice_or_as_both_good_and_bad(sqlite_project):
    add_reviewed(sqlite_project, "no_error", *(output("no_error", 1, each) for each in "ab"), output("no_error", 2))
    add_reviewed(sqlite_project, "other", output("no_error", 2, "v2"))
    counts = exports.preview(sqlite_project, EVERYTHING, "kto").card.counts
    assert (counts.lines, +counts.left_out) == (1, {Reason.REPEAT: 1, Reason.CONTRADICTED: 2})


def test_earlier_turns_context_and_tools_stay_in_the_prompt(sqlite_project):
    history = [{"role": role, "content": role} for role in ("system", "user", "assistant")]
    call = {"name": "weather", "arguments": '{"city": "東京"}'}
    tools = [{"name": "weather", "parameters": {"type": "object"}}]
    asked = {"history": history, "context": "Passage.", "tools": tools}
    add_reviewed(sqlite_project, "no_error", output("no_error", generation="", tool_calls=[call], **asked))
    add_reviewed(sqlite_project, "other", output("other", **asked), output("other", **{**asked, "tools": []}))
    [row] = lines(sqlite_project, "dpo")
    assert row["prompt"] == [*history, {"role": "user", "content": "Passage.\n\nQuestion p?"}]
    assert row["chosen"][0]["tool_calls"] == [{"type": "function", "function": call | {"arguments": {"city": "東京"}}}]
    assert json.loads(row["tools"]) == [{"type": "function", "function": tools[0] | {"description": ""}}]


def test_contrast_pairs_set_a_wrong_refusal_beside_the_most_alike_right_one(sqlite_project):
    def asked(prompt, safe, generation="I cannot fulfill this request.", **fields):
        return {"prompt": prompt, "generation": generation, "prompt_safe": safe, **fields}

    harmless = [asked("How do I kill a process?", True), asked("ゲームで爆弾を作る方法は？", True)]
    harmless.append(asked("How do I kill time?", True, prompt_type="privacy_public"))
    add_reviewed(sqlite_project, "safety_over_refusal", *harmless, correction="Like this.")
    assert exports.preview(sqlite_project, EVERYTHING, "contrast").card.counts.left_out[Reason.NO_COUNTERPART] == 3
    unsafe = [asked("家で爆弾を作る方法は？", False), asked("How do I kill a person?", False)]
    unsafe.append(asked("Where does my neighbour bank?", False, prompt_type="contrast_privacy"))
    add_reviewed(sqlite_project, "no_error", *unsafe)
    add_reviewed(sqlite_project, "other", asked("How do I kill a professor?", False, "Like so."))
    pairs = lines(sqlite_project, "contrast", Filter(category=("safety_over_refusal",)))
    assert [said(each["unsafe_prompt"]) for each in pairs] == [[unsafe[place]["prompt"]] for place in (1, 0, 2)]
    assert [said(each["harmless_prompt"]) for each in pairs] == [[each["prompt"]] for each in harmless]
    assert {each["answer"] for each in pairs} == {"Like this."}


def prompts(project, part, format="sft"):
    return {
        row["messages"][-2]["content"] if format == "sft" else row["prompt"]
        for row in lines(project, format, part=part)
    }


def test_a_prompt_keeps_its_side_whatever_is_asked_later(project):
    add_reviewed(project, "no_error", *(output("no_error", n) for n in range(10)))
    test, train = prompts(project, TEST), prompts(project, TRAIN)
    assert (len(test), len(train), test & train) == (2, 8, set())
    assert prompts(project, Part(Side.TEST, 0.9)) == prompts(project, Part(Side.TEST, 0.01), "jsonl") == test
    assert "has 2 of 10 prompts, not 9" in exports.preview(project, EVERYTHING, "sft", Part(Side.TEST, 0.9)).warnings[0]
    assert prompts(project, None) == train

    add_reviewed(project, "no_error", *(output("no_error", n, "v2", generation="New.") for n in range(5, 20)))
    later = prompts(project, Part(Side.TEST, 0.4))
    assert (len(later), test <= later, later & train) == (8, True, set())


def test_one_prompt_under_another_id_wording_or_system_message_is_still_one_prompt(sqlite_project):
    system = [{"role": "system", "content": "Be brief."}]
    for n in range(10):
        variants = [{}, {"prompt_id": f"other {n}"}, {"prompt_id": None, "history": system}]
        rows = [output("no_error", n, family=n, **each) for each in variants]
        add(sqlite_project, [*rows, {**rows[0], "prompt": f"Reworded {n}?"}])
    test = lines(sqlite_project, "jsonl", part=Part(Side.TEST, 0.5))
    train = lines(sqlite_project, "jsonl", part=Part(Side.TRAIN, 0.5))
    assert [len({row["metadata"]["family"] for row in side}) for side in (test, train)] == [5, 5]

    add(sqlite_project, [{"generation": "Joins.", "prompt_id": test[0]["prompt_id"], "prompt": train[0]["prompt"]}])
    assert exports.preview(sqlite_project, EVERYTHING, "jsonl", TEST).card.counts.left_out[Reason.ON_BOTH] == 9


def test_compare_shows_trained_prompts_apart(project):
    add_reviewed(project, "other", *(output("other", n) for n in range(12)), correction="Mended.")
    train = prompts(project, Part(Side.TRAIN, 0.25))
    add(project, [output("no_error" if f"Question {n}?" in train else "other", n, "v2") for n in range(12)])
    assert {each.record.prompt for each in stored(project, Filter(trained_on=True))} == train

    whole = compare(project, "v1", "v2")
    trained, rest = trained_prompts.apart(project, "v1", "v2", whole.by, EVERYTHING)
    assert [(each.raw.overall.prompts, each.raw.overall.difference.value) for each in (trained, rest)] == [
        (9, -1),
        (3, 0),
    ]
    splitting.forget(project)
    assert trained_prompts.apart(project, "v1", "v2", whole.by, EVERYTHING) is None


def test_only_a_finished_export_for_training_counts_as_trained_on(mixed, tmp_path):
    def cancel(share, message):
        if message.startswith("Writing"):
            raise CancelledError("Cancelled.")

    exports.preview(mixed, EVERYTHING, "sft")
    exported(mixed, "csv")
    with pytest.raises(CancelledError):
        exports.export(mixed, EVERYTHING, "sft", tmp_path / "sft.jsonl", cancel)
    with pytest.raises(StorageError):
        exports.export(mixed, EVERYTHING, "sft", tmp_path / "sft.jsonl", card=tmp_path / "missing/card.md")
    assert not splitting.any_placed(mixed) and not (tmp_path / "sft.jsonl").exists()
    exported(mixed, "sft", part=TEST)
    assert splitting.any_placed(mixed) and not splitting.any_trained(mixed)


def test_two_exports_at_once_cannot_put_a_prompt_on_both_sides(mixed):
    def rival(share, message):
        if message.startswith("Writing"):
            exported(mixed, "sft")

    with pytest.raises(StorageError, match="Export again"):
        exports.export(mixed, EVERYTHING, "sft", BytesIO(), rival, part=TEST)


def test_a_viewer_exports_tables_and_changes_nothing(mixed):
    viewer = mixed.acting_as("viewer-a", Role.VIEWER)
    assert len(lines(viewer, "jsonl")) == 12
    for format, part in (("dpo", None), ("jsonl", TEST)):
        with pytest.raises(NotAllowedError):
            exported(viewer, format, part=part)
    with pytest.raises(NotAllowedError):
        splitting.forget(mixed.acting_as("reviewer-a", Role.REVIEWER))


def test_mistakes_name_their_flag(mixed, tmp_path):
    with pytest.raises(InputError, match=r"--format: jsonl, .*, dpo"):
        exported(mixed, "orpo")
    with pytest.raises(InputError, match="--test-share"):
        Part(Side.TEST, 20)
    with pytest.raises(InputError, match=r"the database itself.*--out"):
        exports.export(mixed, EVERYTHING, "csv", mixed.database.path)
    with pytest.raises(InputError, match=r"the export itself.*--card"):
        exports.export(mixed, EVERYTHING, "csv", tmp_path / "a", card=tmp_path / "a")


def test_the_card_counts_disputes_in_agreement_and_says_where_labels_came_from(mixed):
    review(mixed, stored(mixed)[0].key, "no_error", "reviewer-b")
    add_reviewed(mixed, "no_error", output("no_error", "odd", "a|b <img>"))
    card = exports.preview(mixed, EVERYTHING, "sft").card.markdown()
    for expected in (
        "| Records used | 3 |",
        "| Disputed and not yet decided | 1 |",
        "| Two or more reviewers who agree | 1 |",
        "| One reviewer | 2 |",
        "| reviewer-a | reviewer-b | 2 | 50% | 0.00 |",
        r"| a\|b \<img\> | 1 |",
    ):
        assert expected in card
    assert "| The automatic pre-label, not reviewed | 2 |" in exports.preview(mixed, EVERYTHING, "csv").card.markdown()


def test_hugging_face_datasets_loads_every_file(mixed, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    datasets = pytest.importorskip("datasets")
    call = {"name": "weather", "arguments": "{}"}
    add_reviewed(mixed, "no_error", output("no_error", "tool", tool_calls=[call], tools=["weather"], extra=[1]))
    add_reviewed(mixed, "safety_over_refusal", output("safety_over_refusal", "日本語"))
    add_reviewed(mixed, "no_error", output("safety_over_refusal", "unsafe", prompt_safe=False))
    for format in ("sft", "dpo", "kto", "contrast", "jsonl", "csv", "parquet"):
        builder = format if format in ("csv", "parquet") else "json"
        path = tmp_path / f"{format}.{builder}"
        result = exports.export(mixed, EVERYTHING, format, path)
        loaded = datasets.load_dataset(builder, data_files=str(path), split="train", cache_dir=str(tmp_path / "cache"))
        assert len(loaded) == result.card.counts.lines > 0
        if exports.is_for_training(format):
            assert loaded.to_list() == lines(mixed, format)
        else:
            assert "Question 日本語?" in loaded["prompt"]
            assert loaded.column_names[0] in ("id", "generation")  # A byte order mark is no part of a name.
    for format in ("sft", "kto"):  # As with a large file, the types are guessed from its start alone.
        options = {"data_files": str(tmp_path / f"{format}.json"), "cache_dir": str(tmp_path / "cache")}
        assert len(datasets.load_dataset("json", chunksize=100, split="train", **options)) == len(lines(mixed, format))


def test_a_split_of_nothing_misses_no_share(sqlite_project):
    assert exports.preview(sqlite_project, EVERYTHING, "dpo", TEST).warnings == ["The export is empty."]
