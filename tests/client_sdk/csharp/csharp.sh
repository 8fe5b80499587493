#!/usr/bin/env bash
# usage: csharp.sh GENERATED_FOLDER "SOURCE..." OUTPUT [ARGUMENT...]
# Compiles a program with the binding, in a version of C# that every supported Unity has, and runs it.
set -euo pipefail

read -ra sources <<<"$2"
mcs -langversion:7 -unsafe -warnaserror -out:"$3" client_sdk/csharp/Posewire/*.cs "$1"/*.cs \
  "${sources[@]}" >&2
exec mono "${@:3}"
