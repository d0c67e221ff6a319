PYTHON_VERSION := $(shell cat .python-version)
# The first candidate that is that version: on the PATH, or installed by pyenv or uv.
PYTHON ?= $(shell for python in python$(PYTHON_VERSION) python3 python \
	"$$(pyenv prefix $(PYTHON_VERSION) 2>/dev/null)/bin/python" "$$(uv python find $(PYTHON_VERSION) 2>/dev/null)"; do \
	"$$python" --version 2>/dev/null | grep -qF "Python $(PYTHON_VERSION)." && echo "$$python" && break; done)
VENV := .venv
BIN := $(VENV)/bin
INSTALL = $(BIN)/python -m pip install --quiet --constraint constraints.txt
LINTED_DBT = MTA_DATABASE=target/lint/mta.duckdb DBT_TARGET_PATH=target/lint DBT_LOG_PATH=target/lint $(BIN)/dbt --quiet
# One BLAS thread per worker, since the workers already fill the cores.
PYTEST = OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 \
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile --ignore tests/integration/spark
PACKAGE_TESTS := tests/docs/test_examples.py $(addprefix tests/integration/test_,installation.py dbt_package.py dbt_project.py)
STUDY_ON := {mta_cookie_study: {settings: {timezone: UTC}, inputs: {clicks: null, events: null}}}

.PHONY: demo test test-package test-slow lint lint-python lint-sql test-spark generate bench clean

demo: $(VENV)/.product
	$(BIN)/mta-duck demo

test: lint $(VENV)/.other-releases
	MTA_OLD_DUCKDB=$(CURDIR)/$(VENV)/old-duckdb $(PYTEST) -m "not slow" $(addprefix --ignore ,$(PACKAGE_TESTS))

test-package: $(VENV)/.tools $(VENV)/.other-releases
	MTA_NEWEST_DBT=$(CURDIR)/$(VENV)/newest-dbt $(PYTEST) $(PACKAGE_TESTS)

test-slow: $(VENV)/.tools
	$(PYTEST) -m slow

lint: lint-python lint-sql

lint-python: $(VENV)/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# SQLFluff reads the SQL that dbt compiles for the demo and the study, so it checks what the macros write too.
lint-sql: $(VENV)/.tools
	rm -rf target/lint && mkdir -p target/lint
	$(LINTED_DBT) run
	$(LINTED_DBT) compile --select studies --vars '$(STUDY_ON)'
	$(BIN)/sqlfluff lint --processes 0 --disable-progress-bar --disregard-sqlfluffignores target/lint/compiled sql

test-spark: $(VENV)/.spark
	$(BIN)/pytest tests/integration/spark

generate: $(VENV)/.product
	$(BIN)/python -c "from mta_duck.config.reference import write_generated_files; write_generated_files()"

bench: $(VENV)/.tools
	$(BIN)/python -m benchmarks

clean:
	rm -rf $(VENV) target logs mta_output mta.duckdb benchmarks/data

$(VENV)/.python-$(PYTHON_VERSION):
	$(if $(PYTHON),,$(error mta-duck needs Python $(PYTHON_VERSION): install it from python.org or with `uv python install $(PYTHON_VERSION)`))
	"$(PYTHON)" -m venv --clear $(VENV)
	touch $@

$(VENV)/.product: $(VENV)/.python-$(PYTHON_VERSION) pyproject.toml constraints.txt
	$(INSTALL) --editable .
	touch $@

$(VENV)/.tools: $(VENV)/.product
	$(INSTALL) --editable ".[dev,catboost]"
	touch $@

# The tests also read the output with a 1.x driver, and run the dbt package on the newest dbt 1.12.
$(VENV)/.other-releases: $(VENV)/.product
	$(BIN)/python -m pip install --quiet --no-deps --upgrade --target $(VENV)/old-duckdb "duckdb==1.4.2"
	$(BIN)/python -m pip install --quiet --no-deps --upgrade --target $(VENV)/newest-dbt "dbt-core==1.12.*"
	touch $@

$(VENV)/.spark: $(VENV)/.tools
	$(INSTALL) --editable ".[spark]"
	touch $@
