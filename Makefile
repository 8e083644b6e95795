PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --constraint constraints.txt
SOURCE := analysis cli core daemon exports migrations models store web workers
TEST_PACKAGES := tesseract-ocr tesseract-ocr-eng tesseract-ocr-deu tesseract-ocr-fra tesseract-ocr-frk \
	tesseract-ocr-script-frak poppler-utils procps strace chromium qpdf systemd docker-compose

.PHONY: install demo test lint lock

install: .venv/installed

demo: install
	$(BIN)/folioline models fetch || scripts/system-packages tesseract-ocr tesseract-ocr-eng
	$(BIN)/folioline demo

test: lint
	scripts/system-packages $(TEST_PACKAGES)
	scripts/unpack-prometheus $(BIN)
	$(BIN)/python tests/lay_out_models.py
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

# Pins what is installed now.
lock:
	$(BIN)/pip freeze --exclude-editable | sed 's/+cpu$$//' > constraints.txt

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(PIP) torch==2.13.0 --editable .
	$(BIN)/python -m compileall -q $(SOURCE)
	touch $@

# mypy finds the packages under their installed names through this link.
.venv/installed-dev: .venv/installed
	$(PIP) --editable '.[dev]'
	$(PIP) --no-deps ocrd
	mkdir -p .venv/typecheck && ln -sfn ../.. .venv/typecheck/folioline
	touch $@
