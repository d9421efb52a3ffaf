# Each target sets up what it needs in .venv, with the Python that .python-version names.
VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
BIN := .venv/bin
# The tests start many processes, and each would compile TensorFlow from its source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint bench clean

# The `key: value` lines that go to a pipe are in the run's results.json too.
demo: .venv/.product
	@$(BIN)/python run_experiment.py configs/quickstart.conf >/dev/null
	@$(BIN)/mltagger tag runs/quickstart configs/quickstart.txt --output_format=color

test: lint
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile

lint: .venv/.development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

# docs/performance.md lists what ARGS takes.
bench: .venv/.development
	$(BIN)/python -m benchmarks $(ARGS)

clean:
	rm -rf .venv .uv build dist *.egg-info .mypy_cache .pytest_cache .ruff_cache

INSTALL := $(BIN)/python -m pip install -qq --disable-pip-version-check --editable .
UV := $(or $(shell command -v uv),.uv/bin/uv)
IS_WANTED := import sys; sys.exit(not sys.version.startswith("$(VERSION)."))

# Where that Python is missing, uv fetches it. Where uv is missing, the usual Python fetches uv.
.venv/.python-$(VERSION):
	@($(PYTHON) -c '$(IS_WANTED)' && $(PYTHON) -m venv --clear .venv) >/dev/null 2>&1 \
	|| (([ -x $(UV) ] || (python3 -m venv .uv && .uv/bin/pip install uv)) \
	    && $(UV) venv --clear --seed --python $(VERSION) .venv) >/dev/null 2>&1 \
	|| { echo "mltagger needs Python $(VERSION), and uv could not fetch it: install it from python.org/downloads, then run make again." >&2; exit 1; }
	@touch $@

.venv/.product: pyproject.toml .venv/.python-$(VERSION)
	@echo "Installing mltagger into .venv, which takes a minute or two."
	@$(INSTALL)
	@touch $@

.venv/.development: pyproject.toml .venv/.python-$(VERSION)
	$(INSTALL) --group dev --no-compile
	@touch $@ .venv/.product
