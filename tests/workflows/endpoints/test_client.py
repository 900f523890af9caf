import socket
import threading

import openai
import pytest

from llm_triage.core.errors import CancelledError, EndpointError, InputError
from llm_triage.core.record import ToolCall
from llm_triage.workflows.endpoints import client
from llm_triage.workflows.endpoints.client import Call, CallFailedError, call_all
from llm_triage.workflows.endpoints.endpoint_settings import Endpoint, Use, checked
from llm_triage.workflows.endpoints.replies import Reply
from support.mock_endpoint import Raw, api_error, chat_reply, mock_endpoint, reasoning_model

CHAT = Call({"messages": [{"role": "user", "content": "Hello"}], "temperature": 0})
KEY = "not-a-real-key-123"


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The SDK's waits between attempts, which are noted and skipped."""
    noted, wait = [], openai.OpenAI._calculate_retry_timeout
    monkeypatch.setattr(client._OpenAI, "_calculate_retry_timeout", lambda *given: noted.append(wait(*given)) or 0)
    return noted


def results(url, calls=(CHAT,), **settings):
    found = dict(call_all(Endpoint(Use.JUDGE, url, "m", **settings), enumerate(calls)))
    return [found[number] for number in range(len(found))]


def in_turn(*answers):
    answers = iter(answers)
    return lambda body: next(answers)


def test_each_kind_of_call_takes_its_route():
    with mock_endpoint(lambda body: body.get("prompt", "chat")) as server:
        assert results(server.url, [CHAT, Call({"prompt": "plain"})]) == [Reply("chat", "stop"), Reply("plain", "stop")]
    assert {seen.path for seen in server.seen} == {"/v1/chat/completions", "/v1/completions"}


def test_tool_calls_and_refusals_are_read():
    message = {"content": None, "refusal": "No.", "tool_calls": [{"function": {"name": "f", "arguments": "{}"}}]}
    with mock_endpoint(lambda body: Raw(200, {"choices": [{"message": message}]})) as server:
        assert results(server.url) == [Reply("No.", None, (ToolCall("f", "{}"),), True)]


def test_passing_faults_are_retried():
    with mock_endpoint(in_turn(Raw(429), Raw(503), Raw(0), "fine")) as server:
        assert results(server.url) == [Reply("fine", "stop")]


def test_retry_after_is_obeyed_up_to_a_limit(waits):
    answers = in_turn(*(Raw(429, "", [("Retry-After", seconds)]) for seconds in ("7", "soon", "9999")))
    with mock_endpoint(answers) as server, pytest.raises(EndpointError, match="run it again"):
        results(server.url)
    assert len(waits) == 2 and waits[0] == 7 and waits[1] <= 1


