# Every target sets up what it needs. Pass VENV=DIR to keep the environment elsewhere.
PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin

.PHONY: demo test lint format install

demo: install
	$(BIN)/molgraph demo

install: $(VENV)/.installed

test: lint $(VENV)/.tools
	PATH="$(BIN):$$PATH" MOLGRAPH_TEST_WEED=$(abspath $(VENV))/tools/bin/weed $(ISOLATE) $(BIN)/pytest $(ARGS)

lint: $(VENV)/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(VENV)/.dev
	$(BIN)/ruff format
	$(BIN)/ruff check --fix

$(VENV)/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

$(VENV)/.dev: $(VENV)/.installed
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

$(VENV)/.tools: tests/install-tools.sh | $(VENV)/.installed
	bash $< $(abspath $(VENV))/tools
	touch $@
