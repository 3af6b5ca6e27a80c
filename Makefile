PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: demo run test lint bench faults

demo: $(READY)
	$(BIN)/longwatch demo

run: $(READY)
	$(BIN)/longwatch run

test: $(READY)
	$(BIN)/pytest -n auto

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(READY)
	$(BIN)/python -m tools.bench $(ARGS)

faults: $(READY)
	$(BIN)/python -m tools.faults $(ARGS)

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
