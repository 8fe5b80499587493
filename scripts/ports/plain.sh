#!/usr/bin/env bash
# No platform, but the codec's standard C++, which compilers without GNU's vectors build. It must
# pass the codec's tests, and make the same of the releases' fixtures.
set -euo pipefail

cmake --preset release -B build/plain --log-level=WARNING -DPOSEWIRE_PLAIN_VECTORS=ON >/dev/null
cmake --build build/plain --parallel "$POSEWIRE_JOBS" --target codec_test compat_test
ctest --test-dir build/plain --parallel "$POSEWIRE_JOBS" --output-on-failure --no-tests=error \
  -R '^(codec|compat)$'
