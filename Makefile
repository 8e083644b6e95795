# The tests need onnxruntime, so they run on the Python that .python-version names. All else runs on any from 3.14.
ifneq ($(filter test lint lock,$(MAKECMDGOALS)),)
PYTHON := python$(shell cat .python-version)
else
PYTHON ?= $(firstword $(wildcard .venv/bin/python) python3)
endif
VERSION := $(shell $(PYTHON) -c 'import sys; sys.version_info >= (3, 14) and print(*sys.version_info[:2], sep=".")' 2>/dev/null)
ifeq ($(VERSION),)
$(error $(PYTHON) is missing or older than 3.14. Install Python $(shell cat .python-version) with its venv module, \
	for example with `uv python install $(shell cat .python-version)` or from python.org)
endif

BIN := .venv/bin
INSTALLED := .venv/installed-$(VERSION)
PIP := $(BIN)/pip install --quiet --constraint constraints.txt
SOURCE := analysis cli core daemon demo exports migrations models store web workers
TEST_PACKAGES := tesseract-ocr tesseract-ocr-eng tesseract-ocr-deu tesseract-ocr-fra tesseract-ocr-frk \
	tesseract-ocr-script-frak poppler-utils procps strace chromium qpdf systemd docker-compose

.PHONY: install demo test lint lock

install: $(INSTALLED)

demo: install
	$(BIN)/folioline models fetch || scripts/system-packages tesseract-ocr tesseract-ocr-eng
	$(BIN)/folioline demo

test: lint
	scripts/system-packages $(TEST_PACKAGES)
	scripts/unpack-prometheus $(BIN)
	$(BIN)/python tests/lay_out_models.py
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: $(INSTALLED)-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

# Pins what is installed now.
lock:
	$(BIN)/pip freeze --exclude-editable | sed 's/+cpu$$//' > constraints.txt

# An environment that another version of Python made is replaced. TORCH_INDEX names a source of torch without CUDA.
$(INSTALLED): pyproject.toml constraints.txt
	test -d .venv/lib/python$(VERSION) || $(PYTHON) -m venv --clear .venv
	$(if $(TORCH_INDEX),$(PIP) --no-deps --index-url $(TORCH_INDEX) torch)
	$(PIP) --editable .
	$(BIN)/python -m compileall -q $(SOURCE)
	touch $@

# mypy finds the packages under their installed names through this link.
$(INSTALLED)-dev: $(INSTALLED)
	$(PIP) --editable '.[dev]'
	$(PIP) --no-deps ocrd
	mkdir -p .venv/typecheck && ln -sfn ../.. .venv/typecheck/folioline
	touch $@
