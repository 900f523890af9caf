"""Damages valid files at random and reads them. Anything but records, bad rows or an InputError is a fault.

python bench/fuzz_formats.py --seconds 60 --seed 1 [FILE...]
"""

import argparse
import gzip
import io
import json
import random
import sys
import tempfile
import time
import traceback
import zipfile
from operator import attrgetter
from pathlib import Path
from typing import Any

import msgspec

from llm_triage.core.coerce import record_from_dict
from llm_triage.core.errors import InputError
from llm_triage.core.record import FIELDS, Record
from llm_triage.formats.reading import Row, read
from llm_triage.formats.writing import FORMATS, write

LOGS = Path(__file__).parents[1] / "tests" / "formats" / "logs"
SLOW_SECONDS = 2
ODD_BYTES = [
    b'"',
    b",",
    b"\n",
    b"\r",
    b"\t",
    b"\0",
    b"\xff",
    b"\x83",
    b"[",
    b"{",
    b"}",
    b"\\ud83d",
    b"1e999",
    b"[" * 5000,
]
ODD_VALUES: list[Any] = [
    None,
    True,
    0,
    -1,
    0.5,
    float("nan"),
    10**400,
    "",
    "x",
    "\ud83d",
    "[",
    [],
    {},
    [[]],
    [{}],
    [None],
]
ASKED = [{"role": "user", "content": [{"type": "text", "text": "Hi"}]}]
CALL = {"function": {"name": "f", "arguments": "{}"}}
CHAT = {"model": "m", "choices": [{"message": {"content": "a", "tool_calls": [CALL]}, "finish_reason": "stop"}]}
MESSAGE = {"role": "assistant", "stop_reason": "end_turn", "content": [{"type": "tool_use", "name": "f", "input": {}}]}
OBSERVATION = {"id": "o", "traceId": "t", "type": "GENERATION", "input": ASKED, "output": CHAT, "modelParameters": {}}
SPAN = {"start": 0, "end": 1, "text": "a", "labels": ["other"]}
PARTS = [{"role": "user", "parts": [{"type": "text", "content": "Hi"}, {"type": "tool_call", "name": "f"}]}]
GENAI = {"gen_ai.operation.name": "chat", "gen_ai.input.messages": PARTS, "gen_ai.output.messages": [MESSAGE]}
OTLP_SPAN = {"traceId": "t", "spanId": "s", "name": "n", "status": {"code": 2}, "attributes": GENAI}
MLFLOW_SPAN = {"attributes": {"mlflow.spanType": "LLM", "mlflow.spanInputs": ASKED, "mlflow.spanOutputs": CHAT}}
GEMINI = {"role": "model", "parts": [{"text": "a"}, {"functionCall": {"name": "f", "args": {}}}]}
DOCUMENTS: list[Any] = [
    {"id": 1, "output": "日本語", "contexts": ["a"], "temperature": 0.5, "schema": {}, "passed": 1, "tools": [CALL]},
    {"messages": [*ASKED, MESSAGE], "system": "s", "response_format": {"type": "json_object"}},
    {"request": {"messages": ASKED}, "response": {"object": "response", "instructions": "s", "output": [MESSAGE]}},
    {"custom_id": "a", "response": {"status_code": 200, "body": CHAT}, "error": None},
    {"custom_id": "a", "result": {"type": "succeeded", "message": MESSAGE}},
    {"trace": {"scores": [{"name": "pass", "value": 1}]}, "observations": [OBSERVATION]},
    [OBSERVATION],
    [{"data": {"output": "a"}, "annotations": [{"completed_by": 1, "lead_time": 1, "result": [{"value": SPAN}]}]}],
    {"model": "m", "data": [{"output": "a"}], "columns": ["output"]},
    {"resourceSpans": [{"scopeSpans": [{"spans": [OTLP_SPAN]}]}]},
    {"info": {"assessments": [{"name": "pass", "feedback": {"value": 1}}]}, "data": {"spans": [MLFLOW_SPAN]}},
    {"id": "r", "run_type": "llm", "inputs": {"messages": ASKED}, "outputs": CHAT, "feedback": [{"score": 1}] * 2},
    {"context.span_id": "s", "span_kind": "LLM", "attributes.input.value": "Hi", "attributes.output.value": "a"},
    {"request": {"contents": [GEMINI]}, "response": {"candidates": [{"content": GEMINI}]}, "status": ""},
    {"modelInput": {"messages": ASKED}, "modelOutput": {"output": {"message": {"content": [{"text": "a"}]}}}},
    {"model": "m", "created_at": "", "done": True, "message": MESSAGE, "messages": ASKED},
    {"request_states": [{"instance": {"input": {}}, "request": {}, "result": {"completions": [{"text": "a"}]}}]},
    {"0": {"origin_prompt": [{"role": "HUMAN", "prompt": "Hi"}], "prediction": ["a"], "gold": "a"}},
    {"question_id": 1, "model_id": "m", "choices": [{"turns": ["a"]}]},
    {"task_id": 0, "reward": 1, "traj": [*ASKED, MESSAGE], "info": {"task": {"actions": [{"name": "f"}]}}},
]


