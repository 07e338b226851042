# Every target works as the first command in a fresh clone. uv is used if it is installed.

PYTHON ?= python3
UV ?= $(shell command -v uv 2>/dev/null)
BIN := .venv/bin

.PHONY: help lab grade test lint audit workbench install install-dev

help:
	@echo "make lab        open the challenges in JupyterLab"
	@echo "make grade      grade the references, then notebooks/ (MIN_SCORE=n sets a bar)"
	@echo "make test       run the project's tests"
	@echo "make lint       run ruff, mypy and the check of imports"
	@echo "make audit      prove the challenges' checks"
	@echo "make workbench  check and rebuild the TypeScript (needs Node.js 20 or newer)"

lab: install
	@$(BIN)/drills lab notebooks $(ARGS)

grade: install
	@echo "== The references =="
	@$(BIN)/drills grade --reference
	@echo
	@echo "== Your notebooks =="
	@$(BIN)/drills grade notebooks $(if $(MIN_SCORE),--min-score $(MIN_SCORE))

test: install-dev
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadgroup $(ARGS)

lint: install-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

audit: install
	$(BIN)/drills audit $(ARGS)

workbench: install-dev workbench/node_modules/.package-lock.json
	cd workbench && npm run --silent types && npm run --silent check && npm run --silent build

workbench/node_modules/.package-lock.json: workbench/package-lock.json
	cd workbench && npm ci --ignore-scripts --no-audit --no-fund

# A learner needs none of the developer's tools.
install: .venv/.installed
install-dev: .venv/.installed-dev
.venv/.installed: EXTRAS := agents
.venv/.installed-dev: EXTRAS := agents,dev
PACKAGES = --quiet --constraint constraints.txt --editable ".[$(EXTRAS)]"

.venv/.installed .venv/.installed-dev: pyproject.toml constraints.txt
	@echo "Installing into .venv. This is done once."
ifneq ($(UV),)
	@"$(UV)" venv --quiet --allow-existing $(if $(filter file,$(origin PYTHON)),,--python "$(PYTHON)") .venv
	@"$(UV)" pip install --python .venv --compile-bytecode $(PACKAGES)
else
	@"$(PYTHON)" -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed. Try: make PYTHON=python3.11")'
	@"$(PYTHON)" -m venv .venv
	@$(BIN)/python -m pip install --disable-pip-version-check $(PACKAGES)
endif
	@touch .venv/.installed $@
