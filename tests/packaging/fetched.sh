#!/usr/bin/env bash
# usage: fetched.sh BUILD-FOLDER
# Builds clients outside the checkout through FetchContent of its last commit, with the packages of
# the server and the tests hidden, and has them receive poses.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

mkdir "$scratch/game" "$scratch/pkgconfig"
cp examples/client/client.cpp examples/c/client.c "$scratch/game"
cat >"$scratch/game/CMakeLists.txt" <<TEXT
cmake_minimum_required(VERSION 3.25)
project(game C CXX)
include(FetchContent)
FetchContent_Declare(posewire GIT_REPOSITORY "file://$PWD" GIT_TAG $(git rev-parse HEAD))
FetchContent_MakeAvailable(posewire)
add_executable(client client.cpp)
target_link_libraries(client posewire::client)
add_executable(c_client client.c)
target_link_libraries(c_client posewire::c)
TEXT

hidden=()
for package in benchmark CLI11 GTest nlohmann_json prometheus-cpp pugixml spdlog tomlplusplus; do
  hidden+=("-DCMAKE_DISABLE_FIND_PACKAGE_$package=ON")
done
cp "$(pkg-config --variable=pcfiledir libsodium)/libsodium.pc" "$scratch/pkgconfig"
PKG_CONFIG_LIBDIR=$scratch/pkgconfig cmake -S "$scratch/game" -B "$scratch/built" -G Ninja \
  --no-warn-unused-cli "${hidden[@]}"
cmake --build "$scratch/built" --parallel "${POSEWIRE_JOBS:-2}"
for client in client c_client; do
  tests/client_sdk/c/visit.sh "$1/bin/one_visit_server" owner " is at " "$scratch/built/$client"
done
