PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
# Tests start trueup thousands of times, and each start would compile it anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-system testbed lint format

demo: $(READY)
	$(BIN)/trueup demo

test: $(READY)
	$(BIN)/pytest --quiet --numprocesses auto --ignore tests/system

# Needs root and the packages that .ci/run installs.
test-system: testbed
	$(BIN)/pytest --quiet --numprocesses 3 --dist loadfile --durations 10 tests/system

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
