#!/usr/bin/env bash
# usage: fetch_sources.sh FOLDER
# Fills FOLDER with the sources of the SDK's dependencies, for POSEWIRE_DEPENDENCY_SOURCES. They are
# Debian's, so they are signed, have its security fixes, and match the host's protoc.
set -euo pipefail
mkdir -p "$1"
cd "$1"

declare -A source_packages=([fmt]=fmtlib [highway]=highway [libsodium]=libsodium [protobuf]=protobuf)
# These are headers only, so their -dev archives hold the whole source.
declare -A header_packages=([asio]=libasio-dev [glm]=libglm-dev [utfcpp]=libutfcpp-dev)

missing=()
for name in "${!source_packages[@]}" "${!header_packages[@]}"; do
  [[ -d $name ]] || missing+=("$name")
done
((${#missing[@]} > 0)) || exit 0
echo "ports: fetching the sources of ${missing[*]}" >&2

# A private list of the machine's own Debian mirrors leaves /etc/apt alone.
work=$(mktemp -d "$PWD/fetch.XXXXXX")
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/lists/partial" "$work/none"
for kind in deb deb-src; do
  apt-get indextargets --format "$kind \$(REPO_URI) \$(RELEASE) main" 'Label: Debian'
done | sort -u >"$work/sources.list"
if [[ ! -s $work/sources.list ]]; then
  echo "ports: apt knows no Debian mirror; run 'apt-get update' first" >&2
  exit 1
fi
apt=(apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" -o "Dir::Etc::SourceParts=$work/none"
  -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work" -o "APT::Sandbox::User=$(id -un)")
"${apt[@]}" update

# Either way, the library's licence ends up in NAME/debian/copyright.
for name in "${missing[@]}"; do
  if [[ -v source_packages[$name] ]]; then
    package=${source_packages[$name]}
    (cd "$work" && "${apt[@]}" source --only-source "$package" >/dev/null)
    mv "$work/$package"-*/ "$name"
  else
    package=${header_packages[$name]}
    (cd "$work" && "${apt[@]}" download "$package" && dpkg-deb --extract "$package"_*.deb "$name")
    mv "$work/$name/usr/share/doc/$package" "$work/$name/usr/debian"
    mv "$work/$name/usr" "$name"
  fi
done
