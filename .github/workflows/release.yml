# A tag vX.Y.Z makes a release. A run started by hand builds and tries the same files, and publishes nothing.
name: release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]
  workflow_dispatch:

permissions: {}

concurrency:
  group: release-${{ github.ref }}

defaults:
  run:
    shell: bash

jobs:
  source:
    name: Check the source
    runs-on: ubuntu-24.04
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Compare the tag with Cargo.toml
        if: github.ref_type == 'tag'
        run: |
          version=$(awk -F '"' '/^version = / { print $2; exit }' Cargo.toml)
          if [ "$GITHUB_REF_NAME" != "v$version" ]; then
            echo "::error::The tag is $GITHUB_REF_NAME, but Cargo.toml has version $version."
            exit 1
          fi
      # The action takes a release's binary only if its own files give the same list.
      - name: List the source
        run: bash action/install.sh list-source > "$RUNNER_TEMP/SOURCE"
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: source
          path: ${{ runner.temp }}/SOURCE
          if-no-files-found: error

  build:
    name: Build ${{ matrix.target }}
    needs: source
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        # Each is built on its own kind of machine, so each can be run. action/install.sh has the same targets.
        include:
          - {target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04}
          - {target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm}
          - {target: x86_64-apple-darwin, runner: macos-15-intel}
          - {target: aarch64-apple-darwin, runner: macos-15}
          - {target: x86_64-pc-windows-msvc, runner: windows-2025}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      # No cache is used, so that no other run can put anything into a release.
      - name: Build the wheel
        uses: PyO3/maturin-action@e83996d129638aa358a18fbd1dfb82f0b0fb5d3b # v1.51.0
        with:
          maturin-version: v1.13.1
          rust-toolchain: "1.95"
          target: ${{ matrix.target }}
          # Linux builds run in a container with glibc 2.28.
          manylinux: "2_28"
          args: --release --locked --out dist
      - name: Take the binary from the wheel, and try both
        env:
          TARGET: ${{ matrix.target }}
        run: |
          if [ "$RUNNER_OS" = Windows ]; then
            python -m venv venv
            programs=venv/Scripts
            ending=.exe
          else
            python3 -m venv venv
            programs=venv/bin
            ending=
          fi
          "$programs/python" -m pip install --no-index dist/*.whl
          "$programs/reach" lint --strict --config fixtures/shop/reach.yaml

          cp "$programs/reach$ending" "dist/reach-$TARGET$ending"
          # The binary must need nothing else of the wheel.
          rm -rf venv
          "dist/reach-$TARGET$ending" lint --strict --config fixtures/shop/reach.yaml
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error

  # The only job that may write. It runs none of the repository's code, and nothing that was built.
  publish:
    name: Publish
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write # to make the release
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          path: dist
          merge-multiple: true
      - name: Write the sums
        working-directory: dist
        run: sha256sum SOURCE reach-* acc_reach-*.whl > SHA256SUMS
      - name: Make the release
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --title "reach $GITHUB_REF_NAME" --generate-notes
