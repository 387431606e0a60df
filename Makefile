PYTHON ?= python3
# constraints.txt pins what decides a grade or a lint. CI pins everything, in .ci/versions.txt.
PINS ?= constraints.txt
# uv downloads this Python if the machine has none.
COLAB_PYTHON ?= $(shell pyenv prefix 3.13 2>/dev/null || echo 3.13)
BIN := .venv/bin
READY := .venv/ready
COLAB := build/colab
DECIDING := matplotlib|mypy|nbgrader|numpy|pandas|plotly|ruff|scikit-learn|scipy|statsmodels

.PHONY: demo test test-colab lint bench install colab pin

demo: install
	$(BIN)/course demo

test: lint colab
	$(BIN)/pytest -q --numprocesses=auto --maxprocesses=4 --dist=loadgroup --no-loadscope-reorder

# Every lecture and every listed answer, where `make test` takes one unit.
test-colab: install colab
	COLAB_UNITS=all $(BIN)/pytest -q grader_tests/publish/test_colab.py

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: install
	$(BIN)/python -m benchmarks $(ROWS)

# pip compiles what it installs, but not a checkout, and uncompiled code imports slowly.
install: $(READY)
	@$(BIN)/python -m compileall -q course

$(READY): pyproject.toml $(PINS)
	@$(PYTHON) -c 'import sys; (3, 11) <= sys.version_info[:2] <= (3, 14) or sys.exit( \
		"This needs Python 3.11 to 3.14, not %d.%d. Name one: make PYTHON=python3.13" \
		% sys.version_info[:2])'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --compile --prefer-binary --constraint $(PINS) \
		--editable '.[dev]'
	touch $@

# Colab's versions, and a wheel of the library that it lacks. `make -j2 install colab` works.
colab: $(COLAB)/ready

$(COLAB)/ready: grader_tests/publish/colab.txt
	$(PYTHON) -m venv build/uv
	build/uv/bin/python -m pip install --quiet uv
	build/uv/bin/uv venv --quiet --clear --python '$(COLAB_PYTHON)' $(COLAB)
	build/uv/bin/uv pip install --quiet --python $(COLAB) --requirement $<
	build/uv/bin/python -m pip download --quiet --no-deps --dest $(COLAB)/wheels \
		--constraint .ci/versions.txt itables
	touch $@

# Pin the newest versions that pyproject.toml allows.
pin:
	$(PYTHON) -m venv --clear build/pins
	build/pins/bin/python -m pip install --quiet '.[dev]'
	build/pins/bin/python -m pip list --format=freeze --exclude pip --exclude setuptools \
		--exclude regression-course > .ci/versions.txt
	grep -iE '^($(DECIDING))==' .ci/versions.txt > constraints.txt
