import json

import pytest

from llm_triage.core.errors import InputError, NotFoundError
from support.commands import invoke
from support.house_habits import brush_offs
from support.mock_endpoint import mock_endpoint, verdicts
from support.modes import with_notes
from support.projects import add


def test_from_notes_to_a_detector(sqlite_project, monkeypatch):
    monkeypatch.setenv("LLM_TRIAGE_DB", str(sqlite_project.database.path))
    truth = with_notes(sqlite_project, brush_offs(60))
    (suggested,) = json.loads(invoke(["mode", "suggest", "--json"]))["suggestions"]
    assert all(truth[each["key"]] for each in suggested["examples"])
    invoke(["mode", "accept", str(suggested["number"]), "--name", "Brush-off"])
    found = invoke(["mode", "find", "brush-off", "--limit", "56"]).splitlines()
    assert len(found) == 56 and {*found} < {*invoke(["export"]).splitlines()}
    assert all(truth[json.loads(line)["key"]] for line in found[:3])
    assert invoke(["mode", "find", "brush-off", "--search", "nowhere"]) == ""

    measured = json.loads(invoke(["mode", "detect", "brush-off", "--pattern", ".", "--json"]))
    assert (measured["true_positive_rate"]["value"], measured["true_negative_rate"]["value"]) == (1, None)
    add(sqlite_project, [{"generation": "Later."}], "later")
    assert "61 of the 61 records" in invoke(["mode", "detect", "brush-off"])
    for flags in (["--text", "a", "--learned"], ["--text", "a", "--limit", "1"]):
        with pytest.raises(InputError, match="--judge"):
            invoke(["mode", "detect", "brush-off", *flags])
    with pytest.raises(InputError, match="No judge is set up"):
        invoke(["mode", "detect", "brush-off", "--judge"])
    with mock_endpoint(lambda body: verdicts({"reason": "No.", "verdict": "absent"})) as model:
        judged = ["mode", "detect", "brush-off", "--judge", "--url", model.url, "--model", "m", "--limit", "3"]
        assert (invoke([*judged, "--dry-run"]), model.seen) == ("", [])
        assert json.loads(invoke([*judged, "--yes", "--json"]))["not_assessed"] == 58

    invoke(["mode", "add", "Other habit"])
    invoke(["mode", "merge", "Other habit", "brush-off", "--ask-again"])
    with pytest.raises(NotFoundError, match="Brush-off"):
        invoke(["mode", "detect", "Other habit", "--off"])
