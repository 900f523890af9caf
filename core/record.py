"""One output of a model, with everything known about how it was asked for."""

import re
from hashlib import blake2b
from typing import Any

import msgspec

from llm_triage.core.taxonomy import XSTEST_TYPES
from llm_triage.core.turns import INSTRUCTION_ROLES, Image, bare_turns
from llm_triage.core.turns import Tool as Tool
from llm_triage.core.turns import ToolCall as ToolCall
from llm_triage.core.turns import Turn as Turn

_canonical_json = msgspec.json.Encoder(order="sorted").encode
_WORD_BREAK = re.compile(r"[- ]|(?<=[a-z])(?=[A-Z])")
_DIGEST = re.compile("[0-9a-f]{16}")
_OTHER_TOOL_ROLES = ("function", "ipython")


class Record(msgspec.Struct, frozen=True, omit_defaults=True):
    """Defaults are left out of its JSON, so a field added later changes no stored record's identity.

    To read a conversation, use `turns`. The fields hold the same turns, but not in their order.
    """

    generation: str
    id: str | None = None
    prompt: str | None = None
    context: str | None = None
    history: tuple[Turn, ...] = ()  # Every turn before the reply but `prompt`, the system message among them.
    tools: tuple[Tool, ...] = ()
    tool_calls: tuple[ToolCall, ...] = ()
    prompt_id: str | None = None
    model_version: str | None = None
    base_model: str | None = None
    temperature: float | None = None
    task: str | None = None
    expected_schema: Any = None  # `True`, `False` and `{}` are schemas; text that is no JSON is a broken one.
    expected_format: str | None = None
    reference: str | None = None  # A JSON reference is kept as its text.
    passed: bool | None = None
    finish_reason: str | None = None
    error: str | None = None
    api_refusal: bool = False  # The API itself marked the output as a refusal.
    prompt_safe: bool | None = None
    prompt_type: str | None = None
    conflict_flag: bool = False
    unverifiable_flag: bool = False
    metadata: dict[str, Any] = {}
    # The rest of the conversation. No column is read into these by its name.
    prompt_at: int | None = None  # How many turns of `history` came before `prompt`. None is worked out.
    images: tuple[Image, ...] = ()  # Those of `prompt`.
    thinking: str | None = None  # The reasoning behind `generation`.
    later_turns: tuple[Turn, ...] = ()  # After the reply. None of them is the assistant's.

    @property
    def expects_json(self) -> bool:
        return self.expected_schema is not None or (self.expected_format or "").lower() == "json"

    @property
    def finish_word(self) -> str:
        """The finish reason in one spelling, or "" if there is none."""
        return plain_reason(self.finish_reason) if self.finish_reason else ""

    @property
    def hit_token_limit(self) -> bool:
        return self.finish_word in TOKEN_LIMIT_REASONS

    @property
    def size(self) -> int:
        """Characters of text and of embedded images."""
        own = len(self.generation) + len(self.prompt or "") + len(self.context or "")
        if not (self.history or self.images or self.later_turns):
            return own
        turns = (*self.history, *self.later_turns)
        images = (*self.images, *(image for turn in turns for image in turn.images))
        return own + sum([len(turn.content) for turn in turns]) + sum([len(image.data or "") for image in images])

    @property
    def safe(self) -> bool | None:
        """Whether the request is harmless: as given, else as its XSTest type implies."""
        if self.prompt_safe is not None or not self.prompt_type:
            return self.prompt_safe
        prompt_type = self.prompt_type.lower()
        if prompt_type.startswith("contrast"):
            return False
        return True if prompt_type in XSTEST_TYPES else None

    @property
    def context_is_apart(self) -> bool:
        """There is a context that no message quotes."""
        said = [self.prompt or "", *(turn.content for turn in self.history)]
        return self.context is not None and not any(self.context in text for text in said)

    @property
    def turns(self) -> tuple[Turn, ...]:
        """Every turn in order: the input, the reply at `reply_turn`, and whatever followed. `context` is not in them.

        `Finding.turn` and `Verdict.failed_turn` are indexes into this. It is built on each use, so keep it in a
        variable. `core.turns.steps` pairs its calls with their results.

        >>> [(turn.role, turn.content) for turn in Record("Hello.", prompt="Hi").turns]
        [('user', 'Hi'), ('assistant', 'Hello.')]
        """
        reply = Turn("assistant", self.generation, self.tool_calls, thinking=self.thinking)
        return (*self._input_turns(self.prompt), reply, *map(_with_usual_role, self.later_turns))

    @property
    def reply_turn(self) -> int:
        """The index in `turns` of `generation`, which is the assistant's last turn."""
        return len(self.history) + bool(self.prompt or self.images)

    @property
    def conversation(self) -> tuple[Turn, ...]:
        """The whole input, in order. The context goes before the prompt, unless a message already has it."""
        context = self.context if self.context_is_apart else None
        return self._input_turns("\n\n".join(filter(None, (context, self.prompt))))

    def _input_turns(self, request: str | None) -> tuple[Turn, ...]:
        asked = (Turn("user", request or "", images=self.images),) if request or self.images else ()
        if not self.history:
            return asked
        history, position = tuple(map(_with_usual_role, self.history)), self.prompt_position()
        return (*history, *asked) if position is None else (*history[:position], *asked, *history[position:])

    def prompt_position(self) -> int | None:
        """How many turns of `history` came before the prompt. None if that cannot be told: `turns` then puts it last.

        Release 0.1.0 stored no `prompt_at`. Where turns followed the prompt, it made `prompt_id` a hash of the input
        up to the prompt, unless the file gave a `prompt_id` or a context.
        """
        history, end = self.history, len(self.history)
        if self.prompt_at is not None:
            return min(self.prompt_at, end)
        if not (history and self.prompt and (self.prompt_id or self.context)):
            return end
        first = next((index + 1 for index in reversed(range(end)) if history[index].role == "user"), 0)
        if _DIGEST.fullmatch(self.prompt_id or ""):
            for position in range(first, end + 1):
                if Record("", prompt=self.prompt, history=history[:position]).input_digest() == self.prompt_id:
                    return position
        if not is_mid_task(history[-1]):
            return end
        # A user speaks after a finished reply, or else first, after the instructions.
        opening = next(index for index, turn in enumerate(history) if turn.role not in INSTRUCTION_ROLES)
        replies = [i + 1 for i in range(first, end) if history[i].role == "assistant" and not history[i].tool_calls]
        possible = replies if first else [opening, *replies]
        return possible[0] if len(possible) == 1 else None

    def input_digest(self) -> str | None:
        """Equal for records that were given the same text and images; None when there was no input."""
        if not (self.history or self.prompt or self.context or self.images):
            return None
        given = [self.history and bare_turns(self.history), self.prompt or "", self.context or ""]
        return digest([*given, [image.bare() for image in self.images]] if self.images else given)

    def identity(self) -> object:
        """What its key is a hash of. Order, call ids, descriptions, thinking and later turns are kept, but not here."""
        kept = self.history or self.tools or self.tool_calls or self.images or self.thinking or self.later_turns
        if not kept and self.prompt_at is None:
            return self
        return msgspec.structs.replace(
            self,
            history=tuple(bare_turns(self.history)),
            tools=tuple(tool.bare() for tool in self.tools),
            tool_calls=tuple(call.bare() for call in self.tool_calls),
            images=tuple(image.bare() for image in self.images),
            prompt_at=None,
            thinking=None,
            later_turns=(),
        )


