PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile --constraint constraints.txt
CATALOGUES := $(wildcard reviews/locale/*/LC_MESSAGES/django.po)

# Tests start hundreds of commands, and each would compile the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test check

# `make run FILE=outputs.csv` serves your own file; ARGS passes options, such as ARGS="--host 0.0.0.0".
run: $(VENV)/installed
	@$(BIN)/evenhand demo $(if $(FILE),"$(FILE)") $(ARGS)

test: $(VENV)/installed-dev $(BIN)/openapi-python-client
	$(BIN)/pytest -n auto --dist loadfile --no-loadscope-reorder $(ARGS)

check: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	EVENHAND_HOME=$(VENV)/home $(BIN)/mypy
	$(BIN)/lint-imports
	EVENHAND_HOME=$(VENV)/home $(BIN)/python manage.py makemigrations --check --dry-run

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml constraints.txt $(CATALOGUES) | $(BIN)/python
	@echo "Installing Evenhand in $(VENV)" >&2
	@$(INSTALL) --editable .
	@touch $@

$(VENV)/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable ".[dev]"
	@touch $(VENV)/installed $@

# In an environment of its own, since it needs an older httpx than the one that is tested.
$(BIN)/openapi-python-client: | $(BIN)/python
	$(BIN)/python -m venv --without-pip $(VENV)/generator
	$(BIN)/python -m pip --python $(VENV)/generator install --quiet --no-compile openapi-python-client==0.29.1
	ln -sf ../generator/bin/openapi-python-client $@
