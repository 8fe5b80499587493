#!/usr/bin/env bash
# Linux on ARM64, tested under qemu.
set -euo pipefail
port=linux-arm64 tools=aarch64-linux-gnu-
# shellcheck source=scripts/native_port.sh
source scripts/native_port.sh

require_packages g++-aarch64-linux-gnu qemu-user
build_port --toolchain "$PWD/cmake/toolchains/$port.cmake"
build_example --toolchain "$PWD/cmake/toolchains/$port.cmake"
check_linux_port qemu-aarch64 -L /usr/aarch64-linux-gnu
