"""What a program can observe of the installed release, through its public names."""

import inspect
import json
import os
import sys
from importlib import import_module
from pathlib import Path

import httpx
import pandas as pd

import llm_triage
import support
from llm_triage.classifier.rules.instructions.instruction import InstructionKind
from support.browser import Server
from support.mock_endpoint import Raw, contradicts, faithful, mock_endpoint
from support.processes import COMMAND, run
from support.projects import output, write_jsonl

APP = Path(support.__file__).parents[2] / "dashboard/app.py"
ALSO_PUBLIC = ("classifier:classify", "classifier:categorize_failure", "classifier.rule:GaveUpError")
RULE_FAMILIES = ("actions", "formatting", "given", "grounding", "reasoning", "refusal")
# Members of public classes that the manual leaves out, so that a later release may change them.
INTERNAL = {
    "Assessment": {"abstained", "matches_reference", "overruling", "refusal", "unfinished"},
    "Record": {
        *("finish_word", "identity", "images", "later_turns", "prompt_at"),
        *("prompt_position", "reply_turn", "size", "thinking"),
    },
}
FILTERS = {
    "dataset": "sums",
    "model_version": "v1",
    "version": ["v1", "v2"],
    "task": "maths",
    "temperature": 0.7,
    "prompt_type": "easy",
    "category": "no_error",
    "subtype": "arithmetic_error",
    "mode": "Sum",
    "detected": "Sum",
    "outcome": "fail",
    "pre_label": "no_error",
    "refusal": "none",
    "status": "unreviewed",
    "reviewed": False,
    "reviewed_by": "reviewer-a",
    "reviewed_since": "2025-01-31",
    "reviewed_until": "2025-01-31",
    "trained_on": False,
    "grader_differs": True,
    "where": {"score": [1]},
    "search": "Question 1?",
}
WRONG_SUM = {"id": "1", "prompt": "What is 17 + 26?", "generation": "17 + 26 = 33."}
_KINDS = {"v1": "no_error", "v2": "reasoning_breakdown"}  # v2 fails every prompt that v1 passes.
PLUG_IN = """
from llm_triage import Assessment, Finding, Subtype
from llm_triage.classifier.rule import GaveUpError

def rule(record):
    yield Finding(Subtype.WRONG_FORMAT, "Its own reason.", (0, 2), confidence=0.95)
    raise GaveUpError("its own note")

class Labeller:
    version = "1"

    def assess(self, records, so_far):
        for label in so_far:
            own = Finding(Subtype.WRONG_FACT, "Its labeller's reason.", confidence=0.9)
            yield Assessment(findings=[own], checked=["answer"], clears=label.findings, notes=["Its labeller's note."])
"""
SHOW_APP = f"""
from streamlit.testing.v1 import AppTest

print(AppTest.from_file({str(APP)!r}, default_timeout=300).run().title[0].value)
"""


def public_objects():
    found = {f"llm_triage.{name}": getattr(llm_triage, name) for name in llm_triage.__all__}
    for module, name in (each.split(":") for each in ALSO_PUBLIC):
        found[f"llm_triage.{module}.{name}"] = getattr(import_module(f"llm_triage.{module}"), name)
    return found


def parameters(function):
    return [
        {
            "name": each.name,
            "kind": each.kind.name,
            **({} if each.default is each.empty else {"default": repr(each.default)}),
        }
        for each in inspect.signature(function).parameters.values()
        if each.name not in INTERNAL.get(function.__name__, ())
    ]


def signatures(_):
    found = {name: parameters(each) for name, each in public_objects().items() if inspect.isfunction(each)}
    for kind in (
        llm_triage.Record,
        llm_triage.PreLabel,
        llm_triage.Finding,
        llm_triage.Assessment,
        llm_triage.TriageProject,
    ):
        found[kind.__name__] = parameters(kind)
        for name, method in inspect.getmembers(kind, inspect.isroutine):
            if _is_public(kind, name) or name == "__getitem__":
                found[f"{kind.__name__}.{name}"] = parameters(method)
    return found


def classes(_):
    """The built-in classes that each one extends."""
    return {
        name: {base.__name__: True for base in each.__mro__ if base.__module__ == "builtins"}
        for name, each in public_objects().items()
        if inspect.isclass(each)
    }


def attributes(folder):
    label = llm_triage.classify(WRONG_SUM)
    with llm_triage.open_project(folder / "triage.db") as project:
        added = project.add(pd.DataFrame([WRONG_SUM]))
    return {
        type(each).__name__: {name: _kind(getattr(each, name)) for name in dir(each) if _is_public(type(each), name)}
        for each in (llm_triage.Record(**WRONG_SUM), label, label.findings[0], llm_triage.Assessment(), project, added)
    }


