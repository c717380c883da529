PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test test-full soak lint bench train constraints programs test-programs

demo: programs .venv/demo-installed
	rm -rf demo-mailroom
	$(BIN)/python -m logospot_ops.demo demo-mailroom
	$(BIN)/logospot learn demo-mailroom demo-mailroom/old-mail
	@echo
	$(BIN)/logospot run demo-mailroom
	@echo "\nSee it in Airflow: $(BIN)/logospot ui demo-mailroom"

test: programs .venv/dev-installed
	$(BIN)/pytest -m "not full" --numprocesses auto --maxprocesses 4

# Two files at a time, since many of these start an Airflow that a file's tests share. See tests/conftest.py.
test-full: test-programs .venv/dev-installed .venv/train-installed
	$(BIN)/pytest -m full --numprocesses 2 --dist loadgroup --durations 10

# Fifty random kills, a kill at every write, every fault of every store at every step, and long random sequences.
# The tests try a few of each.
soak: test-programs .venv/dev-installed
	LOGOSPOT_SOAK=1 $(BIN)/pytest --numprocesses 2 tests/cli/test_soak.py tests/airflow/test_store_faults.py \
		tests/mailroom/test_crashes.py tests/stacks/test_cutting.py tests/mailroom/test_any_sequence.py

lint: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The others are the modules of benchmarks/, such as deciding, commands, pages and memory.
BENCHMARKS ?= spotting
bench: test-programs .venv/dev-installed
	set -e; for name in $(BENCHMARKS); do $(BIN)/python -m benchmarks.$$name; done

# Rewrites logospot_ops/spotting/default/weights.npz and weights.json.
train: .venv/train-installed
	$(BIN)/python -m training

constraints:
	$(BIN)/python -m pip freeze --exclude-editable > constraints.txt

programs:
	@scripts/install-programs.sh

test-programs:
	@scripts/install-programs.sh --servers

.venv/%-installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit("Logospot needs Python 3.11 or later: make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(PIP) --editable ".[$*]"
	touch $@
