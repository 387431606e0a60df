PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready

.PHONY: demo test lint bench install pin

demo: install
	$(BIN)/course demo

test: lint
	$(BIN)/pytest -q --numprocesses=auto --maxprocesses=4 --dist=loadgroup

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: install
	$(BIN)/python -m benchmarks $(ROWS)

# pip compiles what it installs, but not a checkout, and uncompiled code imports slowly.
install: $(READY)
	@$(BIN)/python -m compileall -q course

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --compile --constraint constraints.txt --editable '.[dev]'
	touch $@

# Pin the newest versions that pyproject.toml allows.
pin:
	$(PYTHON) -m venv --clear build/pins
	build/pins/bin/python -m pip install --quiet '.[dev]'
	build/pins/bin/python -m pip list --format=freeze --exclude pip --exclude setuptools \
		--exclude regression-course > constraints.txt
