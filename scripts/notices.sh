#!/usr/bin/env bash
# usage: notices.sh SOURCES [COMPILER]
# Prints the licences of what is built into the SDK: its dependencies in SOURCES, and the runtime of
# the compiler, if that is one of Debian's GCCs.
set -euo pipefail

section() {
  printf '\n\n==== %s ====\n\n' "$1"
  cat "${@:2}"
}

echo "The Posewire SDK contains the following software, which belongs to others."
for folder in "$1"/*/; do
  mapfile -t licences < <(find "$folder" -maxdepth 1 -name 'LICENSE*')
  # Where the library has its own, Debian's adds only the licences of documents and packaging.
  section "$(basename "$folder")" "${licences[@]:-$folder/debian/copyright}"
done
if (($# > 1)); then
  section "GCC's libstdc++ and libgcc, under the GCC Runtime Library Exception" \
    <(sed -n '/^GCC RUNTIME LIBRARY EXCEPTION/,/^requirements of the license of GCC/p' \
      /usr/share/doc/gcc-12-base/copyright | grep '')
fi
if [[ ${2:-} == *mingw* ]]; then
  section "The MinGW-w64 runtime and winpthreads" /usr/share/doc/mingw-w64-common/copyright
fi
