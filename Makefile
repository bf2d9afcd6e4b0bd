PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
PIP := $(BIN)/pip install --quiet --constraint requirements.txt --editable
CORE := $(VENV)/.core
EVERYTHING := $(VENV)/.everything
DEMO := out/demo
PORT ?= 8080
DATA ?= ../shared/data
CORPORA ?= $(DATA)/newsgroups
export CPCORE_SERVERS ?= $(CURDIR)/build/servers

.PHONY: demo workbench airflow test test-slow test-opensearch-2 lint servers encoders accuracy benchmark reference requirements

demo: $(CORE)
	$(BIN)/python -m examples.glosses $(DEMO)/glosses.csv
	$(BIN)/cpcore run $(DEMO)/glosses.csv --categories examples/categories.yaml --out $(DEMO)

workbench: $(CORE)
	$(PIP) ".[workbench]"
	test -f out/glosses.csv || $(BIN)/python -m examples.glosses out/glosses.csv --days 90
	$(BIN)/cpcore workbench out/glosses.csv --categories examples/categories.yaml --out out/workbench

airflow: $(EVERYTHING)
	test -f out/airflow/glosses.csv || $(BIN)/python -m examples.glosses out/airflow/glosses.csv --days 8
	$(BIN)/python -m stack out/airflow/home examples/jobs $(PORT)

test: $(EVERYTHING)
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

test-slow: $(EVERYTHING)
	$(BIN)/pytest -m slow

# OpenSearch 2 needs Java's security manager, which Java 24 removed.
test-opensearch-2: $(EVERYTHING)
	test -d $(CPCORE_SERVERS)-2 || micromamba create --yes --quiet --prefix $(CPCORE_SERVERS)-2 \
		--channel conda-forge opensearch=2.19 openjdk=21
	mkdir -p $(CPCORE_SERVERS)-2/libexec/opensearch/plugins
	CPCORE_SERVERS=$(CPCORE_SERVERS)-2 $(BIN)/pytest -k "not elasticsearch" tests/production/test_index_*.py \
		tests/production/test_client.py tests/production/test_operations.py

lint: $(EVERYTHING)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

servers: $(CPCORE_SERVERS)/libexec/opensearch/plugins

# Apart from the rest, since PyTorch can be gigabytes.
encoders: $(EVERYTHING)
	$(PIP) ".[sentence-transformers]"

accuracy: $(EVERYTHING)
	$(BIN)/python -m benchmarks.accuracy $(DATA) $(OPTIONS)

benchmark: $(EVERYTHING)
	$(BIN)/python -m benchmarks.compare $(CORPORA) $(OPTIONS)

reference: $(CORE)
	$(BIN)/python -m examples.reference > docs/reference.md

# Pin the newest versions that pyproject.toml allows.
requirements:
	$(PYTHON) -m venv --clear build/pins
	build/pins/bin/pip install --quiet ".[dev,sentence-transformers]"
	build/pins/bin/pip freeze --exclude cpcore | sed 's/+cpu$$//' > requirements.txt

$(CORE): requirements.txt pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(PIP) .
	touch $@

$(EVERYTHING): requirements.txt pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(PIP) ".[dev]"
	touch $@ $(CORE)

# OpenSearch does not start without this folder, and its package lacks it.
$(CPCORE_SERVERS)/libexec/opensearch/plugins:
	micromamba create --yes --quiet --prefix $(CPCORE_SERVERS) --channel conda-forge \
		opensearch=3.5 seaweedfs docker-compose
	mkdir -p $@