def members(_):
    return {
        kind.__name__: {each.name: each.value for each in kind} for kind in (llm_triage.Category, llm_triage.Subtype)
    }


def classify_keys(folder):
    write_jsonl(folder / "one.jsonl", [WRONG_SUM])
    return {
        "classify": _shape(llm_triage.classify(WRONG_SUM).to_dict()),
        "categorize_failure": _shape(llm_triage.categorize_failure(WRONG_SUM)),
        "classify_frame": _shape(llm_triage.classify_frame(pd.DataFrame([WRONG_SUM])).to_dict("records")[0]),
        "command": _shape(json.loads(_run(folder, "classify one.jsonl").stdout)),
        "open_project": _project_results(folder),
    }


def _project_results(folder):
    """The keys of `to_dict()` are the commands', which each release's surface.txt lists."""
    rows = [output(kind, number, version) for version, kind in _KINDS.items() for number in range(3)]
    fixed = {"task": "maths", "temperature": 0.7, "prompt_type": "easy", "score": 1}
    with llm_triage.open_project(folder / "llm-triage.db") as project:
        project.add(pd.DataFrame(rows), dataset="sums", fixed=fixed)
        write_jsonl(folder / "reviews.jsonl", [{"id": "v2-0", "category": "other", "subtype": "Sum"}])
        _run(folder, "import-reviews reviews.jsonl --reviewer reviewer-a")
        _run(folder, "mode detect Sum --text 5")
        results = {"stats": project.stats(), "compare v1 v2 --score score": project.compare("v1", "v2", score="score")}
        return {
            "records": dict.fromkeys(project.records().columns, True),
            "attribute": dict.fromkeys(project.attribute().columns, True),
            "filters": {name: len(project.records(**{name: value})) for name, value in FILTERS.items()},
            "gives the JSON of": {
                command: result.to_dict() == json.loads(_run(folder, f"{command} --json").stdout)
                for command, result in results.items()
            },
        }


def rule_names(_):
    families = {name: import_module(f"llm_triage.classifier.rules.{name}") for name in RULE_FAMILIES}
    rules = [rule for family in families.values() for rule in family.RULES]
    rules += [*families["reasoning"].ANSWER_RULES, *families["actions"].EXPECTED_RULES]
    return dict.fromkeys(sorted([*(rule.__name__ for rule in rules), *map(str, InstructionKind)]), True)


def plug_in(folder):
    """What becomes of the entry points in the groups `llm_triage.rules` and `llm_triage.labellers`."""
    (folder / "house.py").write_text(PLUG_IN)
    (package := folder / "house-1.dist-info").mkdir()
    (package / "METADATA").write_text("Metadata-Version: 2.1\nName: house\nVersion: 1\n")
    (package / "entry_points.txt").write_text(
        "[llm_triage.rules]\nhouse_style = house:rule\n[llm_triage.labellers]\nhouse = house:Labeller\n"
    )
    write_jsonl(folder / "one.jsonl", [{"generation": "Hello there."}])
    path = os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))
    _run(folder, "import one.jsonl", PYTHONPATH=path)
    label = json.loads(_run(folder, "classify one.jsonl", PYTHONPATH=path).stdout)
    imported = json.loads(_run(folder, "export", PYTHONPATH=path).stdout)
    _run(folder, "labellers --on house", PYTHONPATH=path)
    relabelled = json.loads(_run(folder, "export", PYTHONPATH=path).stdout)
    return {
        "classify": label["findings"][0],
        "category": label["category"],
        "labeller names it": label["labeller"].endswith("+house_style"),
        "GaveUpError becomes a note": any("its own note" in note for note in label["notes"]),
        "import": imported["category"],
        "labeller": {"subtype": relabelled["subtype"], "note": "Its labeller's note." in relabelled["pre_label_notes"]},
    }


def exit_statuses(folder):
    _import_two_versions(folder)
    (folder / "bad.jsonl").write_text('{"generation": "Yes."}\n{"generation": "No.", "temperature": "warm"}\n')
    commands = (
        "--help",
        "stats --no-such-flag",
        "no-such-command",
        "stats --db missing.db",
        "stats --version missing",
        "import missing.jsonl",
        "import bad.jsonl",
        "classify bad.jsonl",
        "classify bad.jsonl --skip-bad-rows",
        "compare v1 v2",
        "compare v1 v2 --fail-on-regression",
        "compare v2 v1 --fail-on-regression",
        "delete-dataset outputs.jsonl",
        "judge --url URL --model judge --task rag",
        "judge --url URL --model judge --task rag --dry-run",
        "judge --url URL --model judge --task rag --yes",
        "probe --url URL --version v2 --limit 2 --yes",
        "stats --lang ja",
        "import outputs.jsonl --encoding missing",
        "compare v1 v2 --score missing",
        "set-score missing --pass-from 1",
        "pairwise v1 v2 --url URL --model judge",
        "labellers --on missing",
        "mode add Sum",
        "mode add Sum --category no_error",
        "mode merge Sum missing",
        "mode delete Sum",
        "rename-version v2 v3",
        "rename-dataset outputs.jsonl sums",
        "undo-import 1",
        "undo-import 1 --yes",
    )

    def fails_one_call(body):
        failing = "Shed 1 " in str(body) or "Question 1?" in str(body)
        return Raw(400, "No.") if failing else contradicts(body)

    with mock_endpoint(fails_one_call) as server:
        return {each: _run(folder, each.replace("URL", server.url), check=False).returncode for each in commands}


