"""Keeps the sums table equal to the tally of every visible record."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from itertools import groupby
from typing import Any, NamedTuple

from sqlalchemy import case, func, select, true
from sqlalchemy.dialects import postgresql, sqlite

from llm_triage.core.causes import Output
from llm_triage.core.filters import EVERYTHING, Filter
from llm_triage.core.tally import Tally, add, reaches_other_versions, tally_prompt, versions_affected
from llm_triage.db.bulk import chunks
from llm_triage.db.database import Connection, Database
from llm_triage.db.filtering import Condition, matching, visible, visible_imports
from llm_triage.db.project import state, versions
from llm_triage.db.tables.project import labels, sums
from llm_triage.db.tables.review import reviews

# In the order of Output's fields, up to `selected`.
OUTPUT_COLUMNS = [labels.c.model_version, *(labels.c[name] for name in Output._fields[1:-1])]
_SHAPES_HELD = 20_000


class World(NamedTuple):
    """What the tally depends on besides the labels."""

    imports: frozenset[int]
    base_models: Mapping[str, str]


def tally(connection: Connection, chosen: Filter = EVERYTHING) -> Tally:
    """Read from the sums table where that holds the answer, else counted afresh."""
    if chosen == Filter(model_version=chosen.model_version, in_rates=chosen.in_rates):
        stored = select(sums).where(sums.c.model_version.in_(chosen.model_version) if chosen.model_version else true())
        return {(version, measure): total for version, measure, total in connection.execute(stored) if total}
    return recount(connection, chosen)


def recount(connection: Connection, chosen: Filter) -> Tally:
    selected = matching(connection, chosen)
    shapes = _Shapes(versions.base_models(connection))
    for rows in _prompts(
        connection, case((selected, True), else_=False), visible(connection) & _sharing_a_prompt(selected)
    ):
        shapes.count(tuple(rows), 1)
    return shapes.total()


def rebuild(connection: Connection) -> None:
    """Replaces the stored sums with a recount."""
    connection.execute(sums.delete())
    _store(connection, recount(connection, EVERYTHING))


@contextmanager
def retallying(connection: Connection, prompt_hashes: Collection[int]) -> Iterator[None]:
    """Wrap any change to these prompts' labels."""
    shapes, shown = _Shapes(versions.base_models(connection)), visible(connection)

    def count(sign: int) -> None:
        for chunk in chunks(set(prompt_hashes)):
            for rows in _prompts(connection, true(), shown & labels.c.prompt_hash.in_(chunk)):
                shapes.count(tuple(rows), sign)

    count(-1)
    yield
    count(1)
    _store(connection, shapes.total())
    state.touch(connection)


@contextmanager
def relabelling(connection: Connection, rows: Collection[int]) -> Iterator[None]:
    """Wrap a change to the labels of up to 500 records. It reads only the versions whose sums can change."""
    shown, base_models = visible(connection), versions.base_models(connection)
    before = _outputs(connection, shown & labels.c.record.in_(rows))
    yield
    state.touch(connection)
    if not before:
        return
    changed = {output.version for outputs in before.values() for output in outputs.values()}
    affected, needed = versions_affected(changed, base_models)
    shapes = _Shapes(base_models)
    related = labels.c.model_version.in_(needed) | labels.c.bad_item
    for prompt_hash, now in _outputs(connection, shown & labels.c.prompt_hash.in_(before) & related).items():
        counted = affected
        if reaches_other_versions(list((now | before[prompt_hash]).values()), list(now.values())):
            now = _outputs(connection, shown & (labels.c.prompt_hash == prompt_hash))[prompt_hash]
            counted = {output.version for output in now.values()}
        for outputs, sign in ((now | before[prompt_hash], -1), (now, 1)):
            shapes.count(tuple([(*each[:-1], each.version in counted) for each in outputs.values()]), sign)
    _store(connection, shapes.total())


def _outputs(connection: Connection, condition: Condition) -> dict[int, dict[int, Output]]:
    """By prompt, then by row."""
    found: dict[int, dict[int, Output]] = defaultdict(dict)
    query = select(labels.c.prompt_hash, labels.c.record, *OUTPUT_COLUMNS).where(condition)
    for prompt_hash, row, *fields in connection.execute(query):
        found[prompt_hash][row] = Output(*fields)
    return found


