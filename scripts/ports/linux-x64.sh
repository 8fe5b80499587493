#!/usr/bin/env bash
# Linux on x86-64, with the host's compiler.
# shellcheck disable=SC2119  # It needs no toolchain file and no emulator.
set -euo pipefail
port=linux-x64 tools=
# shellcheck source=scripts/native_port.sh
source scripts/native_port.sh

build_port
build_example
check_linux_port
