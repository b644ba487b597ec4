# Every target first makes the environment, if it is missing or older than pyproject.toml.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed

.PHONY: derivations audit check-code demo test lint check-wheel bench sweep check-table check-curves check-crossings check-chains check-divergences docs

demo: $(INSTALLED)
	$(BIN)/python -m derivations.dinegentropy
	$(BIN)/python -m derivations.concentration

derivations: $(INSTALLED)
	$(BIN)/python -m derivations

test: $(INSTALLED)
	$(BIN)/python -m pytest -n 2 --dist worksteal

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

check-wheel: $(INSTALLED)
	.ci/check-wheel $(BIN)/python

bench: $(INSTALLED)
	$(BIN)/python benchmarks/closed_forms.py
	$(BIN)/python benchmarks/coverage.py
	$(BIN)/python benchmarks/calculus.py
	$(BIN)/python benchmarks/constructions.py
	$(BIN)/python benchmarks/arrays.py
	$(BIN)/python benchmarks/draws.py
	$(BIN)/python benchmarks/mixtures.py
	$(BIN)/python benchmarks/digits.py
	$(BIN)/python benchmarks/sweeps.py
	$(BIN)/python benchmarks/import_time.py
	$(BIN)/python benchmarks/verify.py
	$(BIN)/python benchmarks/samples.py
	$(BIN)/python benchmarks/tables.py
	$(BIN)/python benchmarks/markers.py

audit: $(INSTALLED)
	$(BIN)/python checks/audit.py

check-code: $(INSTALLED)
	$(BIN)/python checks/generated_code.py

sweep: $(INSTALLED)
	$(BIN)/python checks/sweep.py

check-table: $(INSTALLED)
	$(BIN)/python checks/table.py

check-curves: $(INSTALLED)
	$(BIN)/python checks/curves.py

check-crossings: $(INSTALLED)
	$(BIN)/python checks/crossings.py

check-chains: $(INSTALLED)
	$(BIN)/python checks/chains.py

check-divergences: $(INSTALLED)
	$(BIN)/python checks/divergences.py

docs: $(INSTALLED)
	$(BIN)/python docs/write_families.py
	$(BIN)/sphinx-build --quiet --fail-on-warning --fresh-env docs build/manual

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("rocsym needs Python 3.11 or newer: try make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV) || { rm -f $@; exit 1; }

$(INSTALLED): pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[dev]"
	touch $@
