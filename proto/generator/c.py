"""Writes the commands of posewire.h, their init functions, and their conversion to C++."""

import itertools
import textwrap

import c_header
import c_layout
import cpp
import text
from c_layout import Member, Part, count_name, type_name
from schema import Choice, Field, Kind, Schema, Struct
from text import Lines, block, comment, commented, flat, snake

MARK = "// The commands are inserted here, from commands.proto.\n"

# The functions of Axes, by geometry.
CONVERSIONS = {
    "length": "length_in",
    "length_squared": "length_squared_in",
    "position": "in",
    "vector": "in",
    "angular": "angular_in",
    "size": "size_in",
    "rotation": "in",
}


def _constants(choice: Choice) -> list[str]:
    prefix = choice.c_prefix or type_name(choice.name).upper()
    return [f"{prefix}_{name.upper()}" for name in choice.values]


def _default(field: Field) -> str:
    value = field.default or 0.0
    return _constants(field.choice)[int(value)] if field.choice else text.number(value)


def _declaration(member: Member) -> Lines:
    field = member.field
    if member.part is Part.SPACER:
        return commented(f"uint64_t {member.name};", "A later release added what follows.")
    if member.part is Part.COUNT:
        return [f"uint32_t {member.name};"]
    declared = {
        Kind.TEXT: "const char*",
        Kind.FLAG: "pw_bool",
        Kind.NUMBER: "uint32_t" if field.type == "uint32" else field.type,
        Kind.CHOICE: type_name(field.type),
        Kind.VECTOR: type_name(field.type),
        Kind.BYTES: "const uint8_t*",
        Kind.NAMES: "pw_names",
        Kind.RECORDS: f"const {type_name(field.type)}*",
        Kind.MAP: "const pw_named_number*",
    }[field.kind]
    default = "" if field.default is None else f"{_default(field)} by default."
    return commented(f"{declared} {member.name};", f"{field.comment} {default}".strip())


def _declarations(struct: Struct) -> Lines:
    """Neighbouring `has_` flags share lines."""
    lines = []
    for part, members in itertools.groupby(c_layout.members(struct), lambda member: member.part):
        if part is Part.PRESENCE:
            names = ", ".join(member.name for member in members)
            rows = textwrap.wrap(names, text.WIDTH - len("  pw_bool ;"))
            lines += [f"pw_bool {row.rstrip(',')};" for row in rows]
        else:
            lines += flat(map(_declaration, members))
    return lines


def _init_signature(command: Struct) -> str:
    name = type_name(command.name)
    return f"pw_status {name}_init({name}* {snake(command.name)}, uint32_t size)"


def _enum(choice: Choice) -> Lines:
    notes = zip(_constants(choice), choice.values.values())
    values = flat(commented(f"{name} = {index},", note) for index, (name, note) in enumerate(notes))
    return [
        *comment(choice.comment),
        f"typedef int32_t {type_name(choice.name)};",
        *block("enum", values, "};"),
    ]


def _typedef(name: str, members: Lines) -> Lines:
    return block(f"typedef struct {name}", members, f"}} {name};")


def _struct(struct: Struct) -> Lines:
    members = _declarations(struct)
    if not struct.key:
        return comment(struct.comment) + _typedef(type_name(struct.name), members)
    return [
        *comment(struct.comment),
        *_typedef(type_name(struct.name), ["pw_command command;", *members])[:-1],
        f"PW_API {_init_signature(struct)};",
        "",
    ]


def header(schema: Schema, template: str) -> str:
    lines = flat(_enum(choice) for choice in schema.choices if choice.generated)
    kinds = [f"PW_COMMAND_{snake(each.name).upper()} = {each.number}," for each in schema.commands]
    lines += ["// What a pw_command's `kind` says that it is.", *block("enum", kinds, "};")]
    if schema.has_maps:
        lines += _typedef("pw_named_number", ["const char* name;", "double value;"])
    lines += flat(map(_struct, schema.structs))
    before, after = template.split(MARK)
    return before + "\n".join(text.align_comments(lines)) + after


def exports(whole_header: str) -> str:
    """The module definition file from which a DLL and its import library are made."""
    names = [function.name for function in c_header.read(whole_header).functions]
    return "\n".join(["LIBRARY posewire.dll", "EXPORTS", *text.indent(names), ""])


def _read(field: Field) -> str:
    name, given = field.name, f"in.{field.name}"
    array = f'"{name}", {given}, in.{count_name(field)}'
    converted = f"reader.axes().{CONVERSIONS[field.geometry]}({given})" if field.geometry else given
    last = cpp.constant(field.choice, -1) if field.choice else None
    value = {
        Kind.TEXT: f"text_in({given})",
        Kind.FLAG: f"{given} != 0",
        Kind.NUMBER: converted,
        Kind.CHOICE: f'reader.choice("{name}", {given}, {last})',
        Kind.VECTOR: converted,
        Kind.BYTES: f"reader.bytes({array})",
        Kind.NAMES: f'reader.names("{name}", {given})',
        Kind.RECORDS: f"reader.records<{field.type}>({array})",
        Kind.MAP: f"reader.map({array})",
    }[field.kind]
    if field.optional:
        value = f"in.has_{name} != 0 ? std::optional({value}) : std::nullopt"
    return f"out.{name} = {value};"


def _reader(struct: Struct) -> Lines:
    fields = [member.field for member in c_layout.members(struct) if member.part is Part.VALUE]
    head = (
        f"template <>\nvoid read_struct(const {type_name(struct.name)}& in, {struct.name}& out,\n"
        "                 [[maybe_unused]] CommandReader& reader)"
    )
    return block(head, map(_read, fields))


def _layout(command: Struct) -> Lines:
    name, members = type_name(command.name), c_layout.members(command)
    defaults = []
    for field in (member.field for member in members if member.part is Part.VALUE):
        if field.geometry == "rotation":
            defaults.append(f".{field.name} = {{0, 0, 0, 1}}")
        elif field.default is not None:
            defaults.append(f".{field.name} = {_default(field)}")
    body = [f".kind = {command.number},", f".defaults = {{{', '.join(defaults)}}},"]
    last = c_layout.first_members(command)[-1].name
    if last != members[-1].name:
        body.append(f".first_size = offsetof({name}, {last}) + sizeof({name}::{last}),")
    return block(f"constexpr CommandLayout<{name}> k{command.name}Layout", body, "};")


def source(schema: Schema) -> str:
    cases = [
        f"case {command.number}: return reader.read<{command.name}>(in, k{command.name}Layout);"
        for command in schema.commands
    ]
    inits = flat(
        block(
            _init_signature(command),
            [f"return posewire::c::k{command.name}Layout.init({snake(command.name)}, size);"],
        )
        for command in schema.commands
    )
    return text.file(
        '#include "common/c/command_reader.h"',
        "",
        "namespace posewire::c {",
        "",
        *(
            f"static_assert({name} == {index});"
            for choice in schema.choices
            if not choice.generated
            for index, name in enumerate(_constants(choice))
        ),
        "",
        *flat(map(_layout, schema.commands)),
        *flat(map(_reader, schema.structs)),
        *block(
            "std::optional<Command> read_command(const pw_command& in, CommandReader& reader)",
            block("switch (in.kind)", [*cases, "default: return std::nullopt;"])[:-1],
        ),
        "}  // namespace posewire::c",
        "",
        *inits,
    )
