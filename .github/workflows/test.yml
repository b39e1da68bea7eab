name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  INGRAIN_REQUIRE_TOOLS: 1

jobs:
  # Everything, with every tool installed. A case that would be skipped fails.
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 75
    container:
      image: rust:1.95-bookworm
      # The tests inject faults with strace, and leave processes such as Wine's server to be reaped.
      options: --init --cap-add=SYS_PTRACE --security-opt seccomp=unconfined
    steps:
      - uses: actions/checkout@v4
        with:
          # Cargo installs from a clone of this one, and cannot from a shallow one.
          fetch-depth: 0
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: git config --global --add safe.directory '*'
      - run: rustup component add clippy rustfmt
      - run: .ci/run

  # The cases for these two hosts fail if a tool is missing. Those that need Linux are reported as ignored.
  macos:
    runs-on: macos-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      # The tests' scripts are written for a bash newer than Apple's.
      - run: brew install bash
      - run: rustup toolchain install 1.95 --profile minimal
      - run: cargo +1.95 test --workspace --locked --no-fail-fast

  windows:
    runs-on: windows-latest
    timeout-minutes: 45
    defaults:
      run:
        # Under bash, the first `link` on the PATH would be that of coreutils.
        shell: cmd
    steps:
      # Tests compare the bytes of files in the checkout.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal
      - name: Test in a developer command prompt
        run: |
          set "VSWHERE=%ProgramFiles(x86)%\Microsoft Visual Studio\Installer\vswhere.exe"
          for /f "usebackq delims=" %%i in (`"%VSWHERE%" -latest -property installationPath`) do set "STUDIO=%%i"
          call "%STUDIO%\VC\Auxiliary\Build\vcvars64.bat" || exit /b 1
          rem Git's bash has to come before the one that starts WSL.
          set "PATH=%ProgramFiles%\Git\bin;%PATH%"
          cargo +1.95 test --workspace --locked --no-fail-fast
