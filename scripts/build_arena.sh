#!/usr/bin/env bash
# Bundles examples/arena into build/arena, against the npm package in build/ports/web.
# The other packages are found in the checkout, above it.
set -euo pipefail
cd "$(dirname "$0")/.."
source=examples/arena
out=build/arena

rm -rf "$out"
mkdir -p "$out/node_modules"
cp -r build/ports/web/package "$out/node_modules/posewire"
cp -r "$source/assets" "$out/public"
cp "$source/client/index.html" "$out/node_modules/posewire/dist/posewire.wasm" "$out/public"

# The checkout's tsconfig.json would lead `posewire` to its sources.
bundle() {
  NODE_PATH=$out/node_modules node_modules/.bin/esbuild --bundle --format=esm --target=es2022 \
    --tsconfig-raw='{}' --log-level=warning "$@"
}
bundle "$source"/client/{main.ts,style.css} --outdir="$out/public" --sourcemap
bundle server="$source/server/main.ts" make_art="$source/art/main.ts" --outdir="$out" \
  --platform=node --packages=external
