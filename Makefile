PYTHON ?= python3
BIN := .venv/bin
OLDEST := .venv-oldest
# More than there are cores, since many tests spend their time waiting for a server or a timer.
WORKERS ?= $(shell expr 2 \* $$(nproc))

.PHONY: demo test test-oldest lint bench docs screenshots soak

demo: .venv/.installed
	$(BIN)/easytask demo

# Tests start hundreds of processes. Under PYTHONDONTWRITEBYTECODE, each would compile the source again.
test: .venv/.installed-dev
	$(BIN)/python -m compileall -q easytask_tui
	$(BIN)/pytest -n $(WORKERS) --dist worksteal

test-oldest: $(OLDEST)/.installed
	$(OLDEST)/bin/python -m compileall -q easytask_tui
	$(OLDEST)/bin/pytest $(or $(ARGS),-n $(WORKERS) --dist worksteal)

lint: .venv/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.installed-dev
	$(BIN)/python -m compileall -q easytask_tui
	$(BIN)/python -m benchmarks $(ARGS)

docs: .venv/.installed
	$(BIN)/python -m reference

screenshots: .venv/.installed-dev
	$(BIN)/python -m screenshots.regenerate

soak: .venv/.installed-dev
	EASYTASK_SEARCH=5 $(BIN)/pytest -n auto --dist worksteal -m seeded
	$(BIN)/python -m benchmarks.soak
	$(BIN)/python -m benchmarks.soak --takeovers 100 --runs 20000 --calm 20
	$(BIN)/python -m tests.referee --seeds 20000 --jobs 2
	$(BIN)/python -m tests.referee --real --seeds 100
	$(BIN)/python -m tests.referee --pair --seeds 100

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@ .venv/.installed

# Each lower bound in pyproject.toml becomes a pin. What those need is left to pip, as it is for a user.
$(OLDEST)/.installed: pyproject.toml constraints.txt
	test -d $(OLDEST) || $(PYTHON) -m venv $(OLDEST)
	sed -nE 's/.*"([a-z0-9-]+)(\[[a-z]+\])?>=([0-9.]+).*/\1==\3/p' pyproject.toml > $(OLDEST)/constraints.txt
	grep '^pytest' constraints.txt >> $(OLDEST)/constraints.txt
	$(OLDEST)/bin/pip install --quiet --constraint $(OLDEST)/constraints.txt --editable '.[dev]'
	touch $@
