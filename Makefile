# Each target builds .venv first if it has to. PYTHON must be 3.11 or later.
PYTHON ?= python3
CORES ?= all
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint envs/constraints.txt --editable
# Without bytecode, each of the tests' hundreds of jobs would compile the library again.
# Each core has a worker already, so more threads would only wait for each other.
PYTEST := PYTHONDONTWRITEBYTECODE= OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 \
	$(BIN)/python -m pytest --numprocesses auto --dist worksteal

.PHONY: run install test test-slow lint reference measure

run: .venv/runs
	$(BIN)/snakemake --cores $(CORES)

install: .venv/encoders

test: .venv/tests
	$(PYTEST) -m "not slow"

test-slow: .venv/tests
	$(PYTEST) -m slow

# snakefmt looks for shfmt on the PATH.
lint: .venv/tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PATH="$(CURDIR)/$(BIN):$$PATH" snakefmt --check Snakefile rules benchmarks/Snakefile
	$(BIN)/snakemake --lint

reference: .venv/runs
	$(BIN)/python -m termkernel.workflow.config_schema > schemas/config.schema.json
	$(BIN)/python docs/reference.py

measure: .venv/peers
	$(BIN)/snakemake $(TABLES:=.txt) --snakefile benchmarks/Snakefile \
		--directory results-measurements --cores $(CORES) --keep-going

# The pip that comes with Python 3.11 takes minutes to choose among the wheels.
$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv --upgrade-deps .venv

.venv/runs: pyproject.toml envs/constraints.txt | $(BIN)/python
	$(INSTALL) .
	@touch $@

.venv/encoders: pyproject.toml envs/constraints.txt | $(BIN)/python
	$(INSTALL) ".[embed]"
	@touch $@ .venv/runs

.venv/peers: .venv/encoders
	$(BIN)/python -m pip install --quiet fasttext
	@touch $@

.venv/tests: pyproject.toml envs/constraints.txt | $(BIN)/python
	$(INSTALL) ".[dev,embed,parquet,slurm]"
	@touch $@ .venv/runs .venv/encoders
