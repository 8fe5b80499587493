#!/usr/bin/env bash
# The Unity package, from the native ports. Unity cannot run here, so the package's two assemblies
# are compiled by Mono and run with its Linux library, beside a stand-in for the engine.
set -euo pipefail
# shellcheck source=scripts/packages.sh
source scripts/packages.sh
require_packages mono-mcs mono-runtime

python3 -B scripts/unity_package.py build/ports
runtime=build/ports/unity/Runtime
work=build/ports/work/unity
mkdir -p "$work"

compile() { mcs -langversion:7 -warnaserror -lib:"$work" "$@"; }
compile -target:library -unsafe -out:"$work/Posewire.dll" "$runtime"/Binding/*.cs
compile -target:library -out:"$work/UnityEngine.dll" tests/ports/unity/EngineStandIn.cs
compile -target:library -r:Posewire,UnityEngine -out:"$work/Posewire.Unity.dll" "$runtime"/*.cs
compile -r:Posewire,Posewire.Unity,UnityEngine -out:"$work/SceneTest.exe" tests/ports/unity/SceneTest.cs
LD_LIBRARY_PATH=$runtime/Plugins/linux-x64 tests/client_sdk/c/visit.sh \
  build/release/bin/one_visit_server owner " is at " mono "$work/SceneTest.exe"
