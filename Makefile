# Needs only Python 3 or uv. The libraries are installed inside this folder.
PYTHON ?= python3
# The libraries are built for Python 3.11 to 3.14, and for every Mac only up to 3.13. Failing that, uv finds or fetches 3.13.
FITS := import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 13 if sys.platform == "darwin" else 14))
VENV_PYTHON = $(shell $(PYTHON) -c '$(FITS)' 2>/dev/null && echo $(PYTHON) || echo 3.13)
UV := $(or $(shell command -v uv),.tools/bin/uv)
BIN := .venv/bin
# So that the first command starts as quickly as the next.
COMPILE ?= --compile-bytecode

.PHONY: install demo serve test lint mutate bench pins

# EXTRAS may name sentence-transformers, dask, or both with a comma between.
install: .venv/.installed
	$(if $(EXTRAS),$(UV) pip install --python .venv --constraints constraints.txt --editable '.[$(EXTRAS)]')

demo serve: .venv/.installed
	$(BIN)/arena $@

# Compiled first, as the tests start many processes, which may not be allowed to write bytecode.
test: .venv/.installed-dev
	$(BIN)/python -m compileall -q agents arena dashboard features memory models news
	$(BIN)/python -c "from news.embedder import download_model; download_model()"
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadgroup --no-loadscope-reorder -ra

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Fails if fewer than nine mutants in ten are killed.
mutate: .venv/.installed-dev
	$(BIN)/mutmut run
	$(BIN)/mutmut export-cicd-stats
	$(BIN)/python -c "import json; s = json.load(open('mutants/mutmut-cicd-stats.json')); print(s); \
		raise SystemExit(s['killed'] < 0.9 * s['total'])"

bench: .venv/.installed-dev
	$(BIN)/python -m benchmarks $(ONLY)

# Move every dependency to its newest allowed version.
pins: | $(UV)
	$(UV) pip compile --quiet --universal --upgrade --no-header --no-annotate --python-version 3.11 \
		--group dev pyproject.toml --output-file constraints.txt

.venv/.installed: pyproject.toml constraints.txt | $(UV)
	@echo "Installing the arena and its libraries into .venv..."
	@$(BIN)/python -c '$(FITS)' 2>/dev/null || $(UV) venv --quiet --clear --python $(VENV_PYTHON) .venv
	@$(UV) pip install --quiet $(COMPILE) --python .venv --constraints constraints.txt --editable .
	@touch $@

.venv/.installed-dev: .venv/.installed
	$(UV) pip install --quiet $(COMPILE) --python .venv --constraints constraints.txt --group dev
	@touch $@

# Debian and Ubuntu leave both pip and venv out of their Python. Either will do.
.tools/bin/uv:
	@if $(PYTHON) -c 'import pip' 2>/dev/null; then \
		$(PYTHON) -m pip install --quiet --disable-pip-version-check --target .tools uv; \
	elif $(PYTHON) -c 'import ensurepip' 2>/dev/null; then \
		$(PYTHON) -m venv .tools && .tools/bin/pip install --quiet --disable-pip-version-check uv; \
	else \
		echo "$(PYTHON) has no pip or venv. On Debian or Ubuntu, run: sudo apt install python3-venv" >&2; exit 1; \
	fi
