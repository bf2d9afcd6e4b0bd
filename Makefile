PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed
DEMO := out/demo
CORPORA ?= ../shared/data/newsgroups

.PHONY: demo test lint benchmark requirements

demo: $(INSTALLED)
	$(BIN)/python -m examples.glosses $(DEMO)/glosses.csv
	$(BIN)/cpcore run $(DEMO)/glosses.csv --categories examples/categories.yaml --out $(DEMO)

test: $(INSTALLED)
	$(BIN)/pytest

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

benchmark: $(INSTALLED)
	$(BIN)/python -m benchmarks.compare $(CORPORA) $(OPTIONS)

# Pin the newest versions that pyproject.toml allows.
requirements:
	$(PYTHON) -m venv --clear build/pins
	build/pins/bin/pip install --quiet ".[dev]"
	build/pins/bin/pip freeze --exclude cpcore > requirements.txt

$(INSTALLED): requirements.txt pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --requirement requirements.txt
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@
