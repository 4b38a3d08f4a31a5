name: Checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  everything:
    name: Every check, on Linux
    runs-on: ubuntu-latest
    container:
      image: node:20-bookworm
      # The sandbox's tests make namespaces.
      options: --privileged
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: apt-get update -qq && apt-get install -y -qq python3-venv python3-dev procps
      - run: .ci/run

  systems:
    name: Install, score and suggest
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    env:
      BURNISH_MODEL: smollm2-135m
    steps:
      - uses: actions/checkout@v5
      - uses: astral-sh/setup-uv@v7
        with:
          python-version: "3.12"
          activate-environment: true
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - name: Install, with the engine that the extension would take
        run: |
          uv pip install --no-deps --only-binary :all: "llama-cpp-python==0.3.38" \
            --default-index https://abetlen.github.io/llama-cpp-python/whl/cpu
          uv pip install -c constraints-dev.txt ".[serve]" hypothesis pytest pytest-asyncio syrupy
      - name: Use it
        run: |
          burnish doctor --repair
          burnish score core
          burnish complete examples/unfinished.py:9:11
      - name: Test what needs no POSIX
        run: >-
          python -m pytest -q tests/rules tests/outcomes tests/prompt tests/test_platforms.py
          tests/lsp/test_actions.py tests/lsp/test_diagnostics.py tests/lsp/test_notebooks.py
      - name: Build the extension, and test its decisions
        working-directory: vscode-extension
        run: |
          npm ci --no-audit --no-fund
          npm run build
          node --test dist/test/platform.test.js dist/test/glob.test.js dist/test/wording.test.js
