#!/usr/bin/env bash
# usage: exports.sh LIBRARY HEADER [INCLUDE_FOLDER]
# Checks that a C library has its SONAME, and exports what its header declares and nothing else.
set -euo pipefail
header=$2
name=$(basename "$1")

cc -std=c99 -Wall -Wextra -Wpedantic -Werror -fsyntax-only -I"${3:-.}" "$header"
readelf --dynamic "$1" | grep -F "soname: [${name%%.*}.so.0]"
diff <(sed -nE 's/^PW_API .* (pw_[a-z_]+)\(.*/\1/p' "$header" | sort) \
  <(nm --dynamic --defined-only --just-symbols "$1" | sort)
