# For a tag, builds every package and attaches them to a draft release. It uploads to no registry.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheel:
    strategy:
      matrix:
        include:
          - { kind: glibc, arch: x86_64, target: x86_64-unknown-linux-gnu, host: ubuntu-latest }
          - { kind: glibc, arch: aarch64, target: aarch64-unknown-linux-gnu, host: ubuntu-latest }
          - { kind: musl, arch: x86_64, target: x86_64-unknown-linux-musl, host: ubuntu-latest }
          - { kind: musl, arch: aarch64, target: aarch64-unknown-linux-musl, host: ubuntu-latest }
          - { kind: windows, arch: x86_64, target: x86_64-pc-windows-gnu, host: ubuntu-latest }
          - { kind: macos, arch: x86_64, target: x86_64-apple-darwin, host: macos-latest }
          - { kind: macos, arch: aarch64, target: aarch64-apple-darwin, host: macos-latest }
    runs-on: ${{ matrix.host }}
    timeout-minutes: 45
    env:
      RUSTUP_TOOLCHAIN: "1.95"
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install maturin ziglang -c .ci/requirements.txt
      - run: rustup toolchain install 1.95 --profile minimal --target ${{ matrix.target }}
      - if: matrix.kind == 'windows'
        run: sudo apt-get update && sudo apt-get install -y gcc-mingw-w64-x86-64
      - run: packaging/wheel/build ${{ matrix.kind }} dist ${{ matrix.arch }}
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.target }}
          path: dist

  packages:
    needs: wheel
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: python3 packaging/release.py dist
      - name: The tag must be the version
        if: github.ref_type == 'tag'
        run: test -e "dist/ingrain-${GITHUB_REF_NAME#v}.tgz"
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: dist

  # Each platform starts its program from its wheel and from the npm package, and builds a Lua program.
  try:
    needs: packages
    strategy:
      matrix:
        host: [ubuntu-latest, ubuntu-24.04-arm, windows-latest, macos-latest, macos-15-intel]
    runs-on: ${{ matrix.host }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: packages
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: |
          pip install --no-index --find-links . ingrain
          ingrain --version
          npm install --prefix . ./ingrain-*.tgz
          echo 'io.write "hello"' > main.lua
          npx --no ingrain lua main.lua --exclude node_modules -o app
          [ "$(./app)" = hello ]

  draft:
    if: github.ref_type == 'tag'
    needs: try
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: packages
      - run: gh release create "$GITHUB_REF_NAME" --draft --repo "$GITHUB_REPOSITORY" ./*
        env:
          GH_TOKEN: ${{ github.token }}
