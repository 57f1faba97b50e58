PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
DEV_INSTALLED := .venv/dev-installed

.PHONY: demo install test lint starter

demo: install
	$(BIN)/copylift improve "Hot rates are happening now >>> Save on your next getaway during this sale!"

install: $(INSTALLED)

test: $(DEV_INSTALLED)
	$(BIN)/pytest

lint: $(DEV_INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# make starter HEADLINES=path/to/upworthy.csv; docs/model-card.md says which file.
starter: install
	$(BIN)/python -m training.starter $(HEADLINES)

# Compiling every file of every dependency up front would double the wait.
$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --no-compile -c constraints.txt -e .
	touch $@

$(DEV_INSTALLED): $(INSTALLED)
	$(BIN)/pip install --no-compile -c constraints.txt -e '.[dev]'
	touch $@
