PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench screenshots soak

demo: .venv/.installed
	$(BIN)/easytask demo

# Tests start hundreds of processes. Under PYTHONDONTWRITEBYTECODE, each would compile the source again.
test: .venv/.installed-dev
	$(BIN)/python -m compileall -q easytask_tui
	$(BIN)/pytest -n auto --dist worksteal

lint: .venv/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.installed-dev
	$(BIN)/python -m compileall -q easytask_tui
	$(BIN)/python -m benchmarks $(ARGS)

screenshots: .venv/.installed-dev
	$(BIN)/python -m screenshots.regenerate

soak: .venv/.installed-dev
	$(BIN)/python -m benchmarks.soak
	$(BIN)/python -m tests.referee --real --seeds 100

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@ .venv/.installed
