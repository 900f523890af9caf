import random

import pytest

from llm_triage.core.filters import Filter
from llm_triage.core.taxonomy import Cause
from llm_triage.db.analysis import summary
from llm_triage.workflows.labelling import prelabelling
from llm_triage.workflows.project import catalogue
from llm_triage.workflows.review import reviewing
from support.projects import AS, add, assert_sums_are_true, output, review, stored


def some_outputs(rng, version):
    return [
        output(rng.choice(list(AS)), rng.randrange(8), version, temperature=rng.choice([0, 0.7, 1, None]))
        for _ in range(25)
    ]


@pytest.mark.parametrize("seed", range(2))
def test_stored_sums_equal_a_recount_after_every_kind_of_change(project, seed):
    rng = random.Random(seed)

    def reviews():
        for each in rng.sample(stored(project), 8):
            details = rng.choice([{}, {}, {"cause": Cause.SETUP}, {"bad_item": rng.random() < 0.3}])
            review(project, each.key, rng.choice(list(AS)), rng.choice(["reviewer-a", "reviewer-b"]), **details)

    def undo():
        for each in [each for each in stored(project) if each.history][:3]:
            reviewing.undo(project, each.key, each.history[0].id)

    steps = [
        lambda: add(project, some_outputs(rng, "base"), "base"),
        reviews,
        lambda: add(project, [{**row, "base_model": "base"} for row in some_outputs(rng, "tuned")], "tuned"),
        reviews,
        lambda: add(project, some_outputs(rng, "tuned"), "probe", probe=True),
        lambda: add(project, some_outputs(rng, "next"), "next"),
        lambda: catalogue.set_base_model(project, "next", "tuned"),
        undo,
        lambda: reviewing.bulk_confirm(project, Filter(model_version=("next",))),
        lambda: prelabelling.relabel(project),
        lambda: catalogue.delete_dataset(project, "base"),
        lambda: catalogue.set_base_model(project, "tuned", None),
    ]
    for step in steps:
        step()
        assert_sums_are_true(project)


@pytest.mark.parametrize("seed", range(2))
def test_a_review_among_many_versions_changes_the_sums_as_a_recount_does(project, seed):
    """Few outputs take up the request and many are cut off, so that causes also rest on unrelated versions."""
    rng = random.Random(seed)
    bases = {"root": None, "sft": "root", "rl": "sft", "other-rl": "sft", "apart": None, "alone": None}
    rows = [
        output(rng.choice(list(AS)), prompt, version, base_model=base, temperature=rng.choice([0, 1]))
        | rng.choice([{}, {"generation": "Cheap watches, shipped today, and", "finish_reason": "length"}])
        for version, base in bases.items()
        for prompt in range(3)
        for _ in range(rng.randrange(1, prompt + 2))
    ]
    add(project, rows)
    keys = [each.key for each in stored(project)]
    for _ in range(25):
        review(project, rng.choice(keys), rng.choice(list(AS)), bad_item=rng.random() < 0.04)
        assert_sums_are_true(project)


@pytest.mark.parametrize("meanwhile", ["review", "import"])
def test_a_change_made_while_an_import_is_being_counted_is_not_lost(project, monkeypatch, meanwhile):
    add(project, [output("reasoning_breakdown", version="base")], "base")
    key = stored(project)[0].key
    count = summary._effect

    def count_and_be_interrupted(*arguments):
        monkeypatch.setattr(summary, "_effect", count)
        counted = count(*arguments)
        if meanwhile == "review":
            review(project, key, "no_error")
        else:
            add(project, [output("no_error", version="tuned")], "more")
        return counted

    monkeypatch.setattr(summary, "_effect", count_and_be_interrupted)
    add(project, [output("reasoning_breakdown", version="tuned", base_model="base")], "tuned")
    assert_sums_are_true(project)
