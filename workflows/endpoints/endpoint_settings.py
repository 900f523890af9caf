"""Where the judge and `probe` send their calls."""

from enum import StrEnum

import httpx2
import msgspec

from llm_triage.core.errors import InputError
from llm_triage.core.message import Message

MAX_CONCURRENCY = 64
DEFAULT_EFFORT = "default"  # Nothing is sent, so the model chooses.
EFFORTS = (DEFAULT_EFFORT, "none", "minimal", "low", "medium", "high", "xhigh", "max")


class Use(StrEnum):
    JUDGE = "judge"
    PROBE = "probe"
    BASE = "base"

    @property
    def key_variable(self) -> str:
        """Each use has its own variable, so that one provider's key is never sent to another."""
        return f"LLM_TRIAGE_{self.upper()}_KEY"


class Endpoint(msgspec.Struct, frozen=True):
    """Safe to store and to show: the key is read from the environment at each run."""

    use: Use
    url: str
    model: str
    concurrency: int = 4
    max_tokens: int = 1024
    timeout: float = 120
    reasoning_effort: str | None = None

    @property
    def is_local(self) -> bool:
        return httpx2.URL(self.url).host in ("localhost", "127.0.0.1", "::1")


def checked(endpoint: Endpoint) -> Endpoint:
    """The endpoint with its address in one spelling. No message repeats the address, which may hold a secret."""
    use, base = endpoint.use, endpoint.use is Use.BASE
    address = endpoint.url.strip().rstrip("/").removesuffix("/completions").removesuffix("/chat")
    if not address and use is Use.JUDGE:
        raise InputError(Message("judge.not_set_up"))
    try:
        url = httpx2.URL(address)
    except httpx2.InvalidURL:
        url = httpx2.URL()
    if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65535:
        raise InputError(Message("endpoint.bad_base_address" if base else "endpoint.bad_address"))
    if url.userinfo or "?" in address or "#" in address:
        raise InputError(
            Message(
                "endpoint.secret_in_base_address" if base else "endpoint.secret_in_address", variable=use.key_variable
            )
        )
    if not endpoint.model.strip():
        raise InputError(Message("endpoint.no_base_model" if base else "endpoint.no_model"))
    if not 1 <= endpoint.concurrency <= MAX_CONCURRENCY:
        raise InputError(Message("endpoint.bad_concurrency", most=MAX_CONCURRENCY))
    if endpoint.max_tokens < 1 or not 0 < endpoint.timeout <= 3600:
        raise InputError(Message("endpoint.bad_limits"))
    effort = (endpoint.reasoning_effort or DEFAULT_EFFORT).strip().lower()
    if effort not in EFFORTS:
        raise InputError(Message("endpoint.bad_effort", efforts=EFFORTS))
    return msgspec.structs.replace(
        endpoint,
        url=address,
        model=endpoint.model.strip(),
        reasoning_effort=None if effort == DEFAULT_EFFORT else effort,
    )
