#!/usr/bin/env bash
# The npm package: the SDK in WebAssembly, tested from its tarball in Node.js and in Chromium.
# The arena, which is built on it, is tested here too.
set -euo pipefail
# shellcheck source=scripts/packages.sh
source scripts/packages.sh
# shellcheck source=scripts/web_package.sh
source scripts/web_package.sh

# The tests import the package by its name, from a project that has installed the tarball. They
# find the other packages in the checkout, above it.
check_package() {
  local project=$work/project
  POSEWIRE_TARBALL=$(realpath "$out"/*.tgz)
  export POSEWIRE_TARBALL
  echo "  the tarball has $(stat -c %s "$POSEWIRE_TARBALL") bytes"
  rm -rf "$project"
  mkdir -p "$project"
  echo '{"type": "module"}' >"$project/package.json"
  npm install --prefix "$project" --prefer-offline --ignore-scripts --no-audit --no-fund --silent \
    "$POSEWIRE_TARBALL"
  node_modules/.bin/esbuild tests/client_sdk/web/*_{test,bench}.ts --outdir="$project" --bundle \
    --platform=node --format=esm --packages=external --tsconfig-raw='{}' --log-level=warning
  local test
  for test in "$project"/*_test.js; do node --test-reporter=spec "$test"; done
  node "$project/frame_bench.js"
}

check_arena() {
  scripts/build_arena.sh
  node_modules/.bin/esbuild tests/examples/arena/*_test.ts --outdir=build/arena/tests --bundle \
    --platform=node --format=esm --packages=external --tsconfig-raw='{}' --log-level=warning
  local test
  for test in build/arena/tests/*_test.js; do node --test-reporter=spec "$test"; done
}

require_packages "${browser_packages[@]}" openssl
require_node_modules
require_emscripten
build_module replay_capture
pack
cmake --build build/release --parallel "$POSEWIRE_JOBS" \
  --target native_frames portable_capture replay_capture
python3 -B tests/ports/check_web.py "$work/bin"
check_package
check_arena
