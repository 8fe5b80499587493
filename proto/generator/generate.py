"""usage: generate.py PROTOC SOURCE_FOLDER OUTPUT_FOLDER

Writes everything that follows from the description of the commands in commands.proto, and from the
C headers. CMake runs it while configuring. To add a language, write a module like csharp.py and
list its files here.
"""

import subprocess
import sys
from pathlib import Path

import c
import c_header
import c_writer
import cpp
import csharp
import csharp_native
import schema
import typescript
import wasm_layout
import wire


def outputs(commands: schema.Schema, source: Path) -> dict[str, str]:
    c_template = (source / "client_sdk/c/posewire.in.h").read_text(encoding="utf-8")
    c_server = (source / "server/c/include/posewire_server.h").read_text(encoding="utf-8")
    c_client = c.header(commands, c_template)
    header = c_header.read(c_client)
    return {
        "include/posewire.h": c_client,
        "include/posewire/command_structs.h": cpp.structs(commands),
        "internal/command_descriptions.h": cpp.descriptions(commands),
        "internal/command_messages.cpp": wire.conversions(commands),
        "internal/c_commands.cpp": c.source(commands),
        "internal/c_command_writers.cpp": c_writer.source(commands),
        "internal/posewire.def": c.exports(c_client),
        "csharp/NativeCalls.cs": csharp_native.source(c_template + c_server),
        "csharp/Commands.cs": csharp.owner_commands(commands),
        "csharp/ControllerCommands.cs": csharp.controller_commands(commands),
        "typescript/abi.ts": typescript.abi(commands, header),
        "typescript/command_layouts.ts": typescript.command_layouts(commands, header),
        "typescript/commands.ts": typescript.commands(commands),
        "internal/wasm_exports.txt": typescript.exports(header),
        "internal/wasm_layout_checks.cpp": wasm_layout.checks(header),
    }


def write_if_changed(path: Path, content: bytes) -> None:
    """Leaves the time of an unchanged file alone, so that nothing is rebuilt for it."""
    if not path.exists() or path.read_bytes() != content:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def main(protoc: str, source: str, output: str) -> None:
    try:
        files = outputs(schema.read(protoc, Path(source, "proto")), Path(source))
    except subprocess.CalledProcessError:
        sys.exit(1)  # protoc has said why.
    except schema.SchemaError as error:
        sys.exit(f"proto/posewire/v1/commands.proto: {error}")
    for name, content in files.items():
        write_if_changed(Path(output, name), content.encode())


if __name__ == "__main__":
    main(*sys.argv[1:])
