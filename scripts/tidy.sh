#!/usr/bin/env bash
# usage: tidy.sh JOBS FILE...
# Runs clang-tidy on the translation units that the files are compiled in. A unit is skipped if it
# has passed with the same content, headers, flags and checks.
set -euo pipefail
export database=build/sanitize
export cache=${XDG_CACHE_HOME:-$HOME/.cache}/posewire/tidy

# Prints the unity source that includes the file, or the file itself if it is compiled alone.
unit_of() {
  if printf '%s\n' "${units[@]}" | grep -xF "$PWD/$1"; then return; fi
  if grep -slF "\"$PWD/$1\"" "${units[@]}" | sed -n 1p | grep .; then return; fi
  echo "$1: no target builds this file, so it cannot be linted" >&2
  return 1
}

check_unit() {
  local unit=$1 compiler_and_flags inputs key report options=()
  # A copied parameter does a test no harm, and looking for one takes a third of its lint time.
  [[ $unit != "$PWD/$database"/tests/* ]] || options=(--checks=-performance-unnecessary-value-param)
  compiler_and_flags=$(jq -r --arg unit "$unit" \
    'first(.[] | select(.file == $unit)).command | sub(" -o .*"; "")' \
    "$database/compile_commands.json")
  mapfile -t inputs < <(sh -c "$compiler_and_flags -w -MM \"\$0\"" "$unit" |
    sed -e '1s/^[^:]*://' -e 's/\\$//' | xargs -n 1)
  # Without the checkout's own path, so that checkouts share the cache.
  key=$({
    clang-tidy-19 --version | grep version
    echo "$unit $compiler_and_flags" "${options[@]}"
    cat .clang-tidy "$unit" "${inputs[@]}"
  } | sed "s|$PWD||g" | sha256sum | cut -d ' ' -f 1)
  [[ ! -e $cache/$key ]] || return 0

  if ! report=$(clang-tidy-19 -p "$database" --quiet "${options[@]}" "$unit" 2>&1); then
    echo "$report" >&2
    return 1
  fi
  mkdir -p "$cache"
  touch "$cache/$key"
}
export -f check_unit

mapfile -t units < <(jq -r '.[].file' "$database/compile_commands.json")
for file in "${@:2}"; do unit_of "$file"; done | sort -u |
  xargs -r -d '\n' -n 1 -P "$1" bash -euo pipefail -c "check_unit \"\$0\""
