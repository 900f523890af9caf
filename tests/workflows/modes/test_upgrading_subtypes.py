import gzip
import sqlite3
from contextlib import closing
from pathlib import Path

from llm_triage.core.filters import Filter
from llm_triage.core.taxonomy import Category
from llm_triage.workflows.modes import managing
from llm_triage.workflows.project import open_project
from support.projects import stored

FIRST_RELEASE = Path(__file__).parents[2] / "releases" / "0.1.0" / "project.db.gz"


def test_subtypes_of_the_first_release_become_modes_also_those_that_only_reviews_name(tmp_path):
    (path := tmp_path / "old.db").write_bytes(gzip.decompress(FIRST_RELEASE.read_bytes()))
    with closing(sqlite3.connect(path)) as old, old:
        old.execute("INSERT INTO own_subtypes VALUES ('Never used', 'formatting_violation')")
        old.execute("UPDATE reviews SET verdict = replace(verdict, 'Brush-off', '冷たい') WHERE record = 13")
    project = open_project(path)
    with closing(project.database):
        modes = [(each.name, each.category) for each in managing.listing(project)]
        assert modes == [("Brush-off", Category.OTHER), ("Never used", Category.FORMATTING), ("冷たい", Category.OTHER)]
        assert [each.row for each in stored(project, Filter(mode=("冷たい",)))] == [13]
        assert len(stored(project, Filter(mode=("Brush-off",)))) == 10
