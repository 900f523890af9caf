"""A stand-in for the review card, which talks to the workflow as the browser does."""

from uuid import uuid4

from llm_triage.core.filters import EVERYTHING
from llm_triage.dashboard.card.link import for_browser
from llm_triage.workflows.review import cards
from llm_triage.workflows.review.dealing import Stream


class Reviewer:
    def __init__(self, project, name, queue=None, chosen=EVERYTHING):
        self.project, self.stream = project.acting_as(name), Stream(chosen, queue)
        self.client = uuid4().hex
        self.hand, self.outbox = [], []
        self.sequence = self.after = 0

    @property
    def ids(self):
        return [card.id for card in self.hand]

    def sync(self, size=50):
        held = [card.key for card in self.hand]
        want = max(size - len(held), 0)
        request = cards.CardRequest(
            tab=self.client, entries=self.outbox, held=held, want=want, after=self.after, count=True
        )
        self.reply = cards.answer(self.project, self.stream, request)
        self.sent = for_browser(self.reply)
        assert self.reply.problem is None, self.reply.problem
        dealt = self.reply.hand
        self.hand = [card for card in self.hand if card.key not in dealt.withdrawn] + dealt.cards
        self.outbox, self.after = [], dealt.after
        return self

    def answer(self, times=1, category="no_error", kind="verdict", **details):
        for _ in range(times):
            self.add(key=self.hand.pop(0).key, kind=kind, verdict={"category": category, **details}, seconds=6)
        return self

    def add(self, **entry):
        self.sequence += 1
        queue_id = self.stream.queue and self.stream.queue.id
        self.outbox.append({"client": self.client, "sequence": self.sequence, "queue_id": queue_id, **entry})
        return self
