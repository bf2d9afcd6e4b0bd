PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
PIP := $(BIN)/pip install --quiet --constraint requirements.txt --editable
# pip compiles no editable install, and Python may be set not to.
COMPILE := $(BIN)/python -m compileall -q cpcore plugins
CORE := $(VENV)/.core
EVERYTHING := $(VENV)/.everything
DEMO := out/demo
PORT ?= 8080
DATA ?= ../shared/data
CORPORA ?= $(DATA)/newsgroups
export CPCORE_SERVERS ?= $(CURDIR)/build/servers
SPECIFICATIONS := $(foreach release,8.19.1 9.5.0,$(CPCORE_SERVERS)/elastic-$(release).json)
SERVER_TESTS := $(wildcard $(addprefix tests/production/test_,index_*.py client.py doctor.py operations.py job_*.py server_*.py))
OLDEST := build/oldest-airflow

.PHONY: demo workbench airflow test test-slow test-servers test-opensearch-2 test-client-9 test-oldest-airflow lint servers encoders accuracy benchmark reference requirements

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

test-servers: $(EVERYTHING)
	$(BIN)/pytest $(SERVER_TESTS)

# OpenSearch 2 needs Java's security manager, which Java 24 removed.
test-opensearch-2: $(EVERYTHING)
	test -d $(CPCORE_SERVERS)-2 || micromamba create --yes --quiet --prefix $(CPCORE_SERVERS)-2 \
		--channel conda-forge opensearch=2.19 openjdk=21
	mkdir -p $(CPCORE_SERVERS)-2/libexec/opensearch/plugins
	CPCORE_SERVERS=$(CPCORE_SERVERS)-2 $(BIN)/pytest -k "not elasticsearch" $(SERVER_TESTS)

test-client-9: $(EVERYTHING)
	$(BIN)/pip install --quiet --upgrade --no-deps --target build/client-9 "elasticsearch>=9,<10" "elastic-transport>=9,<10"
	PYTHONPATH=build/client-9 $(BIN)/pytest -k elasticsearch $(SERVER_TESTS)

# As a team would: Airflow first, with the providers of its day, and then cpcore without changing them.
test-oldest-airflow:
	$(PYTHON) -m venv $(OLDEST)
	$(OLDEST)/bin/pip install --quiet apache-airflow==3.1.8 apache-airflow-providers-standard==1.12.0 \
		apache-airflow-providers-common-compat==1.14.0 "sqlalchemy<2.1" psycopg2-binary asyncpg
	$(OLDEST)/bin/pip freeze --exclude cpcore > $(OLDEST)/installed.txt
	$(OLDEST)/bin/pip install --quiet --constraint $(OLDEST)/installed.txt --editable ".[airflow,opensearch]" \
		hypothesis playwright pytest
	$(OLDEST)/bin/pytest -m "" -k "not reproduce" tests/production/test_dags.py tests/production/test_scheduler.py \
		tests/production/test_audited_job.py

lint: $(EVERYTHING)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

servers: $(CPCORE_SERVERS)/libexec/opensearch/plugins $(SPECIFICATIONS)

# Apart from the rest, since PyTorch can be gigabytes.
encoders: $(EVERYTHING)
	$(PIP) ".[sentence-transformers]"

accuracy: $(EVERYTHING)
	$(BIN)/python -m benchmarks.accuracy $(DATA) $(OPTIONS)

benchmark: $(EVERYTHING)
	$(BIN)/python -m benchmarks.compare $(CORPORA) $(OPTIONS)

reference: $(CORE)
	$(BIN)/python -m examples.reference > docs/reference.md

# Pin the newest versions that pyproject.toml allows. Intel Macs have only an older onnxruntime.
requirements:
	$(PYTHON) -m venv --clear build/pins
	build/pins/bin/pip install --quiet ".[dev,sentence-transformers]"
	build/pins/bin/pip freeze --exclude cpcore | sed -e 's/+cpu$$//' \
		-e '/^onnxruntime=/s/$$/;sys_platform!="darwin" or platform_machine!="x86_64"/' > requirements.txt

$(CORE): requirements.txt pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(PIP) .
	$(COMPILE)
	touch $@

$(EVERYTHING): requirements.txt pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(PIP) ".[dev]"
	$(COMPILE)
	touch $@ $(CORE)

# OpenSearch does not start without this folder, and its package lacks it.
$(CPCORE_SERVERS)/libexec/opensearch/plugins:
	micromamba create --yes --quiet --prefix $(CPCORE_SERVERS) --channel conda-forge \
		opensearch=3.5 seaweedfs docker-compose
	mkdir -p $@

# Elastic publishes its API's specification inside this package.
$(CPCORE_SERVERS)/elastic-%.json:
	mkdir -p build
	tar -xzOf build/$$(npm pack --silent --pack-destination build @elastic/request-converter@$*) \
		package/dist/schema.json > build/$(@F)
	mv build/$(@F) $@
