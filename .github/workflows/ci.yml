name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    container: python:3.11-bookworm  # .ci/run installs Debian's Chromium and LaTeX, as root
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0  # some tests read the first release from the history
      - run: git config --global --add safe.directory "$PWD"
      - run: .ci/run
