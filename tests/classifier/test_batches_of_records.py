import random

from llm_triage.classifier.rule import ROOM, shared_by_rules
from llm_triage.classifier.rules_labeller import RulesLabeller
from llm_triage.core.record import Record
from support.hostile_records import random_record


def test_a_record_is_assessed_alike_alone_and_among_others():
    def records():
        chance = random.Random(0)
        return [random_record(chance) for _ in range(120)]

    rules = RulesLabeller()
    assert rules.assess(records(), ()) == [rules.assess([each], ())[0] for each in records()]


def test_shared_work_is_kept_only_for_the_latest_records_that_fit():
    worked_on = []
    shared = shared_by_rules(lambda record: worked_on.append(record.id))
    first, second, third = (Record("x" * (ROOM // 3), id=name) for name in "abc")
    for record in (first, second, first, second, third, second, first):
        shared(record)
    assert worked_on == ["a", "b", "c", "a"]
