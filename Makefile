PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
SOURCE := core server lsp trainer
NPM := PYTHON="$(BIN)/python" npm --prefix vscode-extension
EXTENSION := $(wildcard vscode-extension/*.*js*) \
	$(shell find $(addprefix vscode-extension/,src test scripts media))
NEED_A_MODEL := adapters server suggest training

# The tests start Burnish hundreds of times, and would compile it anew each time.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run check test lint own-score quick-tests python-tests extension-tests
.PHONY: setup docs extension editors dist clean

run: setup  ## Open the examples in VS Code or, without it, try Burnish in the terminal
	@MAKE="$(MAKE)" sh scripts/run.sh

check: setup  ## The linters and the quick tests
	@$(MAKE) --no-print-directory -j2 lint quick-tests

test: export PATH := $(PATH):$(CURDIR)/.tools/nvim/bin:$(CURDIR)/.tools/code-server/bin:$(CURDIR)/.tools/llama-server/bin
test: setup vscode-extension/node_modules/.made editors  ## Every check
	@$(MAKE) --no-print-directory -j2 lint own-score extension-tests python-tests

own-score:
	BURNISH_HOME="$(CURDIR)/.tools/home" $(BIN)/burnish score $(SOURCE) --fail-under 90 >/dev/null

quick-tests:
	$(BIN)/pytest -q -n 2 -m "not model and not editor and not slow" $(NEED_A_MODEL:%=--ignore tests/%)

# Many wait for a process, so three keep two cores busy.
python-tests:
	$(BIN)/pytest -q -n 3 --dist loadfile

# These mostly wait, so they run beside the others.
extension-tests:
	BURNISH_MODEL=smollm2-135m $(NPM) test

lint: setup vscode-extension/node_modules/.linted
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/mypy

vscode-extension/node_modules/.linted: vscode-extension/node_modules/.made $(EXTENSION)
	$(NPM) run lint
	$(NPM) run typecheck
	@touch $@

docs: setup  ## The pages that are written from the code
	$(BIN)/python -m burnish.quality.manual docs
	$(BIN)/python scripts/settings_page.py

setup: .venv/.made  ## A virtual environment with every extra and the tools for development

.venv/bin/pip:
	@sh scripts/need.sh python "$(PYTHON)"
	$(PYTHON) -m venv .venv

.venv/.made: pyproject.toml constraints-dev.txt | .venv/bin/pip
	@$(BIN)/pip show -q llama-cpp-python 2>/dev/null || sh scripts/need.sh compiler
	@echo "Installing. The first time, compiling llama.cpp takes 5 to 15 minutes."
	CMAKE_ARGS="-DLLAVA_BUILD=OFF $(CMAKE_ARGS)" $(BIN)/pip install -q -c constraints-dev.txt -e ".[dev]"
	@$(BIN)/python -m compileall -q $(SOURCE)
	@touch $@

vscode-extension/node_modules/.made: vscode-extension/package-lock.json
	@sh scripts/need.sh node
	$(NPM) ci --no-audit --no-fund
	@touch $@

extension: .venv/bin/pip vscode-extension/node_modules/.made  ## vscode-extension/burnish.vsix
	$(NPM) run package

editors:
	@sh scripts/editors.sh

dist: extension  ## The wheel and the .vsix, in dist/
	mkdir -p dist
	cp vscode-extension/dist/*.whl vscode-extension/burnish.vsix dist/

clean:
	rm -rf .venv .tools dist screenshots vscode-extension/node_modules vscode-extension/dist \
		vscode-extension/burnish.vsix
