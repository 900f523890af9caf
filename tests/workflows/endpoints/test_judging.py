import json

import pytest
from typer.testing import CliRunner

from llm_triage.cli.main import app
from llm_triage.core.errors import CancelledError, EndpointError, InputError, NotAllowedError
from llm_triage.core.filters import EVERYTHING, Filter
from llm_triage.db.tables.endpoints import judge_replies
from llm_triage.db.tables.project import labels
from llm_triage.workflows.endpoints import judge_settings, judging
from llm_triage.workflows.endpoints.endpoint_settings import Endpoint, Use
from llm_triage.workflows.labelling.prelabelling import relabel
from llm_triage.workflows.project import Role
from llm_triage.workflows.project.catalogue import delete_dataset
from support.commands import invoke
from support.mock_endpoint import Raw, chat_reply, contradicts, faithful, mock_endpoint, reasoning_model, verdicts
from support.projects import add, review, stored


@pytest.fixture
def model():
    with mock_endpoint(contradicts) as server:
        yield server


def planned(project, model, chosen=EVERYTHING, limit=None, **settings):
    return judging.plan(project, chosen, Endpoint(Use.JUDGE, model.url, "m", 1, **settings), limit=limit)


def categories(project):
    return [each.label.category for each in stored(project)]


def test_findings_join_the_chosen_pre_labels_and_survive_relabelling(project, model):
    add(project, [faithful(1), faithful(2, model_version="v2"), {"generation": "No context."}])
    plan = planned(project, model, Filter(model_version=("v1", "unversioned")))
    assert (plan.calls, plan.passed_over, model.seen) == (1, 1, [])
    assert judging.run(project, plan).changed == 1
    assert relabel(project) == 0
    assert categories(project) == ["intrinsic_hallucination", "no_error", "no_error"]
    assert len(stored(project, Filter(rule=("judge_claims",)))[0].pre_label.findings) == 1
    assert judging.tally(project, EVERYTHING) == [("claims", 1, 1, 0)]
    with project.database.read() as connection:
        assert {row.rule_category for row in connection.execute(labels.select())} == {"no_error"}
    assert judging.forget(project, EVERYTHING) == 1
    assert set(categories(project)) == {"no_error"} and planned(project, model, limit=1).calls == 0


def test_graders_format_checks_and_reviews_outrank_the_judge(sqlite_project, model):
    add(sqlite_project, [faithful(1, passed=True), faithful(2, expected_format="json"), faithful(3)])
    review(sqlite_project, stored(sqlite_project)[2].key, "no_error")
    assert judging.run(sqlite_project, planned(sqlite_project, model)).with_findings == 3
    assert categories(sqlite_project) == ["no_error", "formatting_violation", "no_error"]
    assert len(stored(sqlite_project, Filter(rule=("judge_claims",)))) == 3


def test_a_cancelled_run_keeps_its_work_and_carries_on(project, model):
    add(project, [faithful(number) for number in range(5)])

    def cancel_after_two(share, message):
        if share >= 0.4:
            raise CancelledError

    with pytest.raises(CancelledError):
        judging.run(project, planned(project, model), cancel_after_two)
    assert categories(project).count("intrinsic_hallucination") == 2
    rest = planned(project, model)
    assert rest.calls == 3 and judging.run(project, rest).log.cached == 2
    assert len(model.seen) == 5 and set(categories(project)) == {"intrinsic_hallucination"}


def test_identical_records_share_a_call_and_the_cache_goes_with_them(project, model):
    add(project, [faithful(1)] * 3)
    plan = judging.plan(project, EVERYTHING, Endpoint(Use.JUDGE, model.url, "m"))
    assert judging.run(project, plan).with_findings == 3 and plan.calls == len(model.seen) == 1
    delete_dataset(project, "synthetic")
    assert judging.clear_cache(project) == 0


def test_an_unusable_reply_changes_no_category_and_says_so(project, model):
    add(project, [faithful(1)])
    model.script = lambda body: "Looks \0 wrong to me."
    assert judging.run(project, planned(project, model)).abstained == 1
    label = stored(project)[0].pre_label
    assert label.category == "no_error" and "abstained" in label.notes[0]
    assert judging.tally(project, EVERYTHING) == [("claims", 1, 0, 1)]


def test_only_failed_and_cut_off_calls_are_made_again(sqlite_project, model):
    add(sqlite_project, [faithful(number) for number in range(3)])
    cut_off = Raw(200, {"choices": [{"message": {"content": "{"}, "finish_reason": "length"}]})
    answers = iter([Raw(400, "too long"), cut_off, '{"verdicts": []}'])
    model.script = lambda body: next(answers)
    assert len(judging.run(sqlite_project, planned(sqlite_project, model)).warnings) == 2
    assert planned(sqlite_project, model).calls == 2


def test_a_run_with_no_reply_at_all_is_an_error(sqlite_project, model):
    add(sqlite_project, [faithful(1)])
    model.script = lambda body: Raw(400, "no such model")
    with pytest.raises(EndpointError, match="no such model"):
        judging.run(sqlite_project, planned(sqlite_project, model))


def test_only_an_admin_sets_or_runs_the_judge(sqlite_project, model):
    add(sqlite_project, [faithful(1)])
    reviewer, plan = sqlite_project.acting_as("reviewer-a", Role.REVIEWER), planned(sqlite_project, model)
    for action in (
        lambda: judge_settings.set_endpoint(reviewer, plan.endpoint),
        lambda: judge_settings.set_rubric(reviewer, ()),
        lambda: judging.run(reviewer, plan),
        lambda: judging.forget(reviewer, EVERYTHING),
        lambda: judging.clear_cache(reviewer),
    ):
        with pytest.raises(NotAllowedError):
            action()
    assert not model.seen


