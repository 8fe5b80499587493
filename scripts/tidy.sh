#!/usr/bin/env bash
# usage: tidy.sh FILE
# Runs clang-tidy, unless the file has passed with the same content, headers, flags and checks.
set -euo pipefail
file=$1
database=build/sanitize
cache=${XDG_CACHE_HOME:-$HOME/.cache}/posewire/tidy

command=$(jq -r --arg file "$PWD/$file" 'first(.[] | select(.file == $file)).command' \
  "$database/compile_commands.json")
if [[ -z $command ]]; then
  echo "$file: no target builds this file, so it cannot be linted" >&2
  exit 1
fi

# The compile command, less its output, lists the project headers that the file includes.
compiler_and_flags=${command%% -o *}
mapfile -t inputs < <(sh -c "$compiler_and_flags -w -MM \"\$0\"" "$PWD/$file" |
  sed -e '1s/^[^:]*://' -e 's/\\$//' | xargs -n 1)
key=$({
  clang-tidy-19 --version | grep version
  echo "$file ${compiler_and_flags//$PWD/}"
  cat .clang-tidy "$file" "${inputs[@]}"
} | sha256sum | cut -d ' ' -f 1)
[[ ! -e $cache/$key ]] || exit 0

if ! report=$(clang-tidy-19 -p "$database" --quiet "$file" 2>&1); then
  echo "$report" >&2
  exit 1
fi
mkdir -p "$cache"
touch "$cache/$key"
