"""Puts prompts to the judge: counts the calls, uses the cache, and stops when the replies are of no use."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from llm_triage.classifier.judge import Prompt, UnusableError
from llm_triage.core.errors import EndpointError
from llm_triage.core.message import Message, message_of, sentences
from llm_triage.core.progress import Progress
from llm_triage.core.record import digest
from llm_triage.core.stored import StoredRecord
from llm_triage.db.bulk import chunks
from llm_triage.db.endpoints import judge
from llm_triage.db.project import records
from llm_triage.workflows.endpoints.client import Call, CallFailedError, call_all
from llm_triage.workflows.endpoints.endpoint_settings import Endpoint
from llm_triage.workflows.endpoints.replies import Reply
from llm_triage.workflows.labelling.prelabelling import BATCH
from llm_triage.workflows.project import Project

STOP_AT_FIRST, STOP_LATER = 5, 20  # Replies in a row with no answer: before any answer, and after one.

Tag = TypeVar("Tag")


class JudgeCall(NamedTuple):
    row: int  # The record that the cached reply is deleted with.
    prompt: Prompt[Any]
    call: Call
    key: str  # In the cache.

    def cached(self, project: Project) -> str | None:
        """The cached answer, if any. Release 0.1.0 also cached replies that were no answer, which do not count."""
        with project.database.read() as connection:
            reply = judge.reply(connection, self.key)
        return None if reply is None or self.fault_in(reply) else reply

    def fault_in(self, reply: str) -> UnusableError | None:
        try:
            self.prompt.verdicts(reply)
        except UnusableError as error:
            return error
        return None


def call_for(endpoint: Endpoint, row: int, prompt: Prompt[Any]) -> JudgeCall:
    shape = {"type": "json_schema", "json_schema": {"name": "verdicts", "strict": True, "schema": prompt.schema}}
    body = {"messages": prompt.messages, "temperature": 0, "response_format": shape}
    effort = [endpoint.reasoning_effort] if endpoint.reasoning_effort else []
    key = digest([endpoint.url, endpoint.model, body, *effort], 16)
    return JudgeCall(row, prompt, Call(body, optional=("temperature", "response_format")), key)


def load(project: Project, rows: Sequence[int]) -> Iterator[StoredRecord]:
    """The records of these rows, read in batches so that no transaction stays open during the calls."""
    for chunk in chunks(rows, BATCH):
        with project.database.read() as connection:
            batch = records.by_rows(connection, chunk)
        yield from batch


@dataclass
class CallCount:
    """What a run will cost."""

    endpoint: Endpoint
    questions: int = 0
    cached: int = 0
    _tokens: dict[str, int] = field(default_factory=dict, repr=False)  # By key: identical questions share a call.

    def add(self, project: Project, asked: JudgeCall) -> None:
        self.questions += 1
        if asked.cached(project) is None:
            self._tokens[asked.key] = sum(_tokens_in(each["content"]) for each in asked.call.body["messages"])
        else:
            self.cached += 1

    @property
    def calls(self) -> int:
        return len(self._tokens)

    @property
    def tokens(self) -> int:
        """Sent, to two significant digits."""
        total = sum(self._tokens.values())
        return round(total, 2 - len(str(total)))

    def summary(self, records: int) -> Message:
        where, shared = self.endpoint, self.questions - self.cached - self.calls
        most = self.calls * where.max_tokens
        return sentences(
            Message("judge.plan", calls=self.calls, model=where.model, url=where.url, records=records),
            Message("judge.tokens", sent=self.tokens, most=most) if self.calls else None,
            Message("judge.cache_saves", calls=self.cached) if self.cached else None,
            Message("judge.shared_calls", count=shared) if shared else None,
        )


class CountedPlan:
    """What every plan of the judge's calls tells a command or a page, before any call is made."""

    count: CallCount

    @property
    def endpoint(self) -> Endpoint:
        return self.count.endpoint

    @property
    def calls(self) -> int:
        return self.count.calls

    @property
    def has_work(self) -> bool:
        return True


def report_progress(progress: Progress, done: int, total: int) -> None:
    progress(done / max(total, 1), Message("judge.progress", done=done, total=total))


def _tokens_in(text: str) -> int:
    """Each model has its own tokenizer. Most need a token for about four ASCII characters, or for one of any other."""
    plain = len(text.encode("ascii", "ignore"))
    return plain // 4 + len(text) - plain


@dataclass
class CallLog:
    """How a run's calls went."""

    answers: int = 0  # From the cache too.
    cached: int = 0
    failed: int = 0
    unfinished: int = 0  # Empty or cut off.
    unreadable: int = 0
    _first: dict[str, str] = field(default_factory=dict, repr=False)  # The first cause of each kind.
    _in_a_row: int = 0

    @property
    def warnings(self) -> list[Message]:
        numbers = {"failed": self.failed, "unfinished": self.unfinished, "unreadable": self.unreadable}
        return [Message(f"judge.calls.{kind}", calls=numbers[kind], first=first) for kind, first in self._first.items()]

    @property
    def went_wrong(self) -> bool:
        return bool(self.failed or self.unfinished or (self.unreadable and not self.answers))

    def ask(
        self,
        project: Project,
        endpoint: Endpoint,
        calls: Iterable[tuple[Tag, JudgeCall]],
        receive: Callable[[Tag, str | UnusableError], None],
        heartbeat: Callable[[], None],
    ) -> None:
        """Gives `receive` each answer, or why there is none. Only answers are cached, each as it arrives."""
        waiting: dict[str, list[Tag]] = {}
        made: dict[str, UnusableError | None] = {}  # This run's calls, and why any gave no answer.

        def uncached() -> Iterator[tuple[JudgeCall, Call]]:
            for tag, asked in calls:
                heartbeat()
                if asked.key in waiting:
                    waiting[asked.key].append(tag)
                elif error := made.get(asked.key):
                    receive(tag, error)
                elif (reply := asked.cached(project)) is not None:
                    self.answers += 1
                    self.cached += asked.key not in made
                    receive(tag, reply)
                else:
                    waiting[asked.key] = [tag]
                    yield asked, asked.call

        with closing(call_all(endpoint, uncached(), heartbeat)) as replies:
            for asked, reply in replies:
                answer = self._answer_in(asked, reply)
                made[asked.key] = None if isinstance(answer, str) else answer
                if isinstance(answer, str):
                    with project.database.write(durable=False) as connection:
                        judge.save_reply(connection, asked.key, asked.row, answer)
                for tag in waiting.pop(asked.key):
                    receive(tag, answer)
                if self._in_a_row >= (STOP_LATER if self.answers else STOP_AT_FIRST):
                    raise EndpointError(sentences(Message("judge.stopped", calls=self._in_a_row), *self.warnings))
        if self.failed and not (self.answers or self.unfinished or self.unreadable):
            raise EndpointError(Message("judge.every_call_failed", first=self._first["failed"]))

    def _answer_in(self, asked: JudgeCall, reply: Reply | CallFailedError) -> str | UnusableError:
        if isinstance(reply, CallFailedError):
            self.failed += 1
            self._first.setdefault("failed", message_of(reply))
            return UnusableError(Message("label.judge.call_failed"))
        self._in_a_row += 1
        if fault := reply.fault:
            self.unfinished += 1
            self._first.setdefault("unfinished", fault)
            return UnusableError(Message("label.judge.cut_off" if reply.cut_off else "label.judge.empty"))
        if error := asked.fault_in(reply.text):
            self.unreadable += 1
            self._first.setdefault("unreadable", message_of(error))
            return error
        self.answers, self._in_a_row = self.answers + 1, 0
        return reply.text