def test_a_rubric_must_exist(sqlite_project, model):
    with pytest.raises(InputError, match="--rubric"):
        judging.plan(sqlite_project, EVERYTHING, Endpoint(Use.JUDGE, model.url, "m"), [judging.Topic.RUBRIC])


def test_the_command_counts_first_remembers_the_endpoint_and_stores_no_key(
    sqlite_project, model, cli, tmp_path, monkeypatch
):
    key = "not-a-real-key-123"
    monkeypatch.setenv("LLM_TRIAGE_JUDGE_KEY", key)
    add(sqlite_project, [faithful(1)])
    (tmp_path / "rubric.txt").write_text("- It greets the user.\r\n\r\n", encoding="utf-16")
    mark = {"criterion": 1, "quotation": "", "reason": f"Echoing {key}.", "verdict": "not_met"}
    model.script = lambda body: json.dumps({"verdicts": [mark]})
    arguments = ("judge", "--url", model.url, "--model", "m", "--rubric", "rubric.txt")
    refused = cli(*arguments, check=False, input="")
    assert refused.returncode and "1 call to m" in refused.stderr and "--yes" in refused.stderr and not model.seen
    cli(*arguments, "--yes")
    assert "0 calls to m" in cli("judge", "--check", "rubric").stderr
    assert "“It greets the user.”" in stored(sqlite_project)[0].pre_label.reason
    assert [seen.authorization for seen in model.seen] == [f"Bearer {key}"]
    assert not any(key.encode() in path.read_bytes() for path in tmp_path.glob("triage.db*"))


def test_a_plan_with_no_context_points_to_the_rubric(sqlite_project, model):
    add(sqlite_project, [{"generation": "No context."}])
    assert "--rubric FILE" in planned(sqlite_project, model).summary
    add(sqlite_project, [faithful(1)])
    assert "--rubric FILE" not in planned(sqlite_project, model).summary


def test_a_reasoning_model_that_never_answers_stops_the_run_and_replaces_nothing(sqlite_project, model):
    add(sqlite_project, [faithful(number) for number in range(12)])
    judging.run(sqlite_project, planned(sqlite_project, model))
    model.script, made = reasoning_model(verdicts()), len(model.seen)
    command = ["judge", "--db", sqlite_project.database.name, "--url", model.url, "--model", "thinker", "--yes"]
    with pytest.raises(EndpointError, match=r"Stopped early.*whole token limit.*--max-tokens.*--reasoning-effort"):
        judging.run(
            sqlite_project, judging.plan(sqlite_project, EVERYTHING, Endpoint(Use.JUDGE, model.url, "thinker", 1))
        )
    assert len(model.seen) - made == 5 + 2  # Two calls learn which parameters it rejects.
    assert CliRunner().invoke(app, [*command, "--limit", "2"]).exit_code == 1
    assert set(categories(sqlite_project)) == {"intrinsic_hallucination"}
    invoke([*command, "--reasoning-effort", "low"])
    assert set(categories(sqlite_project)) == {"no_error"}


@pytest.mark.parametrize("reply", ["", "Fine by me.", verdicts(7), chat_reply(verdicts(), "length")], ids=range(4))
def test_a_reply_that_is_no_answer_is_not_cached(sqlite_project, model, reply):
    add(sqlite_project, [faithful(1)])
    model.script = lambda body: reply
    assert judging.run(sqlite_project, planned(sqlite_project, model)).went_wrong
    assert judging.clear_cache(sqlite_project) == 0


@pytest.mark.parametrize("junk", ["", "Fine by me."])
def test_junk_that_the_first_release_cached_is_asked_again(project, model, junk):
    add(project, [faithful(1)])
    judging.run(project, planned(project, model))
    with project.database.write() as connection:
        connection.execute(judge_replies.update().values(reply=junk))
    assert judging.run(project, planned(project, model)).with_findings == 1
    assert (len(model.seen), planned(project, model).calls) == (2, 0)


def test_a_limit_goes_on_to_the_next_records_and_retries_last(sqlite_project, model):
    add(sqlite_project, [faithful(number) for number in range(12)])
    model.script = lambda body: "No idea." if "Shed 0 " in str(body) else contradicts(body)
    taken = []
    for _ in range(3):
        judging.run(sqlite_project, plan := planned(sqlite_project, model, limit=5))
        taken.append([row - stored(sqlite_project)[0].row for row in plan.rows])
    assert taken == [[0, 1, 2, 3, 4], [5, 6, 7, 8, 9], [10, 11, 0]]


def test_a_first_run_counts_tokens_and_credits_no_cache(sqlite_project, model):
    add(sqlite_project, [faithful(1)] * 3)
    first = planned(sqlite_project, model)
    assert "cache" not in first.summary and "2 checks are the same" in first.summary
    judging.run(sqlite_project, first)
    sent = sum(len(each["content"]) for each in model.seen[0].body["messages"])
    assert first.count.tokens == pytest.approx(sent / 4, rel=0.05) and f"About {first.count.tokens} " in first.summary
    assert "The cache saves 3 calls" in planned(sqlite_project, model).summary


def test_records_with_their_own_criteria_need_no_rubric(sqlite_project, model):
    add(sqlite_project, [{"prompt": "Hi", "generation": "Go away.", "criteria": ["It greets the user."]}])
    model.script = lambda body: verdicts({"criterion": 1, "quotation": "", "reason": "No.", "verdict": "not_met"})
    invoke(["judge", "--db", sqlite_project.database.name, "--url", model.url, "--model", "m", "--yes"])
    assert "“It greets the user.”" in stored(sqlite_project)[0].pre_label.reason
