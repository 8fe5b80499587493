"""Writes the C headers as C# sees them, so that no function, layout or constant can differ."""

import c_header
import text
from c_header import Function, Header, Variable
from csharp import block
from text import Lines, camel, flat

TYPES = {
    "void": "void",
    "char": "byte",
    "uint8_t": "byte",
    "pw_bool": "byte",
    "int32_t": "int",
    "uint32_t": "int",  # As C#'s counts are.
    "int64_t": "long",
    "uint64_t": "ulong",
    "float": "float",
    "double": "double",
}

# The structs that the binding's users see as they are. Types.cs has them.
VALUES = {
    "pw_vec3": "Vec3",
    "pw_position": "Position",
    "pw_quat": "Quat",
    "pw_transform": "LocalTransform",
    "pw_world_transform": "WorldTransform",
    "pw_character": "Character",
}

# The enums whose names or prefixes do not follow from their typedefs'.
ENUM_NAMES = {"pw_state": "ConnectionState"}
ENUM_PREFIXES = {"pw_status": "PW_", "pw_event_kind": "PW_EVENT_"}


def _name(c_name: str) -> str:
    return ENUM_NAMES.get(c_name, camel(c_name.lower().removeprefix("pw_")))


class _Writer:
    def __init__(self, header: Header) -> None:
        self.header = header
        self.types = {
            **TYPES,
            **{name: _name(name) for name in header.enums},
            **{name: name for name in header.structs},
            **VALUES,
            **{callback.name: "IntPtr" for callback in header.callbacks},
        }

    def type(self, c_type: str) -> str:
        base = c_type.rstrip("*")
        stars = c_type.removeprefix(base)
        if base in self.header.handles or c_type == "void*":
            return "IntPtr" + stars[1:]
        # Commands, and the records in them, have their layouts in Commands.cs.
        if stars and (base == "pw_command" or base not in self.types):
            return "void" + stars
        return self.types[base] + stars

    def signature(self, function: Function) -> str:
        parameters = (f"{self.type(each.type)} @{each.name}" for each in function.parameters)
        return f"{self.type(function.result)} {function.name}({', '.join(parameters)});"

    def struct(self, name: str, members: list[Variable]) -> Lines:
        fields = [f"public {self.type(each.type)} {camel(each.name)};" for each in members]
        return block(f"public struct {name}", fields)

    def extern(self, function: Function) -> Lines:
        library = "ServerLibrary" if function.name.startswith("pw_server_") else "Library"
        return [
            f"[DllImport({library}, CallingConvention = CallingConvention.Cdecl)]",
            f"public static extern {self.signature(function)}",
        ]

    def callback(self, function: Function) -> Lines:
        return [
            "[UnmanagedFunctionPointer(CallingConvention.Cdecl)]",
            f"public delegate {self.signature(function)}",
        ]


def _enum(name: str, constants: dict[str, int]) -> Lines:
    prefix = ENUM_PREFIXES.get(name, name.upper() + "_")
    return block(
        f"public enum {_name(name)}",
        [
            f"{camel(constant.removeprefix(prefix).lower())} = {value},"
            for constant, value in constants.items()
        ],
    )


def source(headers: str) -> str:
    header = c_header.read(headers)
    writer = _Writer(header)
    native = [
        *(f"public const int {_name(name)} = {value};" for name, value in header.constants.items()),
        "",
        *flat(writer.struct(*each) for each in header.structs.items() if each[0] not in VALUES),
        *flat(map(writer.callback, header.callbacks)),
        "",
        *flat(map(writer.extern, header.functions)),
    ]
    body = [
        *flat(_enum(*each) for each in header.enums.items()),
        *block("static unsafe partial class Native", native),
    ]
    return text.file(
        "using System;",
        "using System.Runtime.InteropServices;",
        "",
        "#pragma warning disable 649  // The library assigns these structs' fields.",
        "",
        *block("namespace Posewire", body),
        notice="// Generated from posewire.h and posewire_server.h, which document all of it.",
    )
