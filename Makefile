# `make demo` and `make test` set everything up in .venv. They need only Python 3.11 or later.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PINS := deploy/constraints.txt
INSTALL := install --quiet --disable-pip-version-check --constraint $(PINS)

.PHONY: demo test test-training benchmarks lint wheels clean

demo: $(VENV)/.product
	$(BIN)/pitwatch demo $(ARGS)

test: $(VENV)/.tools
	$(BIN)/pytest $(ARGS)

# In an environment of its own, so that the other tests show that the product needs no PyTorch.
test-training: $(VENV)-training/.tools
	$(VENV)-training/bin/pytest tests/training

benchmarks: $(VENV)-training/.tools
	$(VENV)-training/bin/python -m benchmarks $(ARGS)

lint: $(VENV)/.tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Folders to install from with no network. It fails if a dependency has no wheel for either processor.
wheels:
	rm -rf build/pitwatch-*
	PYTHON=$(PYTHON) deploy/wheels.sh x86_64 build/pitwatch-x86_64
	PYTHON=$(PYTHON) deploy/wheels.sh aarch64 build/pitwatch-aarch64

clean:
	rm -rf $(VENV) $(VENV)-training build

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Pitwatch needs Python 3.11 or later; name one, as in: make demo PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.product: pyproject.toml $(PINS) | $(BIN)/pip
	$(BIN)/pip $(INSTALL) --editable .
	touch $@

$(VENV)/.tools: pyproject.toml $(PINS) | $(BIN)/pip
	$(BIN)/pip $(INSTALL) --editable '.[dev]'
	touch $@ $(VENV)/.product

$(VENV)-training/.tools: pyproject.toml $(PINS)
	$(PYTHON) -m venv $(VENV)-training
	$(VENV)-training/bin/pip $(INSTALL) --editable '.[dev,train]'
	touch $@
