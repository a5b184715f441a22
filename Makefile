PYTHON ?= python3
BIN := .venv/bin
PINS := pyproject.toml setup.py requirements.txt constraints.txt

# On Linux, torch comes with 3 GB of CUDA. CI tests it, and so does `make test DEEP=true`.
DEEP ?= $(CI)
ifeq ($(DEEP),true)
EXTRAS := dev,auth,cluster,deep
DEV := .venv/installed-deep
else
EXTRAS := dev,auth,cluster
DEV := .venv/installed-dev
endif

.PHONY: run test quick lint dev benchmarks

run: .venv/installed
	$(BIN)/edufair $(ARGS)

# Browser tests spend much of their time waiting, so three processes suit two cores.
test: dev
	$(BIN)/pytest -n 3 --dist loadfile $(ARGS)

quick: dev
	$(BIN)/pytest -n 2 --dist loadfile -m "not slow and not browser" $(ARGS)

# mypy needs torch's types.
lint:
	$(MAKE) dev DEEP=true
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks:
	$(MAKE) dev DEEP=true
	$(BIN)/python -m benchmarks $(ARGS)

dev: $(DEV)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "EduFair needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: $(PINS) | $(BIN)/python
	$(BIN)/python -m pip install -c constraints.txt -e .
	touch $@

$(DEV): $(PINS) | $(BIN)/python
	$(BIN)/python -m pip install -c constraints.txt -e ".[$(EXTRAS)]"
	touch $@ .venv/installed
