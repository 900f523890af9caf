from contextlib import suppress

import pandas as pd
import pytest

from llm_triage.core.errors import EndpointError, InputError, NotAllowedError
from llm_triage.core.filters import EVERYTHING, Filter
from llm_triage.core.record import Record, Turn
from llm_triage.formats.frames import records_from_frame
from llm_triage.workflows.analysis.attributing import attributions, experiments
from llm_triage.workflows.analysis.stats import stats
from llm_triage.workflows.endpoints import probe_requests, probing
from llm_triage.workflows.endpoints.endpoint_settings import Endpoint, Use
from llm_triage.workflows.importing.storing import import_records
from llm_triage.workflows.project import Role
from llm_triage.workflows.project.catalogue import catalogue
from support.mock_endpoint import Raw, chat_reply, mock_endpoint, reasoning_model
from support.projects import add, output, siblings, stored

RIGHT, WRONG = "The answer is 4.", "The answer is 5."


def failure(prompt, **fields):
    return output("reasoning_breakdown", prompt, **{"temperature": 1.0, **fields})


def planted(body):
    if "prompt" in body:
        return f" {RIGHT if 'tuning' in body['prompt'] else WRONG}\nQuestion: And then?"
    return RIGHT if "sampling" in body["messages"][-1]["content"] else WRONG


@pytest.fixture
def model():
    with mock_endpoint(planted) as server:
        yield server


def planned(project, model, chosen=EVERYTHING, base="b", **options):
    own = Endpoint(Use.PROBE, model.url, "", 1)
    return probing.plan(project, chosen, own, Endpoint(Use.BASE, model.url, base, 1), **options)


def test_guesses_become_evidence_and_no_rate_moves(project, model):
    add(project, [failure("sampling"), failure("tuning"), failure("gap", prompt_id=None), output("no_error", "fine")])
    before = stats(project, EVERYTHING)
    plan = planned(project, model)
    assert plan.calls == 6 and not model.seen
    result = probing.run(project, plan)
    assert (result.stored, result.explained) == (6, 3)
    outputs = [[each.record.generation for each in siblings(project, failed)[1:]] for failed in stored(project)]
    assert outputs == [[RIGHT, WRONG], [WRONG, RIGHT], [WRONG, WRONG], []]
    assert {(seen.path, seen.body["model"], seen.body["temperature"]) for seen in model.seen} == {
        ("/v1/chat/completions", "v1", 0),
        ("/v1/completions", "b", 0),
    }
    (after,) = stats(project, EVERYTHING)
    assert (after.records, after.rates) == (before[0].records, before[0].rates)
    assert (catalogue(project).versions, catalogue(project).base_models) == (["v1"], {"v1": "b"})
    assert planned(project, model).calls == 0


def test_a_prompt_is_run_once_and_only_where_a_run_is_missing(sqlite_project, model):
    add(sqlite_project, [failure("a"), failure("a"), failure("greedy", temperature=0, base_model="its-base")])
    own, base = planned(sqlite_project, model, base="served-as").batches
    assert (list(own.prompts), list(base.prompts)) == (["a"], ["a", "greedy"])
    assert (base.version, base.endpoint.model) == ("its-base", "served-as")


def test_a_chain_is_completed_stage_by_stage(sqlite_project, model):
    rows = [failure(name, temperature=0, base_model="sft") for name in ("tuning", "gap")]
    add(sqlite_project, [*rows, output("no_error", "other", "sft", base_model="root")])
    own = Endpoint(Use.PROBE, model.url, "", 1)
    assert "--model sft" in probing.plan(sqlite_project, EVERYTHING, own, None).summary
    middle = probing.plan(sqlite_project, EVERYTHING, Endpoint(Use.PROBE, model.url, "sft", 1), None)
    assert "probe root next" in probing.run(sqlite_project, middle).summary
    last = probing.plan(sqlite_project, EVERYTHING, None, Endpoint(Use.BASE, model.url, "", 1))
    assert probing.run(sqlite_project, last).explained == 2
    assert {(seen.path, seen.body["model"]) for seen in model.seen} == {
        ("/v1/chat/completions", "sft"),
        ("/v1/completions", "root"),
    }
    assert [(each.found.cause, each.found.stage) for each in attributions(sqlite_project)] == [
        ("instruction_tuning", "sft"),
        ("pretraining_gap", "root"),
    ]


def test_a_failure_that_the_rules_cannot_see_is_not_probed(sqlite_project, model):
    add(sqlite_project, [output("other", 1), output("extrinsic_hallucination", 2), {**failure(3), "prompt": None}])
    plan = planned(sqlite_project, model)
    assert plan.calls == 0 and sorted(plan.left_out.values()) == [1, 2]


