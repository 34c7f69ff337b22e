PYTHON ?= python3
BIN := .venv/bin
CHECKER := proofs/build/dpcondorcet-checker

.PHONY: demo test test-lowest lint proofs regression report bench

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@

demo: .venv/installed
	$(BIN)/dpcondorcet draw examples/library.soi --epsilon 1
	$(BIN)/dpcondorcet-audit gate --cases 500
	@if [ -x $(CHECKER) ]; then \
	  $(BIN)/dpcondorcet-audit check-table reports/certificate.json --checker $(CHECKER); \
	else echo 'Skipped the proved checker: `make proofs` builds it and needs Coq (docs/proofs.md).'; fi

# A checker that was built earlier is brought up to date. -rfEs lists skipped tests with reasons.
test: .venv/installed-dev
	@if [ -x $(CHECKER) ] && command -v coqc >/dev/null; then $(MAKE) -s -C proofs checker; fi
	$(BIN)/python -m pytest -q -rfEs -n auto --dist worksteal

# Every dependency at the lowest version that pyproject.toml allows, with tests that use each one.
test-lowest:
	$(PYTHON) -m venv --clear .venv-lowest
	sed -n '/^dependencies/,/^]/s/^ *"\(.*\)>=\(.*\)".*/\1==\2/p' pyproject.toml > .venv-lowest/pins.txt
	.venv-lowest/bin/python -m pip install --quiet --no-compile --requirement .venv-lowest/pins.txt \
	  --editable . jsonschema openpyxl pytest-xdist xlwt
	.venv-lowest/bin/python -m pytest -q -n auto --disable-warnings \
	  tests/reference/test_distribution.py tests/impl/test_commands.py tests/impl/test_table.py \
	  tests/ingest/test_counting.py tests/ingest/test_delimited.py tests/ingest/test_formats.py \
	  tests/ingest/test_workbooks.py tests/certificates/test_certify.py
	.venv-lowest/bin/dpcondorcet-audit gate --seed 1 --cases 300 --jobs 2 --out .venv-lowest/run
	.venv-lowest/bin/dpcondorcet-audit report .venv-lowest/run -o .venv-lowest/report.html

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

proofs:
	$(MAKE) -C proofs

# The report gives the verdict, so it is written whatever the gate finds.
regression: .venv/installed
	rm -f gate-results/run.json
	-$(BIN)/dpcondorcet-audit gate --seed 2 --out gate-results
	$(BIN)/dpcondorcet-audit report gate-results --baseline reports/baseline --check -o gate-results/report.html

report: .venv/installed
	rm -rf build/baseline
	$(BIN)/dpcondorcet-audit gate --seed 1 --out build/baseline
	$(BIN)/dpcondorcet-audit faults --seeds 20 --honest-seeds 3 --out build/baseline
	mkdir -p reports/baseline
	cp build/baseline/run.json build/baseline/faults.json reports/baseline
	$(BIN)/dpcondorcet-audit report reports/baseline -o reports/report.html
	$(BIN)/dpcondorcet-audit certify examples/library.soi --epsilon 1 -o reports/certificate.json

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks
