PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-slow lint docs bench

demo: .venv/installed
	$(BIN)/cgt solve waldo

test: .venv/installed-dev
	$(BIN)/python -m compileall -q cgt  # or each command that a test starts might do that again
	$(BIN)/pytest -q --numprocesses 2 --dist worksteal -rs -m "not slow"

test-slow: .venv/installed-dev
	$(BIN)/pytest -q --numprocesses 2 --dist worksteal -rs -m slow

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

docs: .venv/installed-docs
	rm -rf build/site
	$(BIN)/sphinx-build --quiet --fail-on-warning --fresh-env --conf-dir site --doctree-dir build/doctrees . build/site

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@

.venv/installed-docs: .venv/installed
	$(BIN)/python -m pip install --quiet --editable ".[docs]"
	touch $@