def test_the_old_outputs_verdicts_are_not_copied(sqlite_project, model):
    add(sqlite_project, [failure("sampling", passed=False, unverifiable_flag=True)])
    probing.run(sqlite_project, planned(sqlite_project, model))
    assert siblings(sqlite_project, stored(sqlite_project)[0])[1].label.category == "no_error"


def test_a_run_that_stops_keeps_what_arrived(sqlite_project, model):
    add(sqlite_project, [failure(1), failure(2)])
    model.script = lambda body: WRONG if len(model.seen) == 1 else Raw(401)
    with pytest.raises(EndpointError, match="LLM_TRIAGE_PROBE_KEY"):
        probing.run(sqlite_project, planned(sqlite_project, model))
    assert planned(sqlite_project, model).calls == 3


def test_new_examples_give_a_base_model_another_try(sqlite_project, model):
    add(sqlite_project, [failure(1, temperature=0)])
    model.script = lambda body: "Cheap watches, shipped today!"
    for examples in ("", "Question: 1 + 1?\nAnswer: 2"):
        assert probing.run(sqlite_project, planned(sqlite_project, model, examples=examples)).stored == 1
        assert planned(sqlite_project, model, examples=examples).calls == 0


def greedy(project, model, limit=None, with_format=True, **settings):
    own = Endpoint(Use.PROBE, model.url, "", 1, **settings)
    return probing.plan(project, EVERYTHING, own, None, limit=limit, with_format=with_format)


def test_a_model_that_rejects_a_temperature_gives_no_evidence_about_sampling(sqlite_project, model):
    add(sqlite_project, [failure(1)])
    model.script = reasoning_model(chat_reply(RIGHT, reasoning_content="Two and two."))
    result = probing.run(sqlite_project, greedy(sqlite_project, model, reasoning_effort="low"))
    assert (result.stored, result.explained) == (1, 0) and result.warnings[0].id == "probe.no_temperature"
    probed = siblings(sqlite_project, stored(sqlite_project)[0])[1].record
    assert (probed.generation, probed.thinking, probed.temperature) == (RIGHT, "Two and two.", None)
    assert greedy(sqlite_project, model).calls == 0


def test_temperature_0_is_not_advised_while_the_model_rejects_it(project, model):
    def advised():
        missing = [each.prompts for each in experiments(stats(project)).missing if "temperature 0" in each.text]
        return missing, [
            each.found.path[1].answer_id for each in attributions(project) if "temperature 0" in each.found.next_step
        ]

    add(project, [failure(1), failure(2), failure(3)])
    assert advised() == ([3], ["decision.not_run"] * 3)
    model.script = reasoning_model(chat_reply(WRONG))
    probing.run(project, greedy(project, model, limit=1, reasoning_effort="low"))
    assert advised() == ([], [])
    assert all("does not accept temperature" in each.found.path[1].answer for each in attributions(project))
    model.script = planted
    probing.run(project, greedy(project, model, limit=1))
    assert advised() == ([2], ["decision.not_run"] * 2)


@pytest.mark.parametrize("answer", [chat_reply("The answer", "length"), chat_reply(None, "length"), chat_reply("")])
def test_an_unfinished_reply_is_not_stored(answer, sqlite_project, model):
    add(sqlite_project, [failure("sampling")])
    model.script = lambda body: answer if body["max_tokens"] == 1024 else RIGHT
    result = probing.run(sqlite_project, greedy(sqlite_project, model))
    assert result.stored == 0 and [each.id for each in result.warnings] == ["probe.unfinished"]
    assert probing.run(sqlite_project, greedy(sqlite_project, model, max_tokens=4000)).explained == 1


def test_a_base_model_that_writes_nothing_needs_examples(sqlite_project, model):
    add(sqlite_project, [failure(1, temperature=0)])
    model.script = lambda body: "\nQuestion: And then?"
    result = probing.run(sqlite_project, planned(sqlite_project, model))
    assert result.stored == 0 and "--examples" in result.warnings[0]


@pytest.mark.parametrize(
    ("generation", "answer"), [(WRONG, chat_reply("It is what it is. " * 80, "length")), ("", chat_reply(""))]
)
def test_a_loop_or_the_same_empty_output_is_a_finished_run(generation, answer, sqlite_project, model):
    add(sqlite_project, [{**failure(1), "generation": generation}])
    model.script = lambda body: answer
    assert probing.run(sqlite_project, greedy(sqlite_project, model)).stored == 1
    assert greedy(sqlite_project, model, max_tokens=4000).calls == 0


def test_a_run_in_which_nothing_finishes_stops_early(sqlite_project, model):
    add(sqlite_project, [failure(number) for number in range(20)])
    model.script = lambda body: chat_reply("", "length")
    with pytest.raises(EndpointError, match="--reasoning-effort"):
        probing.run(sqlite_project, greedy(sqlite_project, model))
    assert len(model.seen) == probing.GIVE_UP_AFTER


