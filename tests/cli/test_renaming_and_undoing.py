import json

from support.projects import write_jsonl

ROWS = [{"id": str(n), "prompt": f"Question {n}?", "output": f"Answer {n}."} for n in range(3)]


def test_slips_are_put_right_by_command(cli, tmp_path):
    file = write_jsonl(tmp_path / "run.jsonl", ROWS)
    cli("import", file, "--set", "model_version=nwe")
    keys = [json.loads(line)["key"] for line in cli("export").stdout.splitlines()]
    assert "under the version nwe" in cli("import", file, "--set", "model_version=new", "--dry-run").stderr
    said = cli("import", "-", "--dataset", "run.jsonl", "--set", "model_version=new", input=file.read_text()).stderr
    assert said.index("under the version nwe") < said.index("Imported 3 records") < said.index("`undo-import 2`")
    listed = [line.split()[:5] for line in cli("imports").stdout.splitlines()[1:]]
    assert listed == [["1", "run.jsonl", "run.jsonl", "nwe", "3"], ["2", "run.jsonl", "stdin", "new", "3"]]

    refused = cli("undo-import", 2, input="n\n", check=False)
    assert (refused.returncode, "Version that goes with it: new." in refused.stderr) == (1, True)
    cli("undo-import", 2, "--yes")
    cli("rename-version", "nwe", "new")
    cli("rename-dataset", "run.jsonl", "week 1")
    assert "(3 already there)" in cli("import", file, "--set", "model_version=new", "--dataset", "week 1").stderr

    assert "3 replaced" in cli("import", file, "--set", "model_version=new", "--set", "task=chat", "--replace").stderr
    exported = [json.loads(line) for line in cli("export").stdout.splitlines()]
    assert [(row["key"], row["dataset"], row["model_version"], row["task"]) for row in exported] == [
        (key, "week 1", "new", "chat") for key in keys
    ]


def test_a_dry_run_reads_the_whole_file_and_stores_nothing(cli, tmp_path):
    rows = [{"prompt": "Name a city.", "output": ["Lima", "Quito"]}, {"output": "Lima", "temperature": "warm"}]
    write_jsonl(file := tmp_path / "samples.jsonl", rows)
    assert "line 2: temperature" in cli("import", file, "--dry-run", check=False).stderr
    said = cli("import", file, "--dry-run", "--skip-bad-rows").stderr
    assert "Read 1 record from samples.jsonl." in said and "--samples" in said
    assert cli("export").stdout == ""


def test_many_versions_are_listed_briefly(cli, tmp_path):
    rows = [{**row, "model_version": f"night-{n}"} for n in range(40) for row in ROWS]
    cli("import", write_jsonl(tmp_path / "nights.jsonl", rows))
    assert "night-4 and 35 more" in cli("imports").stdout
    shown = cli("stats").stdout
    assert all(f"night-{n}" in shown for n in range(40)) and len(shown.splitlines()) < 80