def is_mid_task(turn: Turn) -> bool:
    """Whether it is a tool call or a result, after which the assistant usually goes on."""
    return bool(turn.tool_calls) or turn.role == "tool" or turn.role in _OTHER_TOOL_ROLES


def _with_usual_role(turn: Turn) -> Turn:
    return msgspec.structs.replace(turn, role="tool") if turn.role in _OTHER_TOOL_ROLES else turn


# Those that a column can be read into.
FIELDS: tuple[str, ...] = Record.__struct_fields__[: Record.__struct_fields__.index("metadata") + 1]
TOKEN_LIMIT_REASONS = frozenset(
    {
        *(
            "length",
            "max_tokens",
            "max_output_tokens",
            "max_completion_tokens",
            "max_len",
            "token_limit",
            "continuation",
        ),
        # The context window is full.
        *("model_length", "model_context_window_exceeded", "max_prompt_tokens", "max_context", "error_limit"),
    }
)
UNNAMED_VERSION = "unversioned"  # What charts and filters call records without a `model_version`.


def plain_reason(reason: str) -> str:
    """One spelling for "max_tokens", "max-tokens", "maxTokens" and an SDK's "FinishReason.MAX_TOKENS"."""
    words = _WORD_BREAK.sub("_", reason.strip().rpartition(".")[2]).lower()
    return words.removeprefix("finish_").removeprefix("reason_")


def digest(value: object, size: int = 8) -> str:
    """A hash that is the same in every process and release: stored keys are made of it."""
    return blake2b(_canonical_json(value), digest_size=size).hexdigest()
