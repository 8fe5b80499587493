#!/usr/bin/env bash
# usage: reference.sh GENERATED_FOLDER OUTPUT_FOLDER
# Writes the API reference as HTML, from the public headers and the C# binding.
set -euo pipefail
generated=$1 output=$2
rm -rf "$output"
mkdir -p "$output"

cat >"$output/start.md" <<'TEXT'
# API reference

| Language | Start at |
|---|---|
| C | posewire.h for a client and for tokens, and posewire_server.h for an embedded room |
| C++ | posewire::Client, posewire::Server, and the commands in command_structs.h |
| C# | Posewire.Client, Posewire.Server and Posewire.SkeletonBinding |
TEXT

doxygen - <<TEXT
PROJECT_NAME = Posewire
INPUT = $output/start.md $generated/include $generated/csharp client_sdk/csharp client_sdk/include \
        client_sdk/unity common/include server/include server/c/include
RECURSIVE = YES
USE_MDFILE_AS_MAINPAGE = $output/start.md
FILTER_PATTERNS = "*.h=awk -f scripts/doc_comments.awk" "*.cs=awk -f scripts/doc_comments.awk"
EXTRACT_ALL = YES
EXTRACT_LOCAL_CLASSES = NO
EXCLUDE_SYMBOLS = posewire::sdk Posewire::Native Posewire::Readouts Posewire::Scratch \
                  Posewire::Strings Posewire::CallbackException Posewire::PlayerCommands \
                  Posewire::NamedNumbers Posewire::MonoPInvokeCallbackAttribute *::Layout
MACRO_EXPANSION = YES
PREDEFINED = PW_API=
FULL_PATH_NAMES = NO
TYPEDEF_HIDES_STRUCT = YES
SORT_MEMBER_DOCS = NO
JAVADOC_AUTOBRIEF = YES
VERBATIM_HEADERS = NO
HAVE_DOT = NO
GENERATE_LATEX = NO
HTML_OUTPUT = $output
QUIET = YES
WARN_AS_ERROR = FAIL_ON_WARNINGS
TEXT
rm "$output/start.md"

# Doxygen skips in silence what it cannot parse.
mapfile -t functions < <(sed -nE 's/^PW_API .* (pw_[a-z_]+)\(.*/\1/p' \
  "$generated/include/posewire.h" server/c/include/posewire_server.h)
for name in "${functions[@]}"; do
  if ! grep -qF ">$name</a> (" "$output"/posewire*_8h.html; then
    echo "reference: $name is missing" >&2
    exit 1
  fi
done
echo "$output/index.html"
