import tracemalloc

from llm_triage.formats import spool
from support import traces
from support.files import jsonl, records_of


def test_rows_that_wait_on_disk_are_read_as_the_others_are(monkeypatch):
    files = [
        jsonl(*(traces.otlp(*traces.agent_spans(trace=name)) for name in "ab")),
        jsonl({"output": "A.", "model": "m"}, {"output": "B.", "model": {"name": "m"}}),
    ]
    in_memory = list(map(records_of, files))
    monkeypatch.setattr(spool, "IN_MEMORY_BYTES", 0)
    assert list(map(records_of, files)) == in_memory
    assert list(map(len, in_memory)) == [2, 2]


def test_long_items_leave_memory_and_come_back_in_order():
    tracemalloc.start()
    try:
        held = spool.Spool(f"{number:100000}" for number in range(200))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 2 * spool.IN_MEMORY_BYTES
    assert list(map(int, held)) == list(map(int, held)) == list(range(200))
