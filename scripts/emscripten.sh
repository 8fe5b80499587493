# shellcheck shell=bash
# Installs Emscripten from conda-forge, once for all checkouts, and runs commands with it.

emscripten_version=4.0.9
binaryen_version=121 # The package's own, 117, fails at -Os.
tool_cache=${XDG_CACHE_HOME:-$HOME/.cache}/posewire

# require_conda_package NAME VERSION leaves it in $tool_cache/NAME-VERSION.
require_conda_package() {
  local prefix=$tool_cache/$1-$2
  [[ ! -e $prefix/.installed ]] || return 0
  if ! command -v micromamba >/dev/null; then
    echo "dev: WebAssembly needs micromamba on the PATH, to install $1 $2 from conda-forge" >&2
    return 1
  fi
  echo "dev: installing $1 $2" >&2
  rm -rf "$prefix"
  micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge \
    "$1=$2" >&2
  touch "$prefix/.installed"
}

require_emscripten() {
  require_conda_package emscripten "$emscripten_version"
  require_conda_package binaryen "$binaryen_version"
}

# Its folder has another Node.js, Python and Clang, so it is on the PATH for nothing else.
with_emscripten() {
  PATH=$tool_cache/emscripten-$emscripten_version/bin:$PATH \
    EM_BINARYEN_ROOT=$tool_cache/binaryen-$binaryen_version "$@"
}

# Prints the licences of the runtime that it builds into a module. LLVM's exception waives libc++'s.
emscripten_notices() {
  local root=$tool_cache/emscripten-$emscripten_version/lib/emscripten-$emscripten_version
  printf '\n\n==== %s ====\n\n' Emscripten && cat "$root/LICENSE"
  printf '\n\n==== %s ====\n\n' musl && cat "$root/system/lib/libc/musl/COPYRIGHT"
}