@pytest.mark.parametrize(
    ("answer", "text", "thinking"),
    [
        (chat_reply([{"type": "text", "text": "Four."}]), "Four.", None),
        (
            chat_reply(
                [{"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}, {"type": "text", "text": "4"}]
            ),
            "4",
            "Hm.",
        ),
        (chat_reply("4", reasoning_content="Hm."), "4", "Hm."),
        (chat_reply("4", reasoning="Hm."), "4", "Hm."),
        (chat_reply("<think>\nHm.\n</think>\n\n4"), "4", "Hm."),
        (chat_reply("analysisHm.assistantfinal4"), "4", "Hm."),
        (chat_reply("Write <think> first."), "Write <think> first.", None),
    ],
)
def test_the_answer_is_read_apart_from_the_thinking(answer, text, thinking):
    with mock_endpoint(lambda body: answer) as server:
        (reply,) = results(server.url)
    assert (reply.text, reply.thinking, reply.fault) == (text, thinking, None)


@pytest.mark.parametrize(
    ("answer", "fault"),
    [
        (chat_reply("The ans", "length"), "cut_off"),
        (chat_reply(None, "length"), "spent_on_thinking"),
        (chat_reply("<think>Let me", "MAX_TOKENS"), "spent_on_thinking"),
        (chat_reply(" \n"), "empty"),
        (chat_reply("The ans", "error"), "broke_off"),
    ],
)
def test_a_reply_says_why_it_is_unfinished(answer, fault):
    with mock_endpoint(lambda body: answer) as server:
        assert results(server.url)[0].fault.id == f"endpoint.{fault}"


def test_a_reasoning_model_answers_with_a_lower_effort():
    call = CHAT._replace(optional=("temperature",))
    with mock_endpoint(reasoning_model("fine")) as server:
        assert results(server.url, [call])[0].spent_on_thinking and "reasoning_effort" not in server.seen[-1].body
        (reply,) = results(server.url, [call], reasoning_effort="low")
    assert (reply.text, reply.left_out) == ("fine", {"temperature"})


def test_the_effort_is_checked():
    assert checked(Endpoint(Use.JUDGE, "http://h/v1", "m", reasoning_effort="default")).reasoning_effort is None
    with pytest.raises(InputError, match="--reasoning-effort"):
        checked(Endpoint(Use.JUDGE, "http://h/v1", "m", reasoning_effort="lots"))


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (Raw(400, [api_error(400, "API key not valid.").body]), "400: API key not valid. Put a valid key"),
        (Raw(400, {"error": "Incorrect API key provided"}), "provided. Put a valid key"),
        (api_error(400, "Your credit balance is too low."), "too low. Add credit"),
        (api_error(400, "You have reached your specified API usage limits."), "limits. Add credit"),
        (api_error(400, "Invalid model: m"), "Invalid model: m. Check"),
        (api_error(400, "m is not a valid model ID"), "model ID. Check"),
        (api_error(402, "Payment required"), "required. Add credit"),
        (api_error(403, "Insufficient balance"), "balance. Add credit"),
        (api_error(429, "You exceeded your quota.", code="insufficient_quota"), "quota. Add credit"),
        (api_error(400, "Unrecognized request argument supplied: reasoning_effort"), "--reasoning-effort"),
    ],
)
def test_a_fault_of_the_account_or_the_settings_stops_at_the_first_call(answer, cause):
    with mock_endpoint(lambda body: answer) as server, pytest.raises(EndpointError, match=cause):
        results(server.url, [CHAT] * 50, concurrency=1, reasoning_effort="low")
    assert len(server.seen) == 1


def test_a_rate_limit_that_speaks_of_billing_is_retried():
    with mock_endpoint(in_turn(api_error(429, "Quota exceeded: check your billing details."), "fine")) as server:
        assert results(server.url)[0].text == "fine"


@pytest.mark.parametrize(
    "answer", [Raw(400, "too long"), Raw(200, "<html>"), Raw(200, {"choices": []}), Raw(200, {"choices": [{}]})]
)
def test_one_bad_call_costs_no_other(answer):
    with mock_endpoint(in_turn(answer, "fine")) as server:
        failed, fine = results(server.url, [CHAT, CHAT], concurrency=1)
    assert isinstance(failed, CallFailedError) and fine.text == "fine"


@pytest.mark.parametrize(
    ("status", "fix"), [(401, "LLM_TRIAGE_JUDGE_KEY"), (404, "--url"), (307, "--url"), (429, "--concurrency")]
)
def test_a_fault_of_every_call_stops_the_run_and_hides_the_key(status, fix, monkeypatch):
    monkeypatch.setenv("LLM_TRIAGE_JUDGE_KEY", KEY)
    answer = Raw(status, {"error": {"message": f"Bad key {KEY}"}}, [("Location", "/elsewhere")])
    with mock_endpoint(lambda body: answer) as server, pytest.raises(EndpointError, match=fix) as error:
        results(server.url, [CHAT] * 50, concurrency=1)
    assert KEY not in str(error.value)
    assert {(seen.path, seen.authorization) for seen in server.seen} == {("/v1/chat/completions", f"Bearer {KEY}")}
    assert len(server.seen) <= client.ATTEMPTS


