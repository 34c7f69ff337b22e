name: CI

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 3 * * *"

permissions:
  contents: read

jobs:
  ci:
    if: github.event_name != 'schedule'
    runs-on: ubuntu-latest
    # The proofs are checked with Debian 12's Coq, which .ci/run installs as root.
    container: python:3.11-bookworm
    steps:
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run
      - if: always()
        uses: actions/upload-artifact@v4
        with: { name: gate-results, path: gate-results }

  platforms:
    if: github.event_name != 'schedule'
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.x"] # the oldest supported version, and the newest release
        exclude:
          - { os: ubuntu-latest, python: "3.11" } # the ci job
    runs-on: ${{ matrix.os }}
    defaults:
      run: { shell: bash }
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: { python-version: "${{ matrix.python }}", check-latest: true }
      - run: python -m pip install ".[dev]"
      - if: runner.os != 'Windows'
        run: python -m pytest -q -n auto
      # The other tests use POSIX signals, file modes and shell syntax.
      - if: runner.os == 'Windows'
        run: python -m pytest -q -n auto tests/reference
      - run: dpcondorcet-audit certify examples/library.soi --epsilon 1 -o certificate.json
      - run: dpcondorcet-audit verify certificate.json --ballots examples/library.soi
      - run: dpcondorcet-audit gate --seed 2 --jobs 2 --out gate-results
      - run: dpcondorcet-audit report gate-results --baseline reports/baseline --check -o report.html

  deep:
    if: github.event_name == 'schedule'
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix: { shard: [1, 2, 3] }
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: { python-version: "3.11" }
      - run: pip install .
      - run: dpcondorcet-audit gate --deep --seed ${{ github.run_id }} --shard ${{ matrix.shard }}/3
      - if: always()
        uses: actions/upload-artifact@v4
        with: { name: "shard-${{ matrix.shard }}", path: gate-results }

  deep-report:
    if: always() && github.event_name == 'schedule'
    needs: deep
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: { python-version: "3.11" }
      - uses: actions/download-artifact@v4
        with: { path: shards }
      - run: pip install .
      - run: dpcondorcet-audit report shards --baseline reports/baseline --check -o report.html
      - if: always()
        uses: actions/upload-artifact@v4
        with: { name: report, path: report.html }
