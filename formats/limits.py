"""How large an input may be. docs/files.md states each of these."""

from llm_triage.core.errors import InputError
from llm_triage.core.message import Message
from llm_triage.core.record import Record

MB = 1 << 20
MAX_RECORD_BYTES = 64 * MB
MAX_DOCUMENT_BYTES = 512 * MB  # One JSON object, which has to be held whole.
MAX_UNPACKED_BYTES = 8192 * MB
MAX_PACKING_RATIO = 300  # Real logs reach about 50.
ANY_RATIO_BELOW_BYTES = 128 * MB
MAX_COLUMNS = 16_384
MAX_SHEET_ROWS = 1_048_576


def too_large() -> Message:
    return Message("row.too_large", megabytes=MAX_RECORD_BYTES // MB)


def check_texts(record: Record) -> None:
    """For containers that hand over a record whole, so that its size in the file is not known."""
    if len(record.generation) + len(record.prompt or "") + len(record.context or "") > MAX_RECORD_BYTES:
        raise InputError(too_large())


def check_unpacked(unpacked: int, packed: int) -> None:
    if unpacked > MAX_UNPACKED_BYTES:
        raise InputError(Message("file.unpacks_too_large", megabytes=MAX_UNPACKED_BYTES // MB))
    if unpacked > max(ANY_RATIO_BELOW_BYTES, packed * MAX_PACKING_RATIO):
        raise InputError(Message("file.packed_too_tightly", ratio=MAX_PACKING_RATIO))
