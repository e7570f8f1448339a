# Runs .ci/run on each change, and keeps the benchmark results of main on the branch bench-history.
name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - name: Restore the build cache
        uses: actions/cache@v4
        with:
          path: ~/.cache/tenon-build
          key: build-${{ hashFiles('third_party/*.yml') }}-${{ github.sha }}
          restore-keys: build-${{ hashFiles('third_party/*.yml') }}-
      - name: Restore the benchmark history
        run: .ci/history restore
      - run: .ci/run
      - name: Publish the results and their report
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: bench-results
          path: bench-results
          overwrite: true

  # It is apart from the build, so that nothing that is built or tested may write to the repository.
  history:
    needs: check
    if: ${{ !cancelled() && github.event_name != 'pull_request' && github.ref == 'refs/heads/main' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: bench-results
          path: bench-results
      - run: .ci/history save
