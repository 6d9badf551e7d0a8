# The README's two commands, as a new user would run them on each system. .ci/run has the other checks.
name: The README's commands

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  solve-and-test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: ubuntu-latest, python: "3.11", command: python3 }
          - { system: ubuntu-latest, python: "3.14", command: python3 }
          - { system: macos-latest, python: "3.14", command: python3 } # Apple silicon
          - { system: macos-26-intel, python: "3.13", command: python3 } # numba has no wheels for a later Python there
          - { system: windows-latest, python: "3.14", command: python }
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    env:
      CI: "" # when it is set, a test that lacks a tool fails; on a user's machine it is skipped
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: ${{ matrix.command }} run.py solve three-players
      - run: ${{ matrix.command }} run.py test
