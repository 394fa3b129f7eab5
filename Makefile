PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --editable

.PHONY: demo test lint docs bench

demo: $(VENV)/.base
	$(BIN)/estrella puzzle "14 13 15 7 / 11 12 9 5 / 6 _ 2 1 / 4 8 10 3" \
		--goal "_ 1 2 3 / 4 5 6 7 / 8 9 10 11 / 12 13 14 15"

test: $(VENV)/.dev
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/.dev
	$(BIN)/python docs/build_api.py

bench: $(VENV)/.bench
	$(BIN)/python -m benchmarks $(ARGS)

# Each stamp records a finished install, so an interrupted one is done again.
$(VENV)/.base: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Estrella needs Python 3.11 or later; name one, as in: make PYTHON=python3.12")'
	@echo "Installing Estrella in $(VENV)..."
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) .
	@touch $@

$(VENV)/.dev $(VENV)/.bench: $(VENV)/.%: $(VENV)/.base
	$(INSTALL) ".[$*]"
	@touch $@
