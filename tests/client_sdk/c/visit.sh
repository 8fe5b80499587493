#!/usr/bin/env bash
# usage: visit.sh SERVER ROLE PATTERN COMMAND...
# Starts one_visit_server and runs `COMMAND... TOKEN 3`, which must succeed and print at least two
# different lines that match PATTERN.
set -euo pipefail

exec 3< <(exec "$1" "$2")
server=$!
trap 'kill "$server" 2>/dev/null || true' EXIT
read -r token <&3

output=$("${@:4}" "$token" 3)
echo "$output"
(($(grep -E -- "$3" <<<"$output" | sort -u | wc -l) >= 2))
