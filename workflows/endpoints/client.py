"""The client for OpenAI-compatible endpoints, shared by the judge and `probe`."""

import os
import re
import threading
from collections.abc import Callable, Generator, Iterable
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple, TypeVar

import httpx2
import openai

from llm_triage.core.errors import EndpointError
from llm_triage.core.message import Message, sentences
from llm_triage.workflows.endpoints.endpoint_settings import Endpoint, Use
from llm_triage.workflows.endpoints.replies import Reply, read_reply

ATTEMPTS = 6  # The SDK waits about 15 seconds in all between them, or as long as Retry-After says.
GIVE_UP_AFTER = 8  # Calls in a row that failed at every attempt.
HEARTBEAT = 0.25

# Some providers report these with status 400, like a fault of one call, and with no code of their own.
_BAD_KEY = re.compile(r"(?:valid|incorrect|missing) api.?key|api.?key (?:is )?(?:not valid|invalid|expired)", re.I)
_NO_CREDIT = re.compile(
    r"credit balance|insufficient.(?:credit|balance|funds|quota)|billing hard limit|API usage limit", re.I
)
_NO_MODEL = re.compile(r"(?:invalid|not a valid|unknown) model(?::| name| id)", re.I)
_ABOUT_EFFORT = re.compile(r"reasoning.?effort|not support thinking", re.I)

Tag = TypeVar("Tag")


class Call(NamedTuple):
    """A body with `messages` goes to the chat route, one with `prompt` to the plain completions route."""

    body: dict[str, Any]
    optional: tuple[str, ...] = ()  # Keys to leave out if the server rejects them by name.


class CallFailedError(Exception):
    """One call has no reply; others still may. It is raised with a `Message`."""


class _TransientError(CallFailedError):
    def __init__(self, message: Message, affects_all: bool = False) -> None:
        super().__init__(message)
        self.affects_all = affects_all


def call_all(
    endpoint: Endpoint, calls: Iterable[tuple[Tag, Call]], heartbeat: Callable[[], None] = lambda: None
) -> Generator[tuple[Tag, Reply | CallFailedError], None, None]:
    """Each call's result as it arrives, `endpoint.concurrency` at a time.

    Raises EndpointError when no call can succeed. `heartbeat` runs while waiting, and may raise to stop the work.
    """
    client = _Client(endpoint)
    results: SimpleQueue[tuple[Tag, Reply | Exception]] = SimpleQueue()
    waiting = iter(calls)

    def work(tag: Tag, call: Call) -> None:
        try:
            results.put((tag, client.send(call)))
        except Exception as error:
            results.put((tag, error))

    running = failed_in_a_row = 0
    try:
        while True:
            if results.empty():  # What has been paid for is handed over before anything can stop the work.
                heartbeat()
                for item in islice(waiting, endpoint.concurrency - running):
                    # Daemons, unlike a pool's threads, let Ctrl-C end the process in the middle of a slow call.
                    threading.Thread(target=work, args=item, daemon=True).start()
                    running += 1
            if not running:
                return
            try:
                tag, result = results.get(timeout=HEARTBEAT)
            except Empty:
                continue
            running -= 1
            if not isinstance(result, Reply | CallFailedError):
                raise result
            if isinstance(result, _TransientError):
                failed_in_a_row += 1
                if result.affects_all or failed_in_a_row >= GIVE_UP_AFTER:
                    raise EndpointError(Message("endpoint.gave_up", cause=result))
            else:
                failed_in_a_row = 0
            yield tag, result
    finally:
        client.close()


class _OpenAI(openai.OpenAI):
    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        """The SDK's own come partly from OPENAI_* variables, which are not meant for any address that a user names."""
        return {"Accept": "application/json", "Content-Type": "application/json", "User-Agent": self.user_agent}


