# Everyday commands. Each creates .venv from the lock file first, if need be.
PYTHON ?= python3
CORES ?= all
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: quick reproduce docs test lint format lock check-examples check-slow check-tables check-lowest check-newest

quick: $(INSTALLED)  ## every target at a small size, into results/quick/
	$(BIN)/snakemake --cores $(CORES) --configfile config/quick.yaml

reproduce: $(INSTALLED)  ## the full benchmark, into results/full/
	$(BIN)/snakemake --cores $(CORES)

docs: $(INSTALLED)  ## the manual, into site/; a warning or a broken link fails it
	NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs build

test: lint docs  ## the checks and the manual, then the tests
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile -m "not (examples or slow)"

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

check-examples: $(INSTALLED)  ## the notebooks, and the manual's slow examples
	$(BIN)/pytest -m examples

check-slow: $(INSTALLED)  ## the quick run with its reruns and rebuilding, and the timings' code
	$(BIN)/pytest -m slow

check-tables:  ## compile each published table in a two-column paper; it needs pdflatex
	$(PYTHON) scripts/check_tables.py results/published

check-lowest: BOUNDS := grep -oE '[a-z-]+>=[0-9.]+' pyproject.toml | sed 's/>=/==/'
check-newest: BOUNDS := true
check-lowest check-newest:  ## the library's tests, on the least or the latest versions allowed
	$(PYTHON) -m venv --clear .venv/$@
	$(BOUNDS) > .venv/$@/bounds.txt
	.venv/$@/bin/pip install --quiet --constraint .venv/$@/bounds.txt \
	    --editable ".[plot,skops,lightgbm,deap]" xgboost-cpu hypothesis pooch pytest pyyaml
	NUMBA_CACHE_DIR=.venv/$@/numba .venv/$@/bin/pytest \
	    $(addprefix tests/models/test_,trees.py own_answers.py) \
	    $(addprefix tests/,data problem counterfactuals rules papers/lore papers/spex papers/geometry cli/test_batches.py) \
	    -k 'not download_target'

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
	@# The lock has every dependency. With its own, DiCE would put plain xgboost over xgboost-cpu.
	$(BIN)/pip install --quiet --no-deps --no-compile -r requirements.lock dice-ml==0.12 raiutils==0.4.2
	$(BIN)/pip install --quiet --no-build-isolation --editable ".[dev]"
	@# On every core, where pip would take one. A few packages ship files for another Python.
	$(BIN)/python -m compileall -qq -j0 -x '/tests/' src .venv/lib || true
	touch $@
