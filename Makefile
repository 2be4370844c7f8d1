PYTHON ?= python3
BIN := .venv/bin

# Each crawl in the tests would otherwise compile the project again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test coverage test-servers test-oldest lint lock

# `make demo URL=https://example.com/` harvests that site instead of the example.
demo: .venv/requirements.installed
	@sh scripts/system-packages.sh tesseract || echo "Going on without OCR."
	@$(BIN)/python examples/demo.py

test: .venv/requirements-dev.installed
	@sh scripts/system-packages.sh tesseract chromium
	$(BIN)/pytest --numprocesses auto

coverage: .venv/requirements-dev.installed
	@sh scripts/system-packages.sh tesseract chromium
	$(BIN)/coverage erase
	$(BIN)/coverage run -m pytest --numprocesses auto
	$(BIN)/coverage combine --quiet
	$(BIN)/coverage report

# Harvests of the real servers in benchmarks/servers, and of two manuals, on Debian.
test-servers: .venv/requirements-dev.installed
	@sh scripts/system-packages.sh manuals
	@sh scripts/server-packages.sh build/servers \
		mediawiki dokuwiki wordpress mkdocs gitea fossil spirit docusaurus spa
	$(BIN)/pytest --numprocesses auto --dist loadgroup -rfEs tests/servers

# The format and unit tests, with the lowest versions that pyproject.toml allows.
test-oldest: .venv/requirements-dev.installed
	@sh scripts/system-packages.sh tesseract chromium
	sh scripts/test-oldest.sh

lint: .venv/requirements-dev.installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/pyright

# Pin the dependencies that pyproject.toml states.
lock: .venv/requirements-dev.installed
	sh scripts/lock.sh

.venv/%.installed: %.txt pyproject.toml | $(BIN)/pip
	@echo "Installing Python packages into .venv"
	@$(BIN)/pip install --quiet --disable-pip-version-check -r $<
	@touch $@

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info < (3, 11) and sys.exit("sitesheaf needs Python 3.11 or newer. Name one, as in: make PYTHON=python3.12")'
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || sh scripts/system-packages.sh venv
	@echo "Creating the virtual environment .venv"
	@$(PYTHON) -m venv .venv

# In the environment, no shell sees the URL, so `&` and quotes in it are safe.
override DEMO_URL := $(value URL)
export DEMO_URL
