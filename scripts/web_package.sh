# shellcheck shell=bash
# Builds the npm package. It needs POSEWIRE_JOBS and POSEWIRE_DEPENDENCY_SOURCES; see ports.sh.
# shellcheck source=scripts/emscripten.sh
source scripts/emscripten.sh

work=build/ports/work/web
out=build/ports/web

# Emscripten leaves exceptions out, which saves size and time. The SDK has them only for a want of
# memory or a bug, after which a client is of no more use anyway. Our objects are optimised together
# as they are linked; -fno-lto only keeps Emscripten from building its own libraries again for that.
# The arguments are more targets to build.
build_module() {
  with_emscripten emcmake cmake --preset release -B "$work" --log-level=WARNING -Wno-dev \
    -DCMAKE_BUILD_TYPE=MinSizeRel -DCMAKE_C_FLAGS=-msimd128 -DCMAKE_CXX_FLAGS="-msimd128 -flto" \
    -DCMAKE_EXE_LINKER_FLAGS=-fno-lto \
    -DCMAKE_C_COMPILER_LAUNCHER=ccache -DPOSEWIRE_DEPENDENCY_SOURCES="$POSEWIRE_DEPENDENCY_SOURCES" \
    -DPOSEWIRE_SOCKETS=OFF -DPOSEWIRE_INSTALL=OFF -DPOSEWIRE_BUILD_PORT_CHECKS=ON >/dev/null
  with_emscripten cmake --build "$work" --parallel "$POSEWIRE_JOBS" --target posewire_wasm "$@"
}

# Leaves the package in $out, both as a folder and packed.
pack() {
  rm -rf "$out" "$work/typescript"
  mkdir -p "$out/package" "$work/typescript"
  cp -r client_sdk/web/src "$work/typescript"
  cp "$work"/generated/typescript/* "$work/typescript/src"
  cp client_sdk/web/{package.json,tsconfig.package.json} "$work/typescript"
  node_modules/.bin/tsc --project "$work/typescript/tsconfig.package.json" \
    --declarationDir "$out/package/dist"
  # Declarations that the entry points do not lead to would only be downloaded.
  comm -23 <(find "$(realpath "$out")" -name '*.d.ts' | sort) <(node_modules/.bin/tsc --listFilesOnly \
    --module nodenext "$(realpath "$out")"/package/dist/{,three/}index.d.ts | sort) | xargs rm
  # Names are kept, so that a stack trace can be read.
  node_modules/.bin/esbuild "$work"/typescript/src/{index,node,three/index}.ts \
    --outdir="$out/package/dist" --bundle --splitting --format=esm --target=es2022 \
    --packages=external --minify-syntax --minify-whitespace --line-limit=200 --log-level=warning
  install -m 644 "$work/bin/posewire.wasm" "$out/package/dist"
  cp client_sdk/web/{package.json,README.md} "$out/package"
  {
    scripts/notices.sh "$POSEWIRE_DEPENDENCY_SOURCES"
    emscripten_notices
  } >"$out/package/THIRD-PARTY-NOTICES.txt"
  local version
  version=$(sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' "$work/CMakeCache.txt")
  (cd "$out/package" && npm pkg set version="$version" && npm pack --silent --pack-destination ..)
}