@pytest.mark.parametrize("own_key", ["", "its-own-key"])
def test_only_its_own_key_is_sent(own_key, monkeypatch):
    monkeypatch.setenv("LLM_TRIAGE_JUDGE_KEY", own_key)
    monkeypatch.setenv("LLM_TRIAGE_PROBE_KEY", KEY)
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID", "WEBHOOK_SECRET"):
        monkeypatch.setenv(f"OPENAI_{name}", KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"Authorization: Bearer {KEY}\nX-Gateway: {KEY}")
    with mock_endpoint(lambda body: "fine") as server:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/{KEY}")
        results(server.url)
    assert server.seen[0].authorization == (f"Bearer {own_key}" if own_key else None)
    assert KEY not in str(server.seen)


def test_a_stopped_run_makes_no_more_attempts(monkeypatch):
    stopped = threading.Event()
    monkeypatch.setattr(client._OpenAI, "_calculate_retry_timeout", lambda *given: stopped.wait(20) and 0)

    def cancel():
        if server.seen:
            raise CancelledError

    with mock_endpoint(lambda body: Raw(503)) as server:
        before = set(threading.enumerate())
        with pytest.raises(CancelledError):
            list(call_all(Endpoint(Use.JUDGE, server.url, "m"), enumerate([CHAT]), cancel))
        stopped.set()
        for thread in set(threading.enumerate()) - before:
            thread.join(20)
    assert len(server.seen) == 1


def test_a_server_that_keeps_failing_is_given_up():
    with mock_endpoint(lambda body: Raw(500)) as server, pytest.raises(EndpointError, match="500"):
        results(server.url, [CHAT] * 50, concurrency=1)
    assert len(server.seen) == client.GIVE_UP_AFTER * client.ATTEMPTS


def test_a_closed_port_is_named():
    with socket.socket() as unused, pytest.raises(EndpointError, match="Cannot reach"):
        unused.bind(("127.0.0.1", 0))
        results(f"http://127.0.0.1:{unused.getsockname()[1]}/v1")


def test_rejected_parameters_are_dropped_for_the_rest_of_the_run():
    def picky(body):
        if "max_tokens" in body:
            return Raw(400, "Use 'max_completion_tokens' instead.")
        return Raw(400, "Unsupported value: 'temperature'") if "temperature" in body else "fine"

    with mock_endpoint(picky) as server:
        replies = results(server.url, [CHAT._replace(optional=("temperature",))] * 2, concurrency=1)
        assert [reply.text for reply in replies] == ["fine", "fine"]
        assert len(server.seen) == 4 and server.seen[-1].body["max_completion_tokens"] == 1024
        assert isinstance(results(server.url)[0], CallFailedError)


def test_calls_run_together():
    together = threading.Barrier(3, timeout=20)
    with mock_endpoint(lambda body: str(together.wait())) as server:
        assert sorted(reply.text for reply in results(server.url, [CHAT] * 6, concurrency=3)) == list("001122")


def test_a_slow_call_times_out_or_can_be_cancelled():
    release = threading.Event()

    def cancel():
        if server.seen:
            raise CancelledError

    with mock_endpoint(lambda body: str(release.wait(20))) as server:
        with pytest.raises(CancelledError):
            list(call_all(Endpoint(Use.JUDGE, server.url, "m", concurrency=1), enumerate([CHAT] * 9), cancel))
        assert len(server.seen) == 1
        assert "--timeout" in str(results(server.url, timeout=0.02)[0])
        release.set()


@pytest.mark.parametrize(
    "url", ["", "localhost:80", "file:///x", "http://", "http://h:99999", "http://u:secret@h/v1", "http://h?k=secret"]
)
def test_a_bad_address_is_refused_and_not_repeated(url):
    with pytest.raises(InputError, match="--url") as error:
        checked(Endpoint(Use.JUDGE, url, "m"))
    assert "secret" not in str(error.value)


def test_a_pasted_route_is_trimmed():
    assert checked(Endpoint(Use.JUDGE, " http://h/v1/chat/completions/", "m")).url == "http://h/v1"
