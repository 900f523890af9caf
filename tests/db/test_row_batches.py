from llm_triage.core.batches import BATCH_BYTES
from llm_triage.db.row_batches import row_batches
from support.projects import add, output, stored


def test_long_records_end_a_batch_early(project):
    lengths = [0, 0, 0, 0, BATCH_BYTES // 2, BATCH_BYTES // 2, 0]
    add(project, [output("no_error", n, log="x" * length) for n, length in enumerate(lengths)])
    rows = [each.row for each in stored(project)]
    with project.database.read() as connection:
        assert list(row_batches(connection, rows, 3)) == [rows[:3], rows[3:5], rows[5:6], rows[6:]]
