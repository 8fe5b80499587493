#!/usr/bin/env bash
# usage: installed.sh BUILD-FOLDER
# Installs the project, moves the result, and uses it from outside the checkout in every way offered.
set -euo pipefail
build=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
prefix=$scratch/moved
visit() { tests/client_sdk/c/visit.sh "$build/bin/one_visit_server" owner " is at " "$@"; }

cmake --install "$build" --prefix "$scratch/first" >/dev/null
mv "$scratch/first" "$prefix"
libraries=$(dirname "$(find "$prefix" -name libposewire.so)")

# Headers include only each other and the standard library, and no text names the checkout.
if grep -rhE '^#include' "$prefix/include" | grep -vE '<(posewire/[a-z_]+\.h|[a-z_]+|(posewire|stdint)\.h)>' ||
  grep -rIlF "$PWD" "$prefix/include" "$libraries"; then
  exit 1
fi

mkdir "$scratch/game"
cp examples/client/client.cpp examples/c/{client,room}.c examples/embedded/validate_shot.cpp "$scratch/game"
cat >"$scratch/game/CMakeLists.txt" <<'TEXT'
cmake_minimum_required(VERSION 3.25)
project(game C CXX)
find_package(posewire 0.1 REQUIRED)
add_executable(client client.cpp)
target_link_libraries(client posewire::client)
add_executable(c_client client.c)
target_link_libraries(c_client posewire::c)
add_executable(c_room room.c)
target_link_libraries(c_room posewire::server_c)
add_executable(validate_shot validate_shot.cpp)
target_link_libraries(validate_shot posewire::server posewire::client)
TEXT
cmake -S "$scratch/game" -B "$scratch/built" -G Ninja -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
cmake --build "$scratch/built" --parallel 1
visit "$scratch/built/client"
visit "$scratch/built/c_client"
hero=$prefix/share/posewire/assets/hero.mc3.xml
"$scratch/built/validate_shot" "$hero"
(($("$scratch/built/c_room" "$hero" | sort -u | wc -l) == 3))

export PKG_CONFIG_PATH=$libraries/pkgconfig
read -ra flags < <(pkg-config --cflags --libs posewire)
cc -o "$scratch/c_client" "$scratch/game/client.c" "${flags[@]}"
LD_LIBRARY_PATH=$libraries visit "$scratch/c_client"
read -ra flags < <(pkg-config --cflags --libs posewire-server-c)
cc -o "$scratch/c_room" "$scratch/game/room.c" "${flags[@]}"
LD_LIBRARY_PATH=$libraries "$scratch/c_room" "$hero"
read -ra flags < <(pkg-config --libs posewire-client posewire-server)
c++ -o "$scratch/validate_shot" "$scratch"/built/CMakeFiles/validate_shot.dir/*.o "${flags[@]}"
"$scratch/validate_shot" "$hero"

cd "$scratch"
"$prefix/bin/posewire" bots --clients 2 --characters 2 --seconds 1 --timeout 20 --max-error 10
