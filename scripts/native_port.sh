# shellcheck shell=bash
# What the scripts of the native ports share. Each sets `port`, and `tools` to its binutils' prefix.
: "${port:?}" "${tools?}"
# shellcheck source=scripts/packages.sh
source scripts/packages.sh

work=build/ports/work/$port
out=build/ports/$port

# build_port [CMAKE-OPTION...] leaves the libraries, the header and the notices in $out.
build_port() {
  cmake --preset release -B "$work" --log-level=WARNING -DCMAKE_C_COMPILER_LAUNCHER=ccache \
    -DPOSEWIRE_DEPENDENCY_SOURCES="$POSEWIRE_DEPENDENCY_SOURCES" -DPOSEWIRE_BUILD_PORT_CHECKS=ON \
    -DCMAKE_INSTALL_LIBDIR=lib "$@" >/dev/null
  cmake --build "$work" --parallel "$POSEWIRE_JOBS" --target posewire_c posewire_c_static port_checks
  cmake --build build/release --parallel "$POSEWIRE_JOBS" \
    --target one_visit_server portable_capture replay_capture
  rm -rf "$out"
  cmake --install "$work" --prefix "$out" --component c --strip >/dev/null
  scripts/notices.sh "$POSEWIRE_DEPENDENCY_SOURCES" "${tools}g++" >"$out/THIRD-PARTY-NOTICES.txt"
}

# build_example [CMAKE-OPTION...] builds the C example as a stranger's project would, with each form
# of the library.
build_example() {
  cmake -S tests/ports/example -B "$work/example" -G Ninja --log-level=WARNING --fresh \
    -DCMAKE_PREFIX_PATH="$PWD/$out" -DCMAKE_RUNTIME_OUTPUT_DIRECTORY="$PWD/$work/bin" "$@" >/dev/null
  cmake --build "$work/example" --parallel "$POSEWIRE_JOBS"
}

# expect_exports reads a library's exports, which must be the functions of posewire.h.
expect_exports() {
  diff <(sed -nE 's/^PW_API .* (pw_[a-z_]+)\(.*/\1/p' "$out/include/posewire.h" | sort) <(sort)
}

# expect_needs PATTERN reads the libraries that one needs, each of which must match.
expect_needs() {
  local needs
  needs=$(sort)
  echo "  needs ${needs//$'\n'/ }"
  if [[ -z $needs ]] || grep -viEx "$1" <<<"$needs"; then
    echo "ports: $port needs more than the system's C library" >&2
    return 1
  fi
}

# check_linux_port [RUNNER...]
check_linux_port() {
  local library=$PWD/$out/lib/libposewire.so
  "${tools}nm" --dynamic --defined-only --just-symbols "$library" | expect_exports
  "${tools}objdump" -p "$library" | awk '$1 == "NEEDED" {print $2}' |
    expect_needs 'lib[cm]\.so\.6|ld-linux-.*'
  # So that the programs run the stripped library that is shipped.
  cp -P "$out"/lib/libposewire.so* "$work/lib"
  python3 -B tests/ports/check.py "$work/bin" "$library" "$@"
}
