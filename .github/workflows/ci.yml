name: CI

# For work on agent-drills itself. A learner's pushes are for grade.yml.
on:
  push:
    paths-ignore: ["notebooks/**"]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    if: ${{ !github.event.repository.fork }}
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.15"]
    env:
      UV_PYTHON: ${{ matrix.python }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with: {node-version: 24}
      - uses: astral-sh/setup-uv@v7
      - run: .ci/run

  # The README's install without make, and the tests of the engine and of a learner's commands.
  other-systems:
    if: ${{ !github.event.repository.fork }}
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with: {python-version: "3.13"}
      - run: python -m pip install -c constraints.txt -e ".[agents,site,dev]"
      - run: drills grade --reference
      - run: drills grade notebooks
      - run: python -m pytest --numprocesses auto tests/grading tests/practice tests/workspace
