"""A queue's settings, in words."""

from llm_triage.core.message import words
from llm_triage.core.queue import Ordering, Queue


def order_name(ordering: Ordering) -> str:
    return words(f"queue_settings.order.{ordering.name.lower()}")


def describe(queue: Queue) -> str:
    parts = [
        words("queue_settings.blind") if queue.blind else "",
        order_name(queue.ordering),
        words("queue.reviewers_per_record", reviewers=queue.reviewers),
        words("queue_settings.beside", version=queue.beside_version) if queue.beside_version else "",
    ]
    return " · ".join(part for part in parts if part)
