# A tag such as v0.1.0 drafts a GitHub release with archives, wheels and npm packages.
# Started by hand, it only builds them.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: x86_64-unknown-linux-gnu, os: ubuntu-24.04, manylinux: "2_28" }
          - { target: aarch64-unknown-linux-gnu, os: ubuntu-24.04-arm, manylinux: "2_28" }
          - { target: x86_64-unknown-linux-musl, os: ubuntu-24.04, manylinux: musllinux_1_2 }
          - { target: aarch64-unknown-linux-musl, os: ubuntu-24.04-arm, manylinux: musllinux_1_2 }
          - { target: x86_64-apple-darwin, os: macos-15-intel }
          - { target: aarch64-apple-darwin, os: macos-15 }
          - { target: x86_64-pc-windows-msvc, os: windows-2025, suffix: .exe }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
      BINARY: target/${{ matrix.target }}/release/toolvet${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Gather the dependencies' licences
        run: cargo xtask dist notices --target "$TARGET"
        env:
          # The wheel is built in a container, whose C library is older than this machine's.
          CARGO_TARGET_DIR: ${{ runner.temp }}/xtask
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: ${{ matrix.manylinux || 'auto' }}
          args: --release --out wheels
      - name: Lint a file with the binary
        run: '"$BINARY" check examples/notes.json --fail-on never'
      - name: Compare its version with the tag
        if: github.ref_type == 'tag'
        run: test "$("$BINARY" --version)" = "toolvet ${GITHUB_REF_NAME#v}"
      - name: Make the archive
        run: |
          mkdir "$TARGET" release
          cp "$BINARY" LICENSE LICENSE-THIRD-PARTY "$TARGET"
          tar -czf "release/toolvet-$TARGET.tar.gz" "$TARGET"
          cp wheels/*.whl release
      - uses: actions/upload-artifact@v4
        with:
          name: release-${{ matrix.target }}
          path: release

  npm:
    needs: build
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          pattern: release-*
          merge-multiple: true
          path: binaries
      - run: for archive in binaries/*.tar.gz; do tar -xzf "$archive" -C binaries; done
      - run: cargo xtask dist npm --binaries binaries
      - uses: actions/upload-artifact@v4
        with:
          name: release-npm
          path: target/dist/npm/*.tgz

  draft:
    if: github.ref_type == 'tag'
    needs: npm
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          pattern: release-*
          merge-multiple: true
      - run: sha256sum -- *.tar.gz *.whl *.tgz > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes -- *
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
