"""Plug-in labellers, installed as a team would install them."""

import json
import re
import sys
from pathlib import Path

import pytest

from llm_triage.classifier import plugins, rules_labeller
from llm_triage.classifier.judge import Signature
from llm_triage.core.errors import InputError, NotAllowedError, NotFoundError
from llm_triage.core.filters import EVERYTHING, Filter
from llm_triage.db.labelling import assessments
from llm_triage.workflows.analysis.comparing import compare
from llm_triage.workflows.endpoints import judging
from llm_triage.workflows.endpoints.endpoint_settings import Endpoint, Use
from llm_triage.workflows.labelling import switches
from llm_triage.workflows.labelling.prelabelling import relabel
from llm_triage.workflows.project import Role, open_project
from support.mock_endpoint import contradicts, faithful, mock_endpoint
from support.projects import add, assert_sums_are_true, output, review, stored, write_jsonl

PAGE = (Path(__file__).parents[3] / "docs" / "rules.md").read_text(encoding="utf-8")
RULES = rules_labeller.RulesLabeller.version
MORE = """
from llm_triage import Assessment, Category, Finding

batches = []

class Shouting:
    version = "2"

    def assess(self, records, so_far):
        batches.append(len(records))
        if any("BOOM" in each.generation for each in records):
            raise ValueError("too loud")
        loud = Assessment([Finding(Category.OTHER, "It shouts.", (0, 999))], checked=["format"])
        return [loud if each.generation.isupper() else None for each in records]

class ClearsAll:
    def assess(self, records, so_far):
        return [Assessment(clears=label.findings) for label in so_far]

class Short:
    def assess(self, records, so_far):
        return []
"""


@pytest.fixture(autouse=True)
def installed(tmp_path, monkeypatch):
    folder = tmp_path / "site"
    (folder / "house-1.dist-info").mkdir(parents=True)
    (folder / "house_labeller.py").write_text(re.search(r"(?s)```python\n(# house_labeller.py.*?)```", PAGE)[1])
    (folder / "more_labellers.py").write_text(MORE)
    documented = re.search(r'entry-points."llm_triage.labellers"\]\n(.*)', PAGE)[1].replace('"', "")
    more = "".join(f"{name.lower()} = more_labellers:{name}\n" for name in ("Shouting", "ClearsAll", "Short"))
    (folder / "house-1.dist-info" / "METADATA").write_text("Name: house\nVersion: 1\n")
    points = folder / "house-1.dist-info" / "entry_points.txt"
    points.write_text(f"[llm_triage.labellers]\n{documented}\n{more}absent = nowhere:Labeller\n")
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("PYTHONPATH", str(folder))
    yield points
    plugins._loaded.cache_clear()
    sys.modules.pop("more_labellers", None)


def labels(project):
    return [each.pre_label for each in stored(project)]


def labellers_of(project, record):
    with project.database.read() as connection:
        return [(name, version) for name, version, _ in assessments.of_rows(connection, [record.row])[record.row]]


def test_the_documented_labeller_clears_a_finding_in_one_project_only(project, tmp_path):
    rows = [output("safety_over_refusal", 1, task="legal"), output("safety_over_refusal", 2)]
    add(project, rows)
    before = labels(project)
    assert switches.switch(project, "legal", True) == 1
    cleared, kept = labels(project)
    assert (cleared.category, cleared.refusal, kept.category) == ("no_error", "none", "safety_over_refusal")
    assert [(each.rule, each.confidence) for each in cleared.findings] == [("explicit_refusal", 0.4)]
    assert cleared.notes == ("The labeller legal cleared a finding of the rule explicit_refusal.",)
    assert labellers_of(project, stored(project)[0]) == [("legal", "1"), ("rules", RULES)]
    assert_sums_are_true(project)

    other = open_project(tmp_path / "other.db")
    add(other, rows)
    assert labels(other) == before
    other.database.close()
    assert switches.switch(project, "legal", False) == 1
    assert labels(project) == before and labellers_of(project, stored(project)[0]) == [("rules", RULES)]


