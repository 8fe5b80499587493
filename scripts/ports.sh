#!/usr/bin/env bash
# usage: ports.sh JOBS [TARGET...]
# Builds and tests the SDK for each target, or for all, and leaves it in build/ports/TARGET.
#
# A target is a script, scripts/ports/TARGET.sh, that installs what it needs. It runs in the
# checkout's root, with the host's programs in build/release/bin, and with these set:
#   POSEWIRE_JOBS                how many jobs to run at once
#   POSEWIRE_DEPENDENCY_SOURCES  the folder to give to the CMake option of that name
set -euo pipefail
export POSEWIRE_JOBS=$1 POSEWIRE_DEPENDENCY_SOURCES=$PWD/build/ports/sources
shift

mapfile -t known < <(basename -s .sh scripts/ports/*.sh)
targets=("$@")
(($# > 0)) || targets=("${known[@]}")
for target in "${targets[@]}"; do
  if [[ ! -f scripts/ports/$target.sh ]]; then
    echo "ports: there is no target '$target'; there are: ${known[*]}" >&2
    exit 2
  fi
done

# The Unity package is made of the native ports, so they come first.
if [[ " ${targets[*]} " == *" unity "* ]]; then
  mapfile -t targets < <(printf '%s\n' linux-x64 linux-arm64 windows-x64 "${targets[@]}" |
    awk '!seen[$0]++')
fi

scripts/fetch_sources.sh "$POSEWIRE_DEPENDENCY_SOURCES"
for target in "${targets[@]}"; do
  echo "ports: $target" >&2
  "scripts/ports/$target.sh"
done
