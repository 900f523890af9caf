"""The layout of the source. `make lint` checks the direction of its imports, and that they form no cycle."""

import ast
import doctest
import tomllib
from collections import defaultdict
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SETUPTOOLS = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["setuptools"]
FOLDERS = set(SETUPTOOLS["package-dir"].values())
SOURCES = {
    path.relative_to(ROOT): ast.parse(path.read_text(encoding="utf-8"))
    for folder in FOLDERS
    for path in (ROOT / folder).rglob("*.py")
}


def test_every_top_level_package_is_mapped_and_no_list_limits_the_subpackages():
    assert {path.parent.name for path in ROOT.glob("*/__init__.py")} - {"bench"} == FOLDERS
    assert "packages" not in SETUPTOOLS


def test_every_package_says_what_it_is_for():
    inits = {path.with_name("__init__.py") for path in SOURCES}
    assert len(inits) > len(FOLDERS)
    assert [path for path in inits if path not in SOURCES or not ast.get_docstring(SOURCES[path])] == []


def test_no_two_public_classes_share_a_name():
    homes = defaultdict(list)
    for path, tree in SOURCES.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                homes[node.name].append(path)
    assert "Record" in homes
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}


@pytest.mark.parametrize("path", sorted(path for path, tree in SOURCES.items() if ">>> " in ast.unparse(tree)), ids=str)
def test_the_examples_in_docstrings_run(path):
    module = import_module(".".join(["llm_triage", *path.with_suffix("").parts]))
    failed, tried = doctest.testmod(module)
    assert not failed and (tried or "+SKIP" in ast.unparse(SOURCES[path]))
