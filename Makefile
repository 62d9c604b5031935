PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
# The tests of one file may share a server or a host, and then build on one another.
PYTEST := $(BIN)/pytest --quiet --dist loadfile
# Tests start trueup thousands of times, and each start would compile it anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-system testbed lint format

demo: $(READY)
	$(BIN)/trueup demo

test: $(READY)
	$(PYTEST) --numprocesses auto --ignore tests/system

# Needs root and the packages that .ci/run installs.
test-system: testbed
	$(PYTEST) --numprocesses 3 --durations 10 tests/system

testbed: $(READY)
	tools/hosts setup peers & hosts=$$!; $(BIN)/python -m tools.catalogs setup && wait $$hosts

lint: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(READY)
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
