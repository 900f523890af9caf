"""Notes and warnings for a rule or a plug-in that gives up or raises. Neither may stop an import."""

import logging
from functools import cache

from llm_triage.classifier.rule import GaveUpError
from llm_triage.core.message import Message, message_of


def cause_of(error: Exception) -> str:
    """For the end of a note's sentence."""
    said = message_of(error)
    if isinstance(error, GaveUpError):
        return said if isinstance(said, Message) else said.rstrip(".")
    return Message("label.raised", error=type(error).__name__, details=str(said)[:200].rstrip("."))


@cache
def warn_once(message_id: str, name: str, error: str) -> None:
    logging.getLogger(__name__).warning("%s", Message(message_id, name=name, error=error))
