"""The order of versions: which are the latest, and which two are compared when the user does not say."""

from collections.abc import Collection, Iterable, Sequence

from llm_triage.core.ordering import natural_key
from llm_triage.db.analysis.siblings import last_sharing
from llm_triage.db.database import Connection
from llm_triage.db.project import versions
from llm_triage.workflows.project import Project

MANY_VERSIONS = 9  # From this many, pages and the report show only the latest few.
LATEST_FEW = 5


def latest_pair(
    project: Project, names: Sequence[str], newer: str | None = None, earlier: str | None = None
) -> tuple[str | None, str]:
    """(earlier, newer) among `names`, filling in whichever is not given.

    The newer is the last version that shares prompts with one before it, else simply the last. A base model is
    chosen for either end only if no other version will do.
    """
    with project.database.read() as connection:
        order, bases = oldest_first(connection, names), set(versions.base_models(connection).values())

        def best_last(among: Sequence[str]) -> list[str]:
            return sorted(among, key=lambda name: name not in bases)

        if earlier:
            return earlier, newer or best_last([name for name in order if name != earlier] or order)[-1]
        ends = [newer] if newer else best_last(order)[::-1]
        before = {end: best_last(order[: order.index(end)]) for end in ends}
        for end in ends:
            if sharing := last_sharing(connection, end, before[end]):
                return sharing, end
    return next(((before[end][-1], end) for end in ends if before[end]), (None, ends[0]))


def pair_within(project: Project, names: Sequence[str], filtered: Sequence[str]) -> tuple[list[str], str | None, str]:
    """(choices, earlier, newer) under a filter on versions. One version alone is paired with one outside the filter."""
    kept = [name for name in names if name in filtered]
    if len(kept) != 1:
        return kept or list(names), *latest_pair(project, kept or names)
    earlier, newer = latest_pair(project, names, newer=kept[0])
    return list(names), *((earlier, newer) if earlier else latest_pair(project, names, earlier=newer))


def newer_than(project: Project, names: Sequence[str], version: str) -> list[str]:
    """Those of `names` that come after `version`, oldest first, without base models."""
    with project.database.read() as connection:
        order, bases = oldest_first(connection, {*names, version}), set(versions.base_models(connection).values())
    return [name for name in order[order.index(version) + 1 :] if name not in bases]


def trend_order(project: Project, names: Iterable[str]) -> list[str]:
    with project.database.read() as connection:
        return oldest_first(connection, names)


def shown_versions(project: Project, names: Sequence[str], also: Collection[str | None] = ()) -> list[str]:
    """All of a few, in the order given. Of many, the latest and those in `also`, oldest first."""
    if len(names) < MANY_VERSIONS:
        return list(names)
    order = trend_order(project, names)
    return [name for name in order if name in (*also, *order[-LATEST_FEW:])]


def oldest_first(connection: Connection, names: Iterable[str]) -> list[str]:
    """The team's order, then the order of import, with a base model before the versions that were made from it."""
    placed, imported = versions.positions(connection), versions.first_imports(connection)
    base_of, wanted = versions.base_models(connection), set(names)
    order: dict[str, None] = {}
    for name in sorted(wanted, key=lambda n: (placed.get(n, len(placed)), imported.get(n, 0), natural_key(n))):
        chain = [name]
        while name not in placed and (base := base_of.get(chain[-1])) and base not in chain:
            chain.append(base)
        order.update(dict.fromkeys(reversed(chain)))
    return [name for name in order if name in wanted]
