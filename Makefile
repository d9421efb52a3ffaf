# Each target sets up what it needs in .venv.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench clean

demo: .venv/.product
	$(BIN)/python run_experiment.py configs/quickstart.conf
	$(BIN)/mltagger tag runs/quickstart configs/quickstart.txt --output_format=color

test: lint
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile

lint: .venv/.development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# docs/performance.md lists what ARGS takes.
bench: .venv/.development
	$(BIN)/python -m benchmarks $(ARGS)

clean:
	rm -rf .venv build dist *.egg-info .mypy_cache .pytest_cache .ruff_cache

INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --editable

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml | $(BIN)/pip
	$(INSTALL) .
	touch $@

.venv/.development: pyproject.toml | $(BIN)/pip
	$(INSTALL) '.[pretrained,dev]'
	touch $@ .venv/.product
