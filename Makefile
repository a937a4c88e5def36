PYTHON ?= python3.11
BIN := .venv/bin
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest -q -n 2 --dist worksteal

.PHONY: demo test test-quick lint models docs

demo: models
	PATH="$(CURDIR)/$(BIN):$$PATH" examples/demo.sh

test: models
	$(PYTEST)

test-quick: .venv/installed
	$(PYTEST) -m "not (models or browser or slow)"

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/installed
	$(BIN)/python scripts/command_reference.py >docs/commands.md

models: .venv/installed
	$(BIN)/claimcourt models fetch

# TORCH_INDEX names a package index with a CPU build of torch. See the README.
.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -c constraints.txt $(if $(TORCH_INDEX),--index-url $(TORCH_INDEX)) torch
	$(BIN)/pip install -c constraints.txt -e '.[dev]'
	touch $@