def test_it_takes_batches_labels_later_imports_and_counts_in_comparisons(sqlite_project):
    project = sqlite_project
    switches.switch(project, "shouting", True)
    for version, text in (("v1", "Hello."), ("v2", "HELLO.")):
        add(project, [output("no_error", n, version, generation=text, passed=None) for n in range(30)], version)
    assert sys.modules["more_labellers"].batches == [30, 30]
    loud = labels(project)[-1]
    assert (loud.category, loud.reason, loud.checked) == ("other", "It shouts.", ("refusal", "format"))
    assert (loud.findings[0].rule, loud.findings[0].span) == ("shouting", (0, 6))
    assert {each.labeller for each in labels(project)} == {f"rules-{RULES}+shouting-2"}
    result = compare(project, "v1", "v2")
    assert result.changes.overall.rose and not result.notes


def test_the_judge_merges_with_stored_findings_and_runs_no_plug_in_again(sqlite_project):
    project = sqlite_project
    switches.switch(project, "shouting", True)
    add(project, [faithful(1)])
    with mock_endpoint(contradicts) as judge:
        judging.run(project, judging.plan(project, EVERYTHING, Endpoint(Use.JUDGE, judge.url, "m")))
    assert sys.modules["more_labellers"].batches == [1]
    judged = ("judge_claims", Signature.of(judging.Topic.CLAIMS, "m", None, ()).text)
    assert labellers_of(project, stored(project)[0]) == [judged, ("rules", RULES), ("shouting", "2")]
    assert relabel(project) == 0 and sys.modules["more_labellers"].batches == [1, 1]
    assert labels(project)[0].category == "intrinsic_hallucination"


def test_a_record_that_makes_it_raise_costs_the_others_nothing(sqlite_project):
    switches.switch(sqlite_project, "shouting", True)
    add(sqlite_project, [{"generation": "HELLO."}, {"generation": "BOOM."}])
    loud, broken = labels(sqlite_project)
    assert (loud.category, broken.category, broken.checked) == ("other", "no_error", ("refusal",))
    assert broken.notes == ("The labeller shouting was not finished: it raised ValueError: too loud.",)


def test_too_few_assessments_are_noted_and_never_shifted(sqlite_project):
    switches.switch(sqlite_project, "short", True)
    add(sqlite_project, [output("other", number) for number in range(2)])
    assert [(each.category, each.notes[0].id) for each in labels(sqlite_project)] == [
        ("other", "label.labeller_unfinished")
    ] * 2


def test_it_cannot_clear_an_api_error_a_flag_or_a_review(sqlite_project):
    kinds = ["undetermined", "intrinsic_hallucination", "formatting_violation", "formatting_violation"]
    add(sqlite_project, [output(kind, number) for number, kind in enumerate(kinds)])
    review(sqlite_project, stored(sqlite_project)[3].key, "formatting_violation")
    switches.switch(sqlite_project, "clearsall", True)
    assert [each.label.category for each in stored(sqlite_project)] == [*kinds[:2], "no_error", kinds[3]]


@pytest.mark.parametrize(
    ("name", "error", "said"),
    [
        ("absent", InputError, r"did not load .ModuleNotFoundError.*\. It stays off\. Fix its installation, then"),
        ("learned", InputError, "built-in"),
        ("legl", NotFoundError, "Choose from: absent, clearsall, legal"),
    ],
)
def test_what_cannot_be_switched_on_changes_nothing(sqlite_project, name, error, said):
    with pytest.raises(error, match=said):
        switches.switch(sqlite_project, name, True)
    assert {each.switch for each in switches.plugins(sqlite_project)} == {"off"}


def test_only_an_admin_switches(sqlite_project):
    with pytest.raises(NotAllowedError):
        switches.switch(sqlite_project.acting_as("someone", Role.REVIEWER), "legal", True)


def test_the_command_and_a_plug_in_that_was_uninstalled(sqlite_project, cli, tmp_path, installed):
    file = write_jsonl(tmp_path / "a.jsonl", [output("safety_over_refusal", n, task="legal") for n in range(2500)])
    assert "legal is on" in cli("labellers", "--on", "legal").stderr
    assert re.search(r"legal +On", cli("labellers").stdout)
    cli("import", file)  # Enough records for worker processes.
    assert json.loads(cli("stats", "--json").stdout)["versions"][0]["failure_rate"]["value"] == 0

    installed.write_text("")
    refused = cli("import", file, "--dataset", "again", check=False)
    assert refused.returncode == 1 and "labellers --off legal" in refused.stderr
    assert stored(sqlite_project, Filter(dataset=("again",))) == []
    assert "not installed here" in cli("labellers").stdout
    assert "changed: 2,500" in cli("labellers", "--off", "legal").stderr
    assert "No plug-in" in cli("labellers").stderr
