# The `test-all` preset on each desktop compiler. .ci/run has the other checks.
name: platforms

on:
  push:
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        # libsodium cannot be built from source with MSVC's tools.
        include:
          - name: MSVC
            os: windows-2022
            options: -A x64 -DKEEPSAKE_WITH_SODIUM=OFF
          - name: clang-cl
            os: windows-2022
            options: -A x64 -T ClangCL -DKEEPSAKE_WITH_SODIUM=OFF
          - name: macOS
            os: macos-15
            options: -G Ninja
          - name: Linux
            os: ubuntu-24.04
            options: -G Ninja
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - name: Configure
        run: cmake --preset test-all -DKEEPSAKE_DEPENDENCIES=fetch ${{ matrix.options }}
      - name: Build
        run: cmake --build --preset test-all --parallel 3
      - name: Test
        run: ctest --preset test-all --parallel 3

  # The suites compare with std::to_chars and use std::pmr, which these systems lack, so only the library is built.
  older-apple:
    name: ${{ matrix.name }}
    runs-on: macos-15
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        include:
          - name: macOS 11
            options: -DCMAKE_OSX_DEPLOYMENT_TARGET=11.0
          - name: iOS 14
            options: -DCMAKE_SYSTEM_NAME=iOS -DCMAKE_OSX_ARCHITECTURES=arm64 -DCMAKE_OSX_DEPLOYMENT_TARGET=14.0
    steps:
      - uses: actions/checkout@v4
      - name: Configure
        run: >-
          cmake -S . -B build/apple -G Ninja -DKEEPSAKE_DEPENDENCIES=fetch
          -DKEEPSAKE_WITH_ZSTD=ON -DKEEPSAKE_WITH_SODIUM=ON ${{ matrix.options }}
      - name: Build
        run: cmake --build build/apple --target all keepsake_compiled
