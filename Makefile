PYTHON ?= python3
WORKERS ?= auto
BIN := .venv/bin
PACKAGES := analytics classifier cli core dashboard db formats workflows

.PHONY: run demo test lint bench tree

run: .venv/.run
	$(BIN)/llm-triage serve

demo: .venv/.run
	$(BIN)/llm-triage demo

test: .venv/.dev tree
	$(BIN)/pytest -n $(WORKERS) --maxprocesses 4 --dist worksteal $(TESTS)

lint: .venv/.dev tree
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	cd build/tree && ../../$(BIN)/mypy --config-file ../../pyproject.toml -p llm_triage
	cd build/tree && ../../$(BIN)/lint-imports --config ../../pyproject.toml --no-cache

bench: .venv/.dev
	PYTHONPATH=tests $(BIN)/python -m bench $(BENCH)

# Editors, mypy and import-linter read folders, not setuptools' mapping, so give them the installed layout as links.
tree:
	@mkdir -p build/tree/llm_triage
	@for file in api/*.py api/py.typed $(PACKAGES); do ln -sfn "../../../$$file" "build/tree/llm_triage/$${file#api/}"; done

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -r requirements.txt
	@touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e '.[dev]'
	@touch $@ .venv/.run
