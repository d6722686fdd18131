PYTHON ?= python3
export VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo solve test test-verl lint docs browser

# Collect, train by SFT and then from reward, and evaluate each model.
demo: $(VENV)/.demo browser
	PYTHON=$(BIN)/python examples/demo.sh

# The scripted solvers on the paper's 56 tasks. Needs no torch.
solve: browser
	rm -rf runs/solver
	$(BIN)/awg eval miniwob --policy solver --episodes 5 --out runs/solver

test: lint docs browser
	scripts/system.sh ocr
	scripts/system.sh apps
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

# verl needs an older transformers, so it has an environment of its own.
test-verl: $(VENV)/.dev $(VENV)-verl/.installed browser
	AWG_SERVER_PYTHON=$(BIN)/python $(VENV)-verl/bin/pytest --noconftest tests/verl

lint: $(VENV)/.dev node_modules/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	node_modules/.bin/eslint --max-warnings 0 .

# The manual as a site, in build/site. A broken link or reference is an error.
docs: $(VENV)/.dev
	$(BIN)/mkdocs build

browser: $(VENV)/.base
	scripts/system.sh browser

node_modules/.installed: package.json
	scripts/system.sh node
	npm install --silent --no-package-lock --no-audit --no-fund --no-update-notifier
	touch $@

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "awg-gym needs Python 3.11 or newer: run make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.base: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

$(VENV)-verl/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)-verl
	$(VENV)-verl/bin/pip install --quiet torch==2.13.0
	$(VENV)-verl/bin/pip install --quiet torch==2.13.0 verl==0.9.1 TransferQueue==0.1.11 \
		pyzmq msgspec fastapi uvicorn cachetools pytest pytest-timeout --editable '.[client]'
	touch $@

# .dev, .train and so on: the package with that extra.
$(VENV)/.%: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[$*]'
	touch $@ $(VENV)/.base
