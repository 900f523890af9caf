"""Reading small files that a test spells out."""

import csv
import io
import json

from llm_triage.formats.reading import BadRow, ReadOptions, read


def jsonl(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def table(*rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def stream(content):
    return io.BytesIO(content.encode() if isinstance(content, str) else content)


def reading_of(content, **options):
    """The finished reading, and all that it gave. `content` is text, bytes or a path."""
    source = stream(content) if isinstance(content, str | bytes) else content
    with read(source, ReadOptions(**options)) as reading:
        return reading, list(reading)


def rows_of(content, **options):
    return reading_of(content, **options)[1]


def records_of(content, **options):
    rows = rows_of(content, **options)
    assert [row for row in rows if isinstance(row, BadRow)] == []
    return [row.record for row in rows]


def fields(records, *names):
    return [tuple(getattr(record, name) for name in names) for record in records]
