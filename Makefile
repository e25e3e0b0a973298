# make run                 the demo, in the browser
# make run FOLDER=~/Photos your own pictures; ARGS="--port 8001" passes options on
# make test                ARGS="tests/web -k undo" passes options on
# make lint
# SEMANTIC=1 adds PyTorch to the environment, for GPUs and for the model tests. It stays there.

PYTHON ?= python3
VENV := .venv
# Where Linux without an NVIDIA GPU gets PyTorch: the usual build brings several GB of CUDA.
TORCH_INDEX ?= https://download.pytorch.org/whl/cpu

BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --disable-pip-version-check -c constraints.txt
EXTRAS := $(if $(filter-out 0,$(SEMANTIC)),$(VENV)/has-semantic)

# The name reaches the shell as a variable, so that no character in it is taken for syntax.
export MORELIKE_MAKE_FOLDER := $(value FOLDER)
unexport FOLDER

.PHONY: run test lint clean
.NOTPARALLEL:

run: $(VENV)/has-base $(EXTRAS)
	@folder="$$MORELIKE_MAKE_FOLDER"; \
	case "$$folder" in "~" | "~/"*) folder="$$HOME$${folder#?}";; esac; \
	exec $(BIN)/morelike serve --open $(ARGS) $${folder:+-- "$$folder"}

test: $(VENV)/has-dev $(EXTRAS)
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder $(ARGS)

lint: $(VENV)/has-dev $(EXTRAS)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

clean:
	rm -rf .venv build dist *.egg-info .mypy_cache .ruff_cache .pytest_cache .hypothesis

$(VENV)/has-python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || { \
	  echo "morelike needs Python 3.11 or newer, and '$(PYTHON)' is older or missing." \
	    "Name another, as in: make run PYTHON=python3.13" >&2; exit 1; }
	$(PYTHON) -m venv $(VENV)
	@touch $@

$(VENV)/has-base: $(VENV)/has-python pyproject.toml constraints.txt
	@echo "Installing morelike into $(VENV). The first time takes a minute or two."
	@$(INSTALL) --quiet --editable .
	@touch $@

$(VENV)/has-dev: $(VENV)/has-base
	@echo "Installing the test tools."
	@$(INSTALL) --quiet --editable '.[dev]'
	@touch $@

# A PyTorch that is installed already, or that pip finds on disk, is taken before any download.
$(VENV)/has-semantic: $(VENV)/has-base
	@echo "Installing PyTorch and transformers."
	@if [ "$$(uname)" = Linux ] && ! command -v nvidia-smi >/dev/null; then \
	  $(INSTALL) --quiet --no-deps --no-index torch 2>/dev/null || \
	  $(INSTALL) --no-deps --index-url $(TORCH_INDEX) torch; \
	fi
	@$(INSTALL) --quiet --editable '.[semantic]'
	@touch $@
