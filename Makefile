# Every target sets up what it needs. Pass VENV=DIR to keep the environment elsewhere.
PYTHON ?= python$(shell cat .python-version)
VENV ?= .venv
ENV := $(abspath $(VENV))
BIN := $(ENV)/bin
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --constraint constraints.txt
PYTEST := PATH="$(BIN):$$PATH" MOLGRAPH_TEST_WEED=$(ENV)/tools/bin/weed $(ISOLATE) $(BIN)/pytest

# uv compiles no bytecode, so Python must keep that of the modules which are used.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo install test test-core test-ocr lint format

demo: install
	$(BIN)/molgraph demo

install: $(ENV)/.installed

test:
	@$(MAKE) --no-print-directory --jobs --keep-going lint test-ocr test-core

# One process more than two cores can run, as some tests mostly wait for servers.
test-core: $(ENV)/.dev $(ENV)/.tools
	OMP_NUM_THREADS=1 $(PYTEST) --numprocesses 3 $(ARGS)

test-ocr: $(ENV)/.ocr $(ENV)/.tools
	PYTHONPATH=$(ENV)/ocr $(PYTEST) --quiet -p no:cacheprovider tests/ocr

lint: $(ENV)/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports --no-logo
	$(BIN)/mypy

format: $(ENV)/.dev
	$(BIN)/ruff format
	$(BIN)/ruff check --fix

# pip chooses the build of torch, as its settings may name one for CPUs. uv, which is much quicker, installs the rest.
$(ENV)/.seed: constraints.txt
	$(PYTHON) -m venv $(ENV)
	$(BIN)/pip install --quiet --no-deps --no-compile --constraint constraints.txt uv torch
	touch $@

$(ENV)/.installed: pyproject.toml $(ENV)/.seed
	$(INSTALL) --editable .
	touch $@

$(ENV)/.dev: pyproject.toml $(ENV)/.seed
	$(INSTALL) --editable ".[dev,train]"
	touch $@

# PaddleOCR needs an older NumPy and OpenCV, so it has a folder that only its own tests see. RapidOCR has the models.
$(ENV)/.ocr: $(ENV)/.dev
	$(INSTALL) --target $(ENV)/ocr paddleocr
	$(INSTALL) --target $(ENV)/ocr --no-deps rapidocr
	touch $@

$(ENV)/.tools: tests/install-tools.sh
	bash $< $(ENV)/tools
	touch $@