class _Client:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint, self._is_base = endpoint, endpoint.use is Use.BASE
        self._key = os.environ.get(endpoint.use.key_variable, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise EndpointError(Message("endpoint.bad_key", variable=endpoint.use.key_variable))
        self._rejected: frozenset[str] = frozenset()
        self._sdk = _OpenAI(
            base_url=endpoint.url,
            api_key=self._key or "none",  # Without one, the SDK reads OPENAI_API_KEY.
            admin_api_key="",
            max_retries=ATTEMPTS - 1,
            timeout=openai.Timeout(endpoint.timeout, connect=10),
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False,  # A redirect would take the records to another address.
                trust_env=not endpoint.is_local,  # A proxy cannot reach this machine's own ports.
                event_hooks={"response": [_no_retry_without_credit]},
            ),
        )

    def close(self) -> None:
        self._sdk.close()

    def send(self, call: Call) -> Reply:
        route = "/chat/completions" if "messages" in call.body else "/completions"
        url, body = self._endpoint.url + route, self._body(call, self._rejected)
        options: openai.RequestOptions = {} if self._key else {"headers": {"Authorization": openai.omit}}
        try:
            # The SDK's typed methods would accept any body as a completion, so it is read here.
            response = self._sdk.post(route, cast_to=httpx2.Response, body=body, options=options)
        except openai.APIConnectionError as error:
            raise self._connection_error(url, error) from None
        except openai.APIStatusError as error:
            if named := _keys_rejected(error.response, call) & {*body}:
                self._rejected |= named
                return self.send(call)
            raise self._status_error(url, error.response) from None
        if (reply := read_reply(self._without_key(response.text))) is None:
            raise CallFailedError(Message("endpoint.no_completion", url=url, body=self._shown(response.text)))
        return reply._replace(left_out=frozenset(call.optional).intersection(call.body).difference(body))

    def _body(self, call: Call, rejected: frozenset[str]) -> dict[str, Any]:
        body = {"model": self._endpoint.model, "max_tokens": self._endpoint.max_tokens, **call.body}
        if "messages" in body:
            # The older name goes first: a server that lacks the newer one ignores it, and then sets no limit.
            if "max_tokens" in rejected:
                body["max_completion_tokens"] = body.pop("max_tokens")
            if self._endpoint.reasoning_effort:
                body["reasoning_effort"] = self._endpoint.reasoning_effort
        return {name: value for name, value in body.items() if name not in rejected or name not in call.optional}

    def _connection_error(self, url: str, error: openai.APIConnectionError) -> Exception:
        cause = self._shown(str(error.__cause__ or error))
        if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
            fix = Message("endpoint.fix_base_address" if self._is_base else "endpoint.fix_address")
            return _TransientError(Message("endpoint.unreachable", url=url, cause=cause, fix=fix), affects_all=True)
        if isinstance(error, openai.APITimeoutError):
            return _TransientError(Message("endpoint.timed_out", url=url, seconds=self._endpoint.timeout))
        return _TransientError(Message("endpoint.interrupted", url=url, cause=cause))

    def _status_error(self, url: str, response: httpx2.Response) -> Exception:
        status, cause = response.status_code, self._shown(_explanation(response)).rstrip(".")
        message = Message("endpoint.answered", url=url, status=status, cause=cause)
        if fix := self._fix_for_every_call(response, cause):
            return EndpointError(sentences(message, fix))
        if status == 429:
            return _TransientError(sentences(message, Message("endpoint.lower_concurrency")), affects_all=True)
        return _TransientError(message) if status in (408, 409) or status >= 500 else CallFailedError(message)

    def _fix_for_every_call(self, response: httpx2.Response, cause: str) -> Message | None:
        status, variable = response.status_code, self._endpoint.use.key_variable
        if _is_out_of_credit(response):
            return Message("endpoint.add_credit", variable=variable)
        if status in (401, 403) or (status == 400 and _BAD_KEY.search(cause)):
            return Message("endpoint.fix_key", variable=variable)
        if status in (404, 405) or 300 <= status < 400 or (status == 400 and _NO_MODEL.search(cause)):
            return Message("endpoint.check_base_model" if self._is_base else "endpoint.check_model")
        if status in (400, 422) and self._endpoint.reasoning_effort and _ABOUT_EFFORT.search(cause):
            return Message("endpoint.fix_effort")
        return None

    def _without_key(self, text: str) -> str:
        """Servers echo keys. A placeholder such as "none" is no secret, and is left in ordinary text."""
        if len(self._key) < 8:
            return text
        return text.replace(self._key, "[key]").replace(self._key.replace("/", "\\/"), "[key]")

    def _shown(self, text: str) -> str:
        return " ".join("".join(c if c.isprintable() else " " for c in self._without_key(text)[:300]).split())


def _keys_rejected(response: httpx2.Response, call: Call) -> set[str]:
    if response.status_code not in (400, 422):
        return set()
    named = {name for name in call.optional if name in response.text}
    return named | {"max_tokens"} if "messages" in call.body and "max_completion_tokens" in response.text else named


def _is_out_of_credit(response: httpx2.Response) -> bool:
    if response.status_code == 429:  # A rate limit, which passes, may speak of quotas and billing too.
        return "insufficient_quota" in response.text
    return response.status_code == 402 or bool(_NO_CREDIT.search(_explanation(response)[:300]))


def _no_retry_without_credit(response: httpx2.Response) -> None:
    if response.status_code == 429 and response.read() and _is_out_of_credit(response):
        response.headers["x-should-retry"] = "false"


def _explanation(response: httpx2.Response) -> str:
    try:
        body = response.json()
        error = (body[0] if isinstance(body, list) else body)["error"]  # Gemini sends a list of one.
        return error if isinstance(error, str) else str(error["message"])
    except (ValueError, LookupError, TypeError):
        return response.text or response.reason_phrase