def environment_variables(folder):
    _import_two_versions(folder, LLM_TRIAGE_DB="named.db")
    found = {"LLM_TRIAGE_DB": [each.name for each in folder.glob("*.db")]}
    variables = {f"LLM_TRIAGE_{use}_KEY": f"key-of-{use.lower()}" for use in ("JUDGE", "PROBE", "BASE")}
    with mock_endpoint(contradicts) as server:
        for variable, command in zip(
            variables,
            (
                "judge --url URL --model judge --task rag",
                "probe --url URL --version v2",
                "probe --base-model-url URL --base-model base --version v2",
            ),
            strict=True,
        ):
            _run(folder, f"{command} --limit 1 --yes".replace("URL", server.url), LLM_TRIAGE_DB="named.db", **variables)
            found[variable] = server.seen[-1].authorization
    title = _start(folder, [sys.executable, "-c", SHOW_APP], LLM_TRIAGE_DEMO="1").stdout.strip()
    found["LLM_TRIAGE_DEMO"] = {"page": title, "makes a database": (folder / "llm-triage.db").exists()}
    _run(folder, "import outputs.jsonl")
    found["LLM_TRIAGE_LANG"] = {
        code: _run(folder, "datasets", LLM_TRIAGE_LANG=code).stdout.isascii() for code in ("en", "ja")
    }
    return {**found, "makes llm-triage.db by default": (folder / "llm-triage.db").exists()}


def dashboard_script(folder):
    """`streamlit run dashboard/app.py`."""
    command = (sys.executable, "-m", "streamlit", "run", str(APP), "--server.port")
    with Server(folder / "triage.db", command=command, cwd=folder) as server, httpx.Client(trust_env=False) as client:
        client.timeout = 120
        statuses = {path: client.get(server.url + path).status_code for path in ("/", "/review", "/_stcore/health")}
        statuses["another Host"] = client.get(server.url, headers={"Host": "other.invalid"}).status_code
    return {**statuses, "first page": _start(folder, [sys.executable, "-c", SHOW_APP]).stdout.strip()}


# Each takes an empty folder, and returns JSON in which a later release may add keys and change nothing.
OBSERVERS = {
    each.__name__: each
    for each in (
        signatures,
        classes,
        attributes,
        members,
        classify_keys,
        rule_names,
        plug_in,
        exit_statuses,
        environment_variables,
        dashboard_script,
    )
}


def record(path, scratch):
    observed = {}
    for name, observe in OBSERVERS.items():
        (scratch / name).mkdir()
        observed[name] = observe(scratch / name)
    with path.open("x", encoding="utf-8") as file:
        file.write(json.dumps(observed, indent=1) + "\n")


def _is_public(kind, name):
    return not name.startswith("_") and name not in INTERNAL.get(kind.__name__, ())


def _kind(value):
    if callable(value):
        return "method"
    return next(
        (kind.__name__ for kind in (str, bool, int, float, tuple, list, dict) if isinstance(value, kind)), "None"
    )


def _shape(value):
    if isinstance(value, dict):
        return {key: _shape(each) for key, each in value.items()}
    return [_shape(value[0])] if isinstance(value, list) and value and isinstance(value[0], dict) else _kind(value)


def _import_two_versions(folder, **variables):
    rows = [output(kind, number, version, temperature=0.7) for version, kind in _KINDS.items() for number in range(20)]
    write_jsonl(folder / "outputs.jsonl", [*rows, faithful(1, task="rag"), faithful(2, task="rag")])
    _run(folder, "import outputs.jsonl", **variables)


def _run(folder, command, check=True, **variables):
    return _start(folder, [COMMAND, *command.split()], check, **variables)


def _start(folder, command, check=True, **variables):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("LLM_TRIAGE_")}
    done = run(command, cwd=folder, env=inherited | variables)
    assert "Traceback" not in done.stderr and not (check and done.returncode), done.stderr
    return done
