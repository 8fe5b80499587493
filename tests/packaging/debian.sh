#!/bin/bash
# The Debian package holds the unit, and settings that work with the rest of its content.
# Usage: debian.sh BUILD_FOLDER
set -euo pipefail

folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
cpack --config "$1/CPackConfig.cmake" -B "$folder/out" -D CPACK_DEBIAN_COMPRESSION_TYPE=none
root=$folder/root
dpkg-deb --extract "$folder"/out/*.deb "$root"

settings=$(sed -n 's/^ExecStart=posewired --config \([^ ]*\).*/\1/p' \
  "$root/lib/systemd/system/posewired.service")
dpkg-deb --info "$folder"/out/*.deb conffiles | grep -x "$settings"
sed -i "s|\"/usr/|\"$root/usr/|" "$root$settings"
"$root/usr/bin/posewired" --config "$root$settings" --check-config
