PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.ready

.PHONY: demo run test lint bench faults pictures

demo: $(READY)
	$(BIN)/longwatch demo

run: $(READY)
	$(BIN)/longwatch run

test: $(READY)
	$(BIN)/pytest -n auto $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# An installed bot has its bytecode. Compiling at start would add to its memory and its stalls.
bench: $(READY)
	@$(BIN)/python -m compileall -q bot rules
	@$(BIN)/python -m tools.bench $(ARGS)

faults: $(READY)
	$(BIN)/python -m tools.faults $(ARGS)

pictures: $(READY)-pictures
	$(BIN)/python -m tools.screenshots $(ARGS)

$(READY)-pictures: $(READY)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[pictures]'
	touch $@

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
