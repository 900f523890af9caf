"""The code and core/locales/en.po agree, and the layers under the front ends hold no sentence of their own."""

import ast
import re
from collections import defaultdict
from io import BytesIO
from pathlib import Path
from string import Formatter

import pytest
from babel.messages.pofile import read_po

from llm_triage.core import errors
from llm_triage.core.translations import source
from llm_triage.dashboard.card.texts import TEXT_IDS

ROOT = Path(__file__).parents[2]
UNDER_THE_FRONT_ENDS = ("analytics", "classifier", "core", "db", "formats", "workflows")
SOURCES = {
    path.relative_to(ROOT).as_posix(): ast.parse(path.read_text(encoding="utf-8"))
    for folder in (*UNDER_THE_FRONT_ENDS, "cli", "dashboard")
    for path in sorted((ROOT / folder).rglob("*.py"))
}
ENTRIES = [each for each in read_po(BytesIO(source("en"))) if each.id]
TEMPLATES = defaultdict(dict)
for _entry in ENTRIES:
    _id, _forms = (_entry.id[0], _entry.string) if _entry.pluralizable else (_entry.id, [_entry.string])
    TEMPLATES[_id][_entry.context] = _forms
FLAG_OR_COMMAND = re.compile(r"(?<![\w-])--[a-z]|`llm-triage ")
SENTENCE = re.compile(r"(^|[.:] )[A-Z“{][^\n]*\b[a-z]+ [a-z]+\b[^\n]*[.?]\s*$")
# Their sentences are for a language model, a developer or a generated manual page, or are part of a record's key.
NOT_FOR_USERS = (
    "classifier/judge/instructions.py",
    "classifier/modes/instructions.py",
    "formats/layouts/call_errors.py",
    "db/migrations/",
)
RAISED = {name for name in vars(errors) if name.endswith("Error")} | {"GaveUpError", "UnusableError", "MappingError"}


def calls(tree, *names):
    return [node for node in ast.walk(tree) if isinstance(node, ast.Call) and ast.unparse(node.func) in names]


def placeholders(id):
    forms = [form for forms in TEMPLATES[id].values() for form in forms]
    return {(name, style) for form in forms for _, name, style, _ in Formatter().parse(form) if name}


def texts(tree):
    """String literals, with {} for each value of an f-string. Docstrings are left out."""
    skipped = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    skipped |= {id(part) for node in ast.walk(tree) if isinstance(node, ast.JoinedStr) for part in node.values}
    for node in ast.walk(tree):
        if id(node) in skipped:
            continue
        if isinstance(node, ast.JoinedStr):
            yield "".join(part.value if isinstance(part, ast.Constant) else "{}" for part in node.values)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value


def test_no_entry_is_given_twice_or_left_empty():
    assert len(ENTRIES) == sum(map(len, TEMPLATES.values())) > 0
    assert [id for id, contexts in TEMPLATES.items() if not all(all(forms) for forms in contexts.values())] == []


def test_every_message_is_in_the_catalogue_and_is_given_its_values():
    made = [(name, call) for name, tree in SOURCES.items() for call in calls(tree, "Message", "words")]
    assert made
    faults = []
    for name, call in made:
        given = {each.arg for each in call.keywords}
        for node in ast.walk(call.args[0]) if isinstance(call.args[0], ast.Constant | ast.IfExp) else ():
            if isinstance(node, ast.Constant) and re.fullmatch(r"\w+(\.\w+)+", str(node.value)):
                wanted = {name for name, _ in placeholders(node.value)} if node.value in TEMPLATES else None
                if wanted is None or (None not in given and not wanted <= given):
                    faults.append((name, node.value))
    assert faults == []


def test_every_entry_is_used():
    literals = {text for tree in SOURCES.values() for text in texts(tree)}
    literals |= set(TEXT_IDS)  # The review card's JavaScript names these.
    literals |= {f"count.{text}" for text in literals}
    literals |= {f"count.{style[1:]}" for id in TEMPLATES for _, style in placeholders(id) if style.startswith("#")}
    families = tuple(text[:-2] for text in literals if re.fullmatch(r"[a-z_.]+\.\{\}", text) and text != "count.{}")
    assert [id for id in TEMPLATES if id not in literals and not id.startswith(families)] == []


def test_every_counted_noun_has_an_entry():
    nouns = {style[1:] for id in TEMPLATES for _, style in placeholders(id) if style.startswith("#")}
    counted = (call.args for tree in SOURCES.values() for call in calls(tree, "count") if len(call.args) == 2)
    nouns |= {noun.value for _, noun in counted if isinstance(noun, ast.Constant)}
    assert nouns
    assert [noun for noun in nouns if f"count.{noun}" not in TEMPLATES] == []


def test_a_page_names_no_flag():
    on_a_page = {id: contexts.get("page", contexts.get(None, ())) for id, contexts in TEMPLATES.items()}
    assert [id for id, forms in on_a_page.items() if any(map(FLAG_OR_COMMAND.search, forms))] == []


@pytest.mark.parametrize("folder", [*UNDER_THE_FRONT_ENDS, "cli", "dashboard"])
def test_errors_and_findings_are_messages(folder):
    trees = {name: tree for name, tree in SOURCES.items() if name.startswith(f"{folder}/")}
    assert trees
    plain = [
        f"{name}:{call.lineno}"
        for name, tree in trees.items()
        for call in calls(tree, *RAISED, "Finding")
        if any(isinstance(each, ast.JoinedStr) or isinstance(getattr(each, "value", 0), str) for each in call.args)
    ]
    assert plain == []


@pytest.mark.parametrize("folder", UNDER_THE_FRONT_ENDS)
def test_sentences_are_in_the_catalogue(folder):
    names = [name for name in SOURCES if name.startswith(f"{folder}/") and not name.startswith(NOT_FOR_USERS)]
    assert names
    said = [(name, text) for name in names for text in texts(SOURCES[name])]
    assert [(name, text) for name, text in said if SENTENCE.search(text) or FLAG_OR_COMMAND.search(text)] == []
