#!/bin/bash
# The daemon with the packaged settings on a host that has two addresses, and players on another.
# Both hosts are network namespaces of this test's own. Usage: hosts.sh FOLDER_OF_PROGRAMS
set -euo pipefail
bin=$1

if [[ ${2:-} != inside ]]; then
  if ! unshare -rn ip link add near type veth peer name far 2>/dev/null; then
    echo "skipped: this user may not make network namespaces"
    exit 77
  fi
  exec unshare -rn "$0" "$bin" inside
fi

folder=$(mktemp -d)
started=()
trap 'kill "${started[@]}" 2>/dev/null; rm -r "$folder"' EXIT

unshare -n sleep 100 &
players=$!
started+=("$players")
until [[ $(readlink "/proc/$players/ns/net") != "$(readlink /proc/$$/ns/net)" ]]; do sleep 0.05; done
remote() { nsenter -t "$players" -n "$@"; }

ip link set lo up
ip link add near type veth peer name far netns "$players"
ip address add 10.9.0.1/24 dev near
ip address add 10.9.0.2/24 dev near
ip link set near up
remote ip address add 10.9.0.100/24 dev far
remote ip link set far up

"$bin/posewire" keygen -o "$folder/posewire.key"
"$bin/posewire" keygen -o "$folder/admin.secret"
sed "s|/usr/share/posewire/assets|$PWD/examples/assets|" deploy/systemd/posewired.toml \
  >"$folder/posewired.toml"
timeout 100 "$bin/posewired" --config "$folder/posewired.toml" --drain 0 \
  --key-file "$folder/posewire.key" --admin-secret-file "$folder/admin.secret" >"$folder/ready" &
started+=($!)
until [[ -s $folder/ready ]]; do
  kill -0 $!
  sleep 0.05
done

# A backend on the same host asks for a token.
exec 3<>/dev/tcp/127.0.0.1/40080
printf 'POST /v1/rooms/default/tokens HTTP/1.1\r\nAuthorization: Bearer %s\r\n' \
  "$(<"$folder/admin.secret")" >&3
printf 'Content-Length: 12\r\n\r\n{"name":"v"}' >&3
grep -o '"server":"10\.9\.0\.[12]:40000"' <&3

# Left to itself, the system would answer both from the first.
for address in 10.9.0.1 10.9.0.2; do
  remote "$bin/posewire" bots --server "$address:40000" --key-file "$folder/posewire.key" \
    --assets examples/assets --clients 1 --characters 1 --seconds 1 --max-error 10
done
