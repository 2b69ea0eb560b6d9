# Tests on Linux, macOS and Windows, for each pull request and for release.yml.
name: Test

on:
  pull_request:
  workflow_call:

permissions: {}

# A push to a pull request makes the run for its last commit useless.
concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash

jobs:
  linux:
    runs-on: ubuntu-24.04
    permissions:
      contents: read
    container:
      image: rust:1.95-bookworm
      # The tests mount filesystems, and check that no process is left behind.
      options: --privileged --init
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
          # One test installs from this clone, which must be whole for that.
          fetch-depth: 0
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: 24
          package-manager-cache: false
      - uses: mamba-org/setup-micromamba@d7c9bd84e824b79d2af72a2d4196c7f4300d3476 # v3.0.0
        with:
          init-shell: none
      - name: Install the rest of what .ci/run expects
        run: |
          apt-get update --quiet
          apt-get install --yes --quiet --no-install-recommends python3-venv
          rustup component add clippy rustfmt
          git config --global --add safe.directory "$PWD"
      - run: .ci/run

  macos:
    runs-on: macos-15
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: 24
          package-manager-cache: false
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      # A test that needs Linux, root or strace is listed as ignored, with its reason.
      - run: cargo test --locked --no-fail-fast
      - run: cargo test --locked --no-fail-fast --manifest-path guest/Cargo.toml
      - run: host/packages/build --debug
      - run: DIST=$PWD/dist tests/packages/smoke/run
      - run: DIST=$PWD/dist tests/packages/bundle/run

  windows:
    runs-on: windows-2025
    permissions:
      contents: read
    steps:
      - name: Keep the scripts' line endings
        run: git config --global core.autocrlf false
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: 24
          package-manager-cache: false
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: host/packages/build --debug
      - uses: ./.github/actions/test-windows
      - run: DIST=$PWD/dist tests/packages/smoke/run
      - run: DIST=$PWD/dist tests/packages/bundle/run
