from llm_triage.core.message import FrontEnd, wording
from llm_triage.core.queue import Ordering, Queue


def shown(name, **audit):
    queue = Queue(name=name, ordering=Ordering.GIVEN, reviewers=1, blind=True, afresh=False, created_by="a", **audit)
    return wording(FrontEnd.PAGE, "ja").say(queue.title)


def test_an_audits_queues_are_shown_in_the_readers_language():
    assert shown("Random audit 3", audit=3) == "無作為監査 3"
    assert shown("Newly failing, after random audit 3", follows_audit=3) == "新たな失敗（無作為監査 3 の後）"


def test_a_name_that_someone_chose_is_shown_as_typed():
    assert shown("Random audit 3") == "Random audit 3"
    assert shown("Random audit None") == "Random audit None"
