#!/usr/bin/env bash
# usage: play.sh JOBS [OPTION...]
# Builds the npm package and the arena, and runs the arena's server with the options.
# `./dev play` installs the tools, builds the daemon and calls this.
set -euo pipefail
cd "$(dirname "$0")/.."
export POSEWIRE_JOBS=$1 POSEWIRE_DEPENDENCY_SOURCES=$PWD/build/ports/sources
# shellcheck source=scripts/web_package.sh
source scripts/web_package.sh

is_packed() {
  local tarballs=("$out"/*.tgz)
  [[ -f ${tarballs[0]} ]] &&
    [[ -z $(find client_sdk/web "$work/bin/posewire.wasm" -newer "${tarballs[0]}") ]]
}

{
  scripts/fetch_sources.sh "$POSEWIRE_DEPENDENCY_SOURCES"
  # shellcheck disable=SC2119 # It needs no other target.
  build_module
  is_packed || pack
  scripts/build_arena.sh
} >&2
exec node build/arena/server.js --daemon build/release/bin/posewired "${@:2}"
