# Everyday commands. Each creates .venv from the lock file first, if need be.
PYTHON ?= python3
CORES ?= all
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: quick reproduce test lint format lock

quick: $(INSTALLED)  ## every target at a small size, into results/quick/
	$(BIN)/snakemake --cores $(CORES) --configfile config/quick.yaml

reproduce: $(INSTALLED)  ## the full benchmark, into results/full/
	$(BIN)/snakemake --cores $(CORES)

test: lint  ## the checks, then the tests
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

format: $(INSTALLED)
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .
	$(BIN)/snakefmt Snakefile workflow

lock:  ## pin what pyproject.toml's dev extra resolves to today
	$(PYTHON) -m venv --clear .venv
	$(BIN)/pip install "$$(grep '^torch==' requirements.lock)" --editable ".[dev]"
	$(BIN)/pip freeze --exclude-editable \
	    | sed -E -e 's/\+cpu$$//' -e "s/^xgboost(-cpu)?==(.*)/xgboost-cpu==\2; sys_platform != 'darwin'/" \
	    > requirements.lock

$(INSTALLED): requirements.lock pyproject.toml
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "whybox needs Python 3.11 or later")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.lock
	$(BIN)/pip install --quiet --no-build-isolation --editable ".[dev]"
	touch $@