@pytest.mark.parametrize("answer", [WRONG, chat_reply("The", "length"), Raw(200, "<html>"), reasoning_model(WRONG)])
def test_a_limit_goes_on_to_the_next_failures(answer, sqlite_project, model):
    add(sqlite_project, [failure(name) for name in "abcde"])
    model.script = answer if callable(answer) else lambda body: answer
    taken = []
    for _ in range(2):
        plan = greedy(sqlite_project, model, limit=2, reasoning_effort="low")
        taken += plan.batches[0].prompts
        with suppress(EndpointError):
            probing.run(sqlite_project, plan)
    assert taken == list("abcd")


def test_unanswered_calls_come_first_again_with_a_higher_limit(sqlite_project, model):
    add(sqlite_project, [failure(name) for name in "ab"])
    model.script = lambda body: chat_reply("The", "length")
    probing.run(sqlite_project, greedy(sqlite_project, model, limit=1))
    assert list(greedy(sqlite_project, model).batches[0].prompts) == ["b", "a"]
    assert list(greedy(sqlite_project, model, limit=1, max_tokens=4000).batches[0].prompts) == ["a"]


SCHEMA = {"type": "object", "required": ["city"]}
SHAPE = {"type": "json_schema", "json_schema": {"name": "response", "schema": SCHEMA}}


def test_the_original_response_format_is_sent(sqlite_project, model):
    messages = [{"role": "user", "content": "Where?"}, {"role": "assistant", "content": "{}"}]
    row = {"messages": messages, "response_format": SHAPE, "temperature": 1, "model_version": "v1"}
    import_records(sqlite_project, [each.record for each in records_from_frame(pd.DataFrame([row]))], "chats")
    assert "--no-response-format" in greedy(sqlite_project, model).summary
    model.script = lambda body: chat_reply("")
    for with_format in (True, False):
        probing.run(sqlite_project, greedy(sqlite_project, model, with_format=with_format))
    assert [seen.body.get("response_format") for seen in model.seen] == [SHAPE, None]


@pytest.mark.parametrize(
    ("fields", "shape"),
    [
        ({"expected_format": "json"}, {"type": "json_object"}),
        ({"metadata": {"response_format": '{"type": "json_object"}'}}, {"type": "json_object"}),
        ({"expected_format": "yaml", "expected_schema": SCHEMA}, None),
        ({"expected_schema": "{broken"}, None),
    ],
)
def test_only_json_has_a_response_format(fields, shape):
    assert probe_requests.response_format(Record("", **fields)) == shape


@pytest.mark.parametrize(("generation", "kept"), [(WRONG, RIGHT), (f"<think>A.</think>{WRONG}", None)])
def test_thinking_stays_in_the_text_only_if_the_failure_has_it_there(generation, kept, sqlite_project, model):
    add(sqlite_project, [{**failure(1), "generation": generation}])
    model.script = lambda body: f"<think>B.</think>{RIGHT}"
    probing.run(sqlite_project, greedy(sqlite_project, model))
    assert siblings(sqlite_project, stored(sqlite_project)[0])[1].record.generation == (kept or model.script({}))


def test_what_cannot_be_run_is_explained(sqlite_project, model):
    add(sqlite_project, [failure(1), failure(1, version="v2")])
    one = Filter(model_version=("v2",))
    with pytest.raises(InputError, match="--model-version: v1, v2"):
        planned(sqlite_project, model)
    with pytest.raises(InputError, match="--base-model"):
        planned(sqlite_project, model, one, base="")
    with pytest.raises(InputError, match="nothing to probe"):
        planned(sqlite_project, model, Filter(outcome=("pass",)))
    with pytest.raises(NotAllowedError):
        probing.run(sqlite_project.acting_as("reviewer-a", Role.REVIEWER), planned(sqlite_project, model, one))


def test_the_whole_input_is_sent_once():
    record = Record("", prompt="Why?", context="Rain.", history=(Turn("system", "Be brief."),))
    assert [turn["content"] for turn in probe_requests.greedy_call(record).body["messages"]] == [
        "Be brief.",
        "Rain.\n\nWhy?",
    ]
    assert probe_requests.base_call(record, "").body["prompt"] == "Be brief.\nContext: Rain.\nQuestion: Why?\nAnswer:"
    inside = Record("", prompt="Rain. Why?", context="Rain.")
    assert probe_requests.greedy_call(inside).body["messages"][0]["content"] == "Rain. Why?"


def test_the_command(sqlite_project, model, cli):
    add(sqlite_project, [failure("tuning")])
    arguments = ("probe", "--url", model.url, "--base-model-url", model.url, "--base-model", "b")
    assert "2 calls" in cli(*arguments, "--dry-run").stderr and not model.seen
    assert "Stored 2 outputs" in cli(*arguments, "--yes").stderr
    assert len(cli("export").stdout.splitlines()) == 1
