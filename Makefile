# `make demo` and `make test` set everything up in .venv. They need only Python 3.11 or later.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test test-training lint clean

demo: $(VENV)/.product
	$(BIN)/pitwatch demo $(ARGS)

test: $(VENV)/.tools
	$(BIN)/pytest $(ARGS)

# In an environment of its own, so that the other tests show that the product needs no PyTorch.
test-training:
	test -d $(VENV)-training || $(PYTHON) -m venv $(VENV)-training
	$(VENV)-training/bin/pip install --quiet --disable-pip-version-check --editable '.[dev,train]'
	$(VENV)-training/bin/pytest tests/training

lint: $(VENV)/.tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

clean:
	rm -rf $(VENV) $(VENV)-training

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Pitwatch needs Python 3.11 or later; name one, as in: make demo PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.product: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	touch $@

$(VENV)/.tools: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@ $(VENV)/.product
