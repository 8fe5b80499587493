#!/usr/bin/env bash
# usage: compat.sh JOBS
# Builds each release from the repository's history, and runs its programs against today's, on
# loopback. `./dev compat` builds today's and calls this. See docs/compatibility.md.
set -euo pipefail
cd "$(dirname "$0")/.."
jobs=$1
today=$PWD/build/release

scratch=$(mktemp -d)
daemon=''
stop_daemon() {
  [[ -n $daemon ]] || return 0
  kill "$daemon" 2>/dev/null || true
  local stopping=$daemon
  daemon=''
  wait "$stopping"
}
trap 'stop_daemon || true; rm -rf "$scratch"' EXIT

fail() {
  echo "compat: $*" >&2
  exit 1
}

# unpack COMMIT FOLDER
unpack() {
  if ! git cat-file -e "$1^{commit}" 2>/dev/null; then
    [[ $(git rev-parse --is-shallow-repository 2>/dev/null) != true ]] ||
      fail "this clone is shallow, and lacks release $1; run 'git fetch --unshallow'"
    fail "release $1 is not in this folder's git history; run this in a full clone"
  fi
  # Renamed once it is whole, so that an interrupted run leaves nothing to be taken for a release.
  rm -rf "$2.partial"
  mkdir -p "$2.partial"
  git archive "$1" | tar -x -C "$2.partial"
  mv "$2.partial" "$2"
}

# build_release FOLDER: with the release's own packages and preset, but without the view's page, and
# unoptimised, which builds much sooner and is fast enough for a few characters.
build_release() (
  cd "$1"
  # shellcheck source=scripts/packages.sh
  source scripts/packages.sh
  require_packages "${build_packages[@]}"
  export CCACHE_BASEDIR=$PWD
  # A release cannot be mended to suit a newer compiler's warnings.
  [[ -f build/release/build.ninja ]] || cmake --preset release --log-level=ERROR \
    -DCMAKE_CXX_FLAGS_RELEASE='-O0 -DNDEBUG' -DPOSEWIRE_NODE=OFF -DPOSEWIRE_WARNINGS_AS_ERRORS=OFF >&2
  cmake --build build/release --parallel "$jobs" --target example_c_client posewire posewired >&2
)

# run_bots TITLE BOTS-BUILD DAEMON-BUILD MODE
# The daemon starts with no assets, so the bots' uploads cross between the versions too.
run_bots() {
  local title="$1, $4" key=$scratch/key report=$scratch/report ready
  rm -f "$key"
  "$3/bin/posewire" keygen -o "$key" 2>/dev/null
  exec 3< <(exec setpriv --pdeathsig TERM "$3/bin/posewired" --key-file "$key" \
    --listen 127.0.0.1:0 --admin 127.0.0.1:0 --drain 0 --log-level warning)
  daemon=$!
  read -r -t 30 ready <&3 || fail "$title: the daemon did not start"

  # They exit with 1 if a pose is too far from the truth, or an event is missing or out of place.
  timeout 60 "$2/bin/posewire" bots --server "$(jq -r .listen <<<"$ready")" --key-file "$key" \
    --mode "$4" --clients 4 --characters 8 --seconds 7 --churn --json >"$report" 2>"$scratch/log" ||
    fail "$title: the bots failed"$'\n'"$(cat "$scratch/log" "$report")"
  jq -e '.samples > 0 and .events.expected > 0' "$report" >/dev/null ||
    fail "$title: the bots checked nothing"$'\n'"$(cat "$report")"
  stop_daemon || fail "$title: the daemon ended badly"
  jq -r --arg title "$title" '"compat: \($title): \(.events.received) of \(.events.expected) " +
    "events; \(.samples) poses, within \(.error.p99 * 1e4 | ceil / 10) mm at p99"' "$report"
}

exported_by() {
  nm --dynamic --defined-only --format=just-symbols "$1/lib/libposewire.so" | sort
}

# run_c_example COMMIT BUILD
run_c_example() {
  local title="$1's C example on today's library" missing output loaded
  missing=$(comm -23 <(exported_by "$2") <(exported_by "$today"))
  [[ -z $missing ]] || fail "today's library lacks functions of $1:"$'\n'"$missing"

  # The example's run path names its own library, so the loader's log must show that it lost.
  rm -f "$scratch"/loader.*
  output=$(timeout 60 tests/client_sdk/c/visit.sh "$today/bin/one_visit_server" owner ' is at ' \
    env LD_LIBRARY_PATH="$today/lib" LD_DEBUG=libs LD_DEBUG_OUTPUT="$scratch/loader" \
    "$2/bin/example_c_client") || fail "$title: it failed, or drew no motion"$'\n'"$output"
  loaded=$(sed -n 's/.*calling init: \(.*libposewire.*\)/\1/p' "$scratch"/loader.*)
  [[ $loaded -ef $today/lib/libposewire.so ]] || fail "$title: it loaded '$loaded' instead"
  [[ $output == *'played hero/Wave'* ]] || fail "$title: its command did nothing"$'\n'"$output"
  echo "compat: $title: ran on $loaded"
}

for fixtures in tests/compat/releases/*; do
  commit=${fixtures##*/}
  folder=$PWD/build/compat/$commit
  [[ -d $folder ]] || unpack "$commit" "$folder"
  build_release "$folder"
  released=$folder/build/release
  for mode in joints hybrid; do
    run_bots "$commit's bots on today's daemon" "$released" "$today" "$mode"
    run_bots "today's bots on $commit's daemon" "$today" "$released" "$mode"
  done
  run_c_example "$commit" "$released"
done
