# Each target does its own set-up. It needs Python 3.11 or later with venv.
PYTHON ?= python3
VENV ?= .venv
PEERS ?= $(VENV)/peers
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test lint fuzz bench

demo: $(VENV)/.demo
	$(BIN)/placescout demo

test: $(VENV)/.dev
	$(BIN)/pytest --numprocesses auto --dist worksteal $(ARGS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

fuzz: $(VENV)/.dev
	$(PIP) --editable ".[fuzz]"
	$(BIN)/python -m fuzz
	$(BIN)/python -m fuzz --growth --seconds 20

# Each runs even if one before it misses a target. The peers get a venv of their own.
bench: $(VENV)/.dev $(PEERS)/.installed
	@status=0; for benchmark in \
	    speed "cost --chart docs/cost.svg" conditions \
	    "classifier --peer $(PEERS)/bin/python" \
	    "api --datasette $(PEERS)/bin/datasette" \
	    osm lists menus search analyzer \
	    "websites --scrapy $(PEERS)/bin/python"; do \
	    echo "$$benchmark"; $(BIN)/python -m benchmarks.$$benchmark || status=1; \
	done; exit $$status

$(PEERS)/.installed: benchmarks/peers.txt
	$(PYTHON) -m venv $(PEERS)
	$(PEERS)/bin/python -m pip install --quiet --requirement benchmarks/peers.txt --editable .
	touch $@

$(VENV)/pyvenv.cfg:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.demo: pyproject.toml constraints.txt | $(VENV)/pyvenv.cfg
	$(PIP) --editable ".[classifier]"
	touch $@

$(VENV)/.dev: pyproject.toml constraints.txt | $(VENV)/pyvenv.cfg
	$(PIP) --no-compile --editable ".[dev]"
	touch $@
