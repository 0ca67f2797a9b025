# Each target makes the environment that it needs. Pass options as in: make eval ARGS=--provider=openai
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: eval test lint benchmark

eval: $(VENV)/.has-package
	$(BIN)/pytest $(ARGS)

test: $(VENV)/.has-test
	$(BIN)/pytest tests -n auto --maxprocesses=4 $(ARGS)

lint: $(VENV)/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: $(VENV)/.has-package
	$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit("Python 3.10 or newer is needed; try make PYTHON=python3.12" if sys.version_info < (3, 10) else 0)'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-package: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@$(BIN)/python -m compileall -q smoking_eval && touch $@

$(VENV)/.has-test $(VENV)/.has-lint: $(VENV)/.has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[$*]'
	@$(BIN)/python -m compileall -q smoking_eval && touch $@
