# Every target works as the first command in a fresh clone. Only Python is needed.

PYTHON ?= python3
BIN := .venv/bin
PROJECTS = $(subst _,-,$(notdir $(wildcard solutions/*/projects/*)))
UV ?= $(or $(shell command -v uv 2>/dev/null),$(BIN)/uv)

.PHONY: help lab grade grade-mine site test lint audit workbench install install-dev

help:
	@echo "make lab        open the challenges in JupyterLab"
	@echo "make grade      grade the references, then notebooks/ (MIN_SCORE=n sets a bar)"
	@echo "make grade-mine grade only notebooks/"
	@echo "make site       write the drills as a static site, into site/"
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
	@$(MAKE) --no-print-directory grade-mine

grade-mine: install
	@$(BIN)/drills grade notebooks $(if $(MIN_SCORE),--min-score $(MIN_SCORE))

site: .venv/.installed-site
	@$(BIN)/drills site site $(ARGS)

test: install-dev
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadgroup $(ARGS)

lint: install-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	@# Each project's reference, laid over its starter.
	rm -rf .venv/projects
	for id in $(PROJECTS); do (cd .venv && bin/drills solution $$id --out projects/$$id) || exit; done
	$(BIN)/mypy --config-file= --strict $$(dirname .venv/projects/*/*/__init__.py | grep -v /tests)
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
.venv/.installed-site: EXTRAS := agents,site
.venv/.installed-dev: EXTRAS := agents,site,dev
PACKAGES = --quiet --constraint constraints.txt --editable ".[$(EXTRAS)]"

.venv/.installed .venv/.installed-site .venv/.installed-dev: pyproject.toml constraints.txt
	@echo "Installing into .venv. This is done once."
ifeq ($(UV),$(BIN)/uv)
	@"$(PYTHON)" -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed. Try: make PYTHON=python3.11")'
	@"$(PYTHON)" -m venv .venv
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check uv
else
	@"$(UV)" venv --quiet --allow-existing $(if $(filter file,$(origin PYTHON)),,--python "$(PYTHON)") .venv
endif
	@# uv does not read pip's settings, which may name a mirror.
	@index=$${PIP_INDEX_URL:-$$($(BIN)/python -m pip config get global.index-url 2>/dev/null)}; \
	"$(UV)" pip install --python .venv --compile-bytecode $${index:+--default-index "$$index"} $(PACKAGES)
	@touch .venv/.installed $@
