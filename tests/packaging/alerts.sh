#!/usr/bin/env bash
# Tests the alert rules with Debian's promtool. The package is only unpacked, into FOLDER, because
# installing it would start a Prometheus server.
# usage: alerts.sh FOLDER
set -euo pipefail
rules=$(realpath "$(dirname "$0")/alerts.yaml")
mkdir -p "$1"
cd "$1"
if [[ ! -x usr/bin/promtool ]]; then
  apt-get download -qq prometheus
  dpkg-deb --extract prometheus_*.deb .
  rm prometheus_*.deb
fi
usr/bin/promtool test rules "$rules"
