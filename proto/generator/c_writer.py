"""Writes the conversion of commands from C++ to C, for a veto: those that a player may send."""

import text
from c_layout import count_name, type_name
from schema import Field, Kind, Schema, Struct
from text import Lines, block, flat

# The functions of Axes, by geometry.
CONVERSIONS = {
    "length": "length_out",
    "length_squared": "length_squared_out",
    "position": "out",
    "vector": "out",
    "angular": "angular_out",
    "size": "size_out",
    "rotation": "out",
}


def _write(field: Field) -> Lines:
    name = field.name
    given = f"*in.{name}" if field.optional else f"in.{name}"
    converted = f"writer.axes().{CONVERSIONS[field.geometry]}({given})" if field.geometry else given
    value = {
        Kind.TEXT: f"{given}.c_str()",
        Kind.FLAG: given,
        Kind.NUMBER: converted,
        Kind.CHOICE: f"static_cast<{type_name(field.type)}>({given})",
        Kind.VECTOR: converted,
        Kind.BYTES: f"{given}.data()",
        Kind.NAMES: f"writer.names({given})",
        Kind.RECORDS: f"writer.records<{type_name(field.type)}>({given})",
        Kind.MAP: f"writer.map({given})",
    }[field.kind]
    line = f"out.{name} = {value};"
    if field.optional:
        return [f"out.has_{name} = in.{name}.has_value();", f"if (in.{name}) {line}"]
    if field.kind in (Kind.BYTES, Kind.RECORDS, Kind.MAP):
        return [line, f"out.{count_name(field)} = static_cast<std::uint32_t>({given}.size());"]
    return [line]


def _writer(struct: Struct) -> Lines:
    head = (
        f"template <>\nvoid write_struct(const {struct.name}& in, {type_name(struct.name)}& out,\n"
        "                  [[maybe_unused]] CommandWriter& writer)"
    )
    return block(head, flat(map(_write, struct.fields)))


def source(schema: Schema) -> str:
    players = schema.of_players
    cases = [
        f"if (const auto* it = std::get_if<{command.name}>(&in)) "
        f"return writer.write<{type_name(command.name)}>(*it, {command.number});"
        for command in players.commands
    ]
    return text.file(
        '#include "server/c/command_writer.h"',
        "",
        "namespace posewire::c {",
        "",
        *flat(map(_writer, players.structs)),
        *block(
            "const pw_command* write_command(const Command& in, CommandWriter& writer)",
            [*cases, "return nullptr;"],
        ),
        "}  // namespace posewire::c",
    )
