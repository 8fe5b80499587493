#!/usr/bin/env bash
# usage: exports.sh LIBRARY HEADER
# Checks that the C library has its SONAME, and exports what posewire.h declares and nothing else.
set -euo pipefail
header=$2

cc -std=c99 -Wall -Wextra -Wpedantic -Werror -fsyntax-only "$header"
objdump -p "$1" | grep -E 'SONAME +libposewire\.so\.0$'
diff <(sed -nE 's/^PW_API .* (pw_[a-z_]+)\(.*/\1/p' "$header" | sort) \
  <(nm --dynamic --defined-only --just-symbols "$1" | sort)
