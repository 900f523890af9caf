"""Parquet, a batch of rows at a time."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from llm_triage.core.batches import BATCH_BYTES, sized_batches
from llm_triage.core.errors import InputError
from llm_triage.core.message import Message
from llm_triage.formats.containers.grid import distinct, is_index
from llm_triage.formats.export_table import BOOLEAN_COLUMNS, NUMBER_COLUMNS, WHOLE_NUMBER_COLUMNS, ExportTable
from llm_triage.formats.limits import MB, check_unpacked
from llm_triage.formats.rows import Columns, RawRow, typed_row

_ROWS_READ_AT_ONCE = 256
_GROUP_ROWS = 10_000
_GROUP_CHARACTERS = 4 * MB
_DAMAGE = (pa.ArrowException, ValueError, OverflowError)
_COLUMN_TYPES = (
    dict.fromkeys(BOOLEAN_COLUMNS, pa.bool_())
    | dict.fromkeys(NUMBER_COLUMNS, pa.float64())
    | dict.fromkeys(WHOLE_NUMBER_COLUMNS, pa.int64())
)


def read(stream: BinaryIO) -> tuple[Iterator[RawRow], Callable[[], float]]:
    done = 0
    try:
        file = pq.ParquetFile(stream, buffer_size=MB, pre_buffer=False)
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        unpacked = sum(group.total_byte_size for group in groups)
        names = distinct(file.schema_arrow.names)
    except _DAMAGE as error:
        raise _damaged(error) from None
    check_unpacked(unpacked, stream.seek(0, 2))
    at_once = min(_ROWS_READ_AT_ONCE, 1 + BATCH_BYTES * file.metadata.num_rows // max(unpacked, 1))

    def rows() -> Iterator[RawRow]:
        nonlocal done
        kept = {name: index for index, name in enumerate(names) if not is_index(name, ())}
        try:
            for batch in file.iter_batches(at_once, use_threads=False):
                for cells in zip(*(_values(batch.column(index)) for index in kept.values()), strict=True):
                    done += 1
                    yield typed_row(done, kept, cells)
        except _DAMAGE as error:
            raise _damaged(error) from None

    return rows(), lambda: done / max(file.metadata.num_rows, 1)


def _damaged(error: Exception) -> InputError:
    return InputError(Message("file.damaged_parquet", reason=str(error).partition("\n")[0]))


def _values(column: Any) -> list[Any]:
    if pa.types.is_float32(column.type):  # By way of text, so that 0.7 does not become 0.699999988.
        column = column.cast(pa.string()).cast(pa.float64())
    values: list[Any] = column.to_pylist()
    if pa.types.is_map(column.type):
        return [pairs and dict(pairs) for pairs in values]
    return values


def write(rows: Iterable[Columns], table: ExportTable, out: BinaryIO) -> None:
    """Lists and objects are JSON text, since their shape may differ from record to record."""
    schema = pa.schema((name, _COLUMN_TYPES.get(name, pa.string())) for name in table.columns)
    with pq.ParquetWriter(pa.PythonFile(out, mode="w"), schema, compression="snappy") as writer:
        for group in sized_batches(map(table.cells, rows), _GROUP_ROWS, _characters, _GROUP_CHARACTERS):
            writer.write_table(pa.table(list(map(list, zip(*group, strict=True))), schema=schema))


def _characters(cells: list[Any]) -> int:
    return sum(len(cell) for cell in cells if isinstance(cell, str))
