# Each target builds .venv first if it has to. PYTHON must be 3.11 or later.
PYTHON ?= python3
CORES ?= all
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint envs/constraints.txt --editable
# Without bytecode, each of the tests' hundreds of jobs would compile the library again.
# Each core has a worker already, so more threads would only wait for each other.
PYTEST := PYTHONDONTWRITEBYTECODE= OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 \
	$(BIN)/python -m pytest --numprocesses auto --dist worksteal

.PHONY: run test test-slow lint schema

run: .venv/runs
	$(BIN)/snakemake --cores $(CORES)

test: .venv/tests
	$(PYTEST) -m "not slow"

test-slow: .venv/tests
	$(PYTEST) -m slow

lint: .venv/tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile rules
	$(BIN)/snakemake --lint

schema: .venv/runs
	$(BIN)/python -m termkernel.workflow.config_schema > schemas/config.schema.json

# The pip that comes with Python 3.11 takes minutes to choose among the wheels.
$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv --upgrade-deps .venv

.venv/runs: pyproject.toml envs/constraints.txt | $(BIN)/python
	$(INSTALL) .
	@touch $@

.venv/tests: pyproject.toml envs/constraints.txt | $(BIN)/python
	$(INSTALL) ".[dev,embed,parquet,slurm]"
	@touch $@ .venv/runs
