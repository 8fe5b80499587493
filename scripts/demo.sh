#!/usr/bin/env bash
# usage: demo.sh [--headless]
# Runs the daemon with bots on the sample assets, and `posewire view` to watch them.
# `./dev demo` builds the programs and calls this.
set -euo pipefail
cd "$(dirname "$0")/.."
bin=${POSEWIRE_BIN:-build/release/bin}
crowd=(--assets examples/assets --clients 8)

case "$*" in
  --headless) exec "$bin/posewire" bots "${crowd[@]}" --characters 12 --seconds 9 ;;
  '') ;;
  -h | --help)
    echo "usage: ./dev demo [--headless]"
    exit 0
    ;;
  *)
    echo "usage: ./dev demo [--headless]" >&2
    exit 2
    ;;
esac

folder=$(mktemp -d)
daemon='' bots='' view=''
finish() {
  # The bots go first: they need the daemon to complete their report.
  for process in $view $bots $daemon; do
    kill "$process" 2>/dev/null || true
    wait "$process" || true
  done
  rm -rf "$folder"
}
trap finish EXIT
trap 'exit 0' INT TERM HUP

"$bin/posewire" keygen -o "$folder/key" 2>/dev/null
printf '[room_defaults]\nground = 0\n' >"$folder/posewired.toml"
mkfifo "$folder/ready" "$folder/address"
# In sessions of their own, so that Ctrl-C reaches only this script; they end if it is killed.
detached=(setsid setpriv --pdeathsig TERM)
"${detached[@]}" "$bin/posewired" --config "$folder/posewired.toml" --key-file "$folder/key" \
  --assets examples/assets --listen 127.0.0.1:0 --admin 127.0.0.1:0 --drain 0 \
  --log-level warning >"$folder/ready" &
daemon=$!
read -r ready <"$folder/ready"
[[ $ready =~ \"listen\":\"([^\"]+)\",\"admin\":\"([^\"]+)\" ]]
listen=${BASH_REMATCH[1]} admin=${BASH_REMATCH[2]}

"${detached[@]}" "$bin/posewire" view --server "$listen" --key-file "$folder/key" \
  >"$folder/address" &
view=$!
# If it cannot start it says why, and the rest is still of use.
if read -r address <"$folder/address"; then
  printf 'Open this in a browser:\n\n  %s\n\n' "$address"
fi

cat <<TEXT
posewired is serving the room 'default' at $listen, with metrics at http://$admin/metrics.
To join it with examples/client, run this in another terminal:

  cd ${PWD@Q}
  cmake --build build/release --target example_client
  $bin/example_client "\$($bin/posewire token --key-file $folder/key \\
    --server $listen --room default --name guest)"

Ctrl-C ends the demo and prints the bots' report. They count what you play or shove as errors.
TEXT

# Only their first line of progress is shown, so that the address stays on the screen.
"${detached[@]}" "$bin/posewire" bots "${crowd[@]}" --characters 64 --server "$listen" \
  --admin "$admin" --key-file "$folder/key" --ground 0 --seconds $((365 * 86400)) \
  2> >(exec setsid sed -u '1!{/ connected, /d}' >&2) &
bots=$!
wait "$bots"
