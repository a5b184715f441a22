PYTHON ?= python3
BIN := .venv/bin
PINS := pyproject.toml requirements.txt constraints.txt

.PHONY: run test lint dev benchmarks

run: .venv/installed
	$(BIN)/edufair $(ARGS)

test: dev
	$(BIN)/pytest -n 2 --dist loadfile $(ARGS)

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: dev
	$(BIN)/python -m benchmarks $(ARGS)

dev: .venv/installed-dev

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "EduFair needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: $(PINS) | $(BIN)/python
	$(BIN)/python -m pip install -c constraints.txt -e .
	touch $@

.venv/installed-dev: $(PINS) | $(BIN)/python
	$(BIN)/python -m pip install -c constraints.txt -e ".[dev,auth,cluster,deep]"
	touch $@ .venv/installed
