#!/usr/bin/env bash
# usage: lint.sh JOBS [FILE...]
# Checks the named files, or every file that git does not ignore, and reports all failures.
set -euo pipefail
jobs=$1
shift

files=("$@")
(($# > 0)) || mapfile -t files < <(git ls-files --cached --others --exclude-standard)

matching() {
  for file in "${files[@]}"; do
    if [[ -f $file && $file =~ $1 ]]; then printf '%s\0' "$file"; fi
  done
}

status=0
matching '\.(c|cpp|h)$' | xargs -0r clang-format-19 --dry-run --Werror || status=1
matching '(\.sh|^dev|^\.ci/run)$' | xargs -0r shellcheck --external-sources || status=1
PATH=$PWD/node_modules/.bin:$PATH
matching '\.(css|js|ts)$' | xargs -0r prettier --check --log-level warn || status=1
matching '\.(js|ts)$' | xargs -0r eslint || status=1
if matching '\.ts$' | grep -z . >/dev/null; then tsc || status=1; fi
matching '\.py$' | xargs -0r black --check --diff --quiet || status=1
matching '\.py$' | xargs -0r flake8 --max-line-length 100 || status=1
if matching '\.py$' | grep -z . >/dev/null; then mypy --no-error-summary || status=1; fi
matching '\.(c|cpp)$' | xargs -0r scripts/tidy.sh "$jobs" || status=1
((status != 0)) || echo "lint: clean"
exit "$status"
