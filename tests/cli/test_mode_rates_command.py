import json

from support.commands import invoke
from support.modes import with_habit
from support.projects import write_jsonl


def test_an_audit_from_a_file_corrects_stats_and_compare(sqlite_project, monkeypatch, tmp_path):
    monkeypatch.setenv("LLM_TRIAGE_DB", str(sqlite_project.database.path))
    replies = [
        ({"id": f"{version}-{n}", "prompt": f"Question {n}", "generation": text, "model_version": version}, n < having)
        for version, having in (("v1", 30), ("v2", 5))
        for n in range(50)
        for text in ["Ask the desk." if n < having else "Press OK."]
    ]
    _, truth = with_habit(sqlite_project, replies)
    invoke(["mode", "detect", "habit", "--text", "desk"])
    assert len(invoke(["export", "--detected", "habit"]).splitlines()) == 35
    assert "30 of 50" in invoke(["stats"]) and "Provisional: by its detector" in invoke(["compare", "v1", "v2"])

    keys = [json.loads(line)["key"] for line in invoke(["sample", "25", "--ask", "habit"]).splitlines()]
    write_jsonl(tmp_path / "marks.jsonl", [{"key": key, "present": truth[key]} for key in keys])
    invoke(["mode", "mark", "habit", str(tmp_path / "marks.jsonl"), "--reviewer", "reviewer-a"])
    first, _ = json.loads(invoke(["stats", "--json"]))["versions"]
    rate = first["modes"]["Habit"]
    assert (rate["rate"]["value"], rate["source"], rate["provisional"]) == (0.6, "corrected", False)
    assert first["audit_note"] is None
    change = json.loads(invoke(["compare", "v1", "v2", "--json"]))["modes"]["Habit"]
    assert (change["source"], change["detected"], round(change["difference"]["value"], 6)) == ("corrected", True, -0.5)