def effect_of_labels(
    connection: Connection, prompt_hashes: Collection[int], new: Mapping[int, Mapping[str, Any]]
) -> Tally:
    """How the sums would change if these prompts' records, by row, got new values in some columns of `labels`."""
    shapes, shown = _Shapes(versions.base_models(connection)), visible(connection)
    names = [column.name for column in OUTPUT_COLUMNS]

    def changed(row: tuple[Any, ...]) -> list[Any]:
        values = new.get(row[-1], {})
        return [values.get(name, old) for name, old in zip(names, row, strict=False)]

    for chunk in chunks(set(prompt_hashes)):
        for rows in _prompts(connection, labels.c.record, shown & labels.c.prompt_hash.in_(chunk)):
            shapes.count(tuple([(*row[:-1], True) for row in rows]), -1)
            shapes.count(tuple([(*changed(row), True) for row in rows]), 1)
    return shapes.total()


def apply(connection: Connection, effect: Tally) -> None:
    """Only in the transaction that makes the change whose `effect_of_labels` this is."""
    _store(connection, effect)
    state.touch(connection)


@contextmanager
def restructuring(database: Database, change: Callable[[World], World]) -> Iterator[Connection]:
    """Gives the transaction in which to make a change that may touch every prompt.

    The counting is done first, on a snapshot, so that reviewers are not locked out meanwhile.
    """
    with database.read() as snapshot:
        structure = state.read(snapshot).structure
        last_review = snapshot.scalar(select(func.max(reviews.c.id))) or 0
        difference = _effect(snapshot, change, true())
        with database.write() as connection:
            if state.read(connection).structure != structure:
                difference = _effect(connection, change, true())
            else:
                since = select(labels.c.prompt_hash).join(reviews).where(reviews.c.id > last_review).distinct()
                for chunk in chunks(connection.scalars(since).all()):
                    add(difference, _effect(snapshot, change, labels.c.prompt_hash.in_(chunk)), -1)
                    add(difference, _effect(connection, change, labels.c.prompt_hash.in_(chunk)))
            yield connection
            _store(connection, difference)
            state.touch(connection, structure=True)


def _effect(connection: Connection, change: Callable[[World], World], within: Condition) -> Tally:
    before = World(visible_imports(connection), versions.base_models(connection))
    after = change(before)
    if before.base_models == after.base_models and before.imports and after.imports:
        within &= _sharing_a_prompt(within & labels.c.import_id.in_(before.imports ^ after.imports))
    sides = [(_Shapes(before.base_models), before.imports, -1), (_Shapes(after.base_models), after.imports, 1)]
    for rows in _prompts(connection, labels.c.import_id, within):
        for shapes, shown, sign in sides:
            shapes.count(tuple([(*row[:-1], True) for row in rows if row[-1] in shown]), sign)
    difference = sides[0][0].total()
    add(difference, sides[1][0].total())
    return difference


def _sharing_a_prompt(condition: Condition) -> Condition:
    # Adding zero keeps SQLite off the index: reading the table in its own order is several times quicker.
    return (labels.c.prompt_hash + 0).in_(select(labels.c.prompt_hash).where(condition).correlate(None))


def _prompts(connection: Connection, last_column: Any, condition: Condition) -> Iterator[list[tuple[Any, ...]]]:
    """Each prompt's rows. Few rows differ, so a record costs two numbers until they are sorted."""
    import numpy as np

    query = select(labels.c.prompt_hash, *OUTPUT_COLUMNS, last_column).where(condition)
    prompt_hashes, kinds = array("q"), array("i")
    numbers: dict[tuple[Any, ...], int] = {}
    for row in connection.execute(query.execution_options(yield_per=2000)):
        prompt_hashes.append(row[0])
        kinds.append(numbers.setdefault(row[1:], len(numbers)))
    rows = list(numbers)
    in_order = np.argsort(prompt_hashes, kind="stable").data
    for _, places in groupby(in_order, prompt_hashes.__getitem__):
        yield [rows[kinds[place]] for place in places]


class _Shapes:
    """Most prompts look alike once ids are left out, so each shape is tallied once and multiplied."""

    def __init__(self, base_models: Mapping[str, str]) -> None:
        self._base_models = base_models
        self._counts: Counter[tuple[tuple[Any, ...], ...]] = Counter()
        self._total: Tally = {}

    def count(self, shape: tuple[tuple[Any, ...], ...], times: int) -> None:
        self._counts[shape] += times
        if len(self._counts) > _SHAPES_HELD:
            self.total()

    def total(self) -> Tally:
        for shape, times in self._counts.items():
            if times:
                add(self._total, tally_prompt([Output(*row) for row in shape], self._base_models), times)
        self._counts.clear()
        return self._total


def _store(connection: Connection, difference: Tally) -> None:
    rows = [{"model_version": v, "measure": m, "total": total} for (v, m), total in difference.items() if total]
    if rows:
        insert = sqlite.insert(sums) if connection.dialect.name == "sqlite" else postgresql.insert(sums)
        added = {"total": sums.c.total + insert.excluded.total}
        connection.execute(insert.on_conflict_do_update(index_elements=list(sums.primary_key), set_=added), rows)