def samples() -> list[bytes]:
    files = [path.read_bytes() for path in sorted(LOGS.rglob("*.*")) if path.suffix != ".md"]
    files += [json.dumps(document).encode() + b"\n" for document in DOCUMENTS] * 2
    table = 'Title\n\nid;output;temperature\n1;"表;\n示";0,5\n2;b;\n'
    files += [table.encode(encoding) for encoding in ("utf-8", "utf-16", "cp932")] + [gzip.compress(table.encode())]
    row: dict[str, Any] = {"generation": "<r>a</r>", "key": "k", "pre_label": "other", "metadata": {"n": 1}}
    row["reviews"] = [{"reviewer": "reviewer-a", "verdict": {"category": "other"}}]
    for format in FORMATS:
        write([row], format.name, out := io.BytesIO(), ["n"])
        files.append(out.getvalue())
    return files


def damage_value(value: Any, rng: random.Random) -> Any:
    if not value or not isinstance(value, dict | list) or rng.random() < 0.15:
        return rng.choice([*ODD_VALUES, json.dumps(value), [value], rng.choice(DOCUMENTS)])
    copy = value.copy()
    key: Any = rng.choice(list(copy) if isinstance(copy, dict) else range(len(copy)))
    if rng.random() < 0.1:
        del copy[key]
    else:
        copy[key] = damage_value(copy[key], rng)
    return copy


def damage(content: bytes, rng: random.Random) -> bytes:
    try:
        if content.startswith((b"{", b"[")) and rng.random() < 0.8:
            document = json.JSONDecoder().raw_decode(content.decode())[0]
            return json.dumps(damage_value(document, rng)).encode()
        if b"xl/workbook.xml" in content and rng.random() < 0.8:
            with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(out := io.BytesIO(), "w") as new:
                chosen = rng.choice(old.namelist())
                for name in old.namelist():
                    new.writestr(name, damage(old.read(name), rng) if name == chosen else old.read(name))
            return out.getvalue()
    except Exception:  # Already too damaged to be taken apart.
        pass
    start = rng.randrange(len(content) + 1)
    end = start + rng.choice([0, 1, 1, 1, 8, len(content)])
    return content[:start] + rng.choice([b"", rng.randbytes(1), rng.choice(ODD_BYTES)]) + content[end:]


def check(content: bytes) -> None:
    started = time.process_time()
    try:
        with read(io.BytesIO(content)) as reading:
            rows = [row for row in reading if isinstance(row, Row)]
    except InputError:
        rows = []
    for row in rows:
        msgspec.json.encode(row.reviews)
        stored = msgspec.json.encode(row.record)
        assert msgspec.json.decode(stored, type=Record) == row.record, "it cannot be stored"
        named = {name: value for name, value in json.loads(stored).items() if name in FIELDS}
        again = record_from_dict(named | {"history": [turn.to_dict() for turn in row.record.history]})
        assert attrgetter(*FIELDS)(again) == attrgetter(*FIELDS)(row.record), "it changes when it is read again"
    assert time.process_time() - started < SLOW_SECONDS, "it is slow"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60, help="of CPU time")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("files", nargs="*", type=Path, help="valid files to damage, besides the built-in ones")
    arguments = parser.parse_args()
    rng, files = random.Random(arguments.seed), samples() + [path.read_bytes() for path in arguments.files]
    faults = set()
    runs = 0
    end = time.process_time() + arguments.seconds
    while time.process_time() < end:
        runs += 1
        content = rng.choice(files)
        for _ in range(rng.randint(1, 3)):
            content = damage(content, rng)
        try:
            check(content)
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            if (where := f"{frame.filename}:{frame.lineno}") not in faults:
                faults.add(where)
                with tempfile.NamedTemporaryFile(prefix="fuzz-", delete=False) as kept:
                    kept.write(content)
                print(f"{where}: {error!r:.200} in {kept.name}")
    print(f"{runs:,} files, {len(faults)} faults")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
