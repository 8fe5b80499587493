#!/usr/bin/env bash
# Windows on x86-64, built with MinGW-w64 and tested under Wine.
set -euo pipefail
port=windows-x64 tools=x86_64-w64-mingw32-
# shellcheck source=scripts/native_port.sh
source scripts/native_port.sh

require_packages g++-mingw-w64-x86-64-posix wine wine64 clang-19 lld-19 llvm-19
build_port --toolchain "$PWD/cmake/toolchains/$port.cmake"
build_example --toolchain "$PWD/cmake/toolchains/$port.cmake"

# The import library for MSVC, and a program that is linked with it in MSVC's way.
llvm-dlltool-19 -m i386:x86-64 -d "$work/generated/internal/posewire.def" -l "$out/lib/posewire.lib"
clang-19 --target=x86_64-pc-windows-msvc -ffreestanding -I"$out/include" -c tests/ports/msvc_user.c \
  -o "$work/msvc_user.obj"
lld-link-19 -entry:start -subsystem:console -nodefaultlib "$work/msvc_user.obj" \
  "$out/lib/posewire.lib" -out:"$work/bin/msvc_user.exe"

library=$out/bin/posewire.dll
llvm-readobj-19 --coff-exports "$library" | awk '$1 == "Name:" {print $2}' | expect_exports
llvm-readobj-19 --coff-imports "$library" | awk '$1 == "Name:" {print $2}' |
  expect_needs '(advapi32|kernel32|msvcrt|mswsock|ws2_32)\.dll'
cp "$library" "$work/bin"

# A Wine of its own, which reports misuse of the heap and offers to install nothing.
export WINEPREFIX=$PWD/build/ports/work/wine WINEDEBUG=-all,warn+heap,err+heap LC_ALL=C.UTF-8
export WINEDLLOVERRIDES='mscoree,mshtml,winedbg.exe,winemenubuilder.exe='
wine=/usr/lib/wine/wine64 wineserver=/usr/lib/wine/wineserver64
mkdir -p "$WINEPREFIX"
trap '"$wineserver" --kill || true' EXIT
# Wine's own services start now, so that they inherit no test's pipes.
"$wineserver" --persistent=600 &>/dev/null
WINEDEBUG=-all "$wine" wineboot --init &>/dev/null

status=0
"$wine" "$work/bin/msvc_user.exe" || status=$?
if ((status != 42)); then
  echo "ports: the program linked with posewire.lib gave $status, not 42" >&2
  exit 1
fi
python3 -B tests/ports/check.py "$work/bin" posewire.dll "$wine"
