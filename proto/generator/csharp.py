"""Writes the C# commands. Each copies itself into the layout of its C struct."""

import c_layout
import text
from c_layout import Member, Part, count_name, type_name
from schema import Choice, Field, Kind, Schema, Struct
from text import Lines, camel, comment, commented, flat

# How far a type and a member are indented.
TYPE_MARGIN, MEMBER_MARGIN = 4, 8


def block(head: str, body: Lines) -> Lines:
    while body and not body[-1]:
        body = body[:-1]
    return [head, "{", *text.indent(body, 4), "}", ""]


def _value_type(field: Field) -> str:
    return {"uint32": "uint"}.get(field.type, field.type)


def _public_field(field: Field, in_record: bool) -> Lines:
    declared = {
        Kind.TEXT: "string",
        Kind.FLAG: "bool",
        Kind.NUMBER: _value_type(field),
        Kind.CHOICE: field.type,
        Kind.VECTOR: field.type,
        Kind.BYTES: "byte[]",
        Kind.NAMES: "IReadOnlyList<string>",
        Kind.RECORDS: f"IReadOnlyList<{field.type}>",
        Kind.MAP: "Dictionary<string, double>",  # Going through an interface would make garbage.
    }[field.kind]
    initial = ""
    # A C# struct starts as zeros, so a record's rotation is null for the identity.
    if field.optional or (in_record and field.geometry == "rotation"):
        declared += "?"
    elif field.geometry == "rotation":
        initial = " = Quat.Identity"
    elif field.default and field.kind is Kind.FLAG:
        initial = " = true"
    elif field.default and field.choice:
        initial = f" = {field.type}.{camel(list(field.choice.values)[int(field.default)])}"
    elif field.default:
        initial = f" = {text.number(field.default)}{'f' if field.type == 'float' else ''}"
    return commented(
        f"public {declared} {camel(field.name)}{initial};", field.comment, MEMBER_MARGIN
    )


def _native_field(member: Member) -> str:
    field = member.field
    if member.part is not Part.VALUE:
        declared = {Part.PRESENCE: "byte", Part.COUNT: "int", Part.SPACER: "ulong"}[member.part]
        return f"public {declared} {camel(member.name)};"
    declared = {
        Kind.TEXT: "byte*",
        Kind.FLAG: "byte",
        Kind.NUMBER: _value_type(field),
        Kind.CHOICE: field.type,
        Kind.VECTOR: field.type,
        Kind.BYTES: "byte*",
        Kind.NAMES: "Native.pw_names",
        Kind.RECORDS: f"{field.type}.Layout*",
        Kind.MAP: "NamedNumbers.Layout*",
    }[field.kind]
    return f"public {declared} {camel(member.name)};"


def _copy(field: Field, in_record: bool) -> str:
    name, count = camel(field.name), f"out c->{camel(count_name(field))}"
    given = f"items[i].{name}" if in_record else name
    if field.optional:
        return f"c->Has{name} = Command.Given({given}, out c->{name});"
    value = {
        Kind.TEXT: f"scratch.Text({given})",
        Kind.FLAG: f"Command.Flag({given})",
        Kind.NUMBER: given,
        Kind.CHOICE: given,
        Kind.VECTOR: f"{given} ?? Quat.Identity" if in_record and field.type == "Quat" else given,
        Kind.BYTES: f"scratch.Bytes({given}, {count})",
        Kind.NAMES: f"scratch.Names({given})",
        Kind.RECORDS: f"{field.type}.Write(scratch, {given}, {count})",
        Kind.MAP: f"NamedNumbers.Write(scratch, {given}, {count})",
    }[field.kind]
    return f"c->{name} = {value};"


def _copy_back(field: Field) -> str:
    name = camel(field.name)
    given, count = f"c->{name}", f"c->{camel(count_name(field))}"
    value = {
        Kind.TEXT: f"strings.Get({given})",
        Kind.FLAG: f"{given} != 0",
        Kind.NUMBER: given,
        Kind.CHOICE: given,
        Kind.VECTOR: given,
        Kind.BYTES: f"Command.ReadBytes({given}, {count})",
        Kind.NAMES: f"Command.ReadNames({given}, strings)",
        Kind.RECORDS: f"{field.type}.Read({given}, {count}, strings)",
        Kind.MAP: f"NamedNumbers.Read({given}, {count}, strings)",
    }[field.kind]
    return f"{f'if (c->Has{name} != 0) ' if field.optional else ''}item.{name} = {value};"


def _array_reader(collection: str, copies: Lines) -> Lines:
    return block(
        f"internal static {collection} Read(Layout* c, int count, Strings strings)",
        [
            f"var items = new {collection}(count);",
            *block("for (int i = 0; i < count; ++i, ++c)", copies)[:-1],
            "return items;",
        ],
    )


def _array_writer(collection: str, loop: str, copies: Lines) -> Lines:
    return block(
        f"internal static Layout* Write(Scratch scratch, {collection} items, out int count)",
        [
            "count = items?.Count ?? 0;",
            "Layout* first = (Layout*)scratch.Take(count, sizeof(Layout)), c = first;",
            "if (count == 0) return first;",
            *block(loop, [*copies, "++c;"])[:-1],
            "return first;",
        ],
    )


def _named_numbers() -> Lines:
    return block(
        "static unsafe class NamedNumbers",
        block("internal struct Layout", ["public byte* Name;", "public double Value;"])
        + _array_writer(
            "Dictionary<string, double>",
            "foreach (KeyValuePair<string, double> item in items)",
            ["c->Name = scratch.Text(item.Key);", "c->Value = item.Value;"],
        )
        + _array_reader("Dictionary<string, double>", ["items[strings.Get(c->Name)] = c->Value;"]),
    )


def _record(record: Struct) -> Lines:
    body = [
        *flat(_public_field(field, True) for field in record.fields),
        "",
        *block("internal struct Layout", [*map(_native_field, c_layout.members(record))]),
        *_array_writer(
            f"IReadOnlyList<{record.name}>",
            "for (int i = 0; i < count; ++i)",
            [_copy(field, True) for field in record.fields],
        ),
        *_array_reader(
            f"List<{record.name}>",
            [
                f"var item = new {record.name}();",
                *map(_copy_back, record.fields),
                "items.Add(item);",
            ],
        ),
    ]
    return comment(record.comment, TYPE_MARGIN) + block(f"public unsafe struct {record.name}", body)


def _command(command: Struct) -> Lines:
    init = f"{type_name(command.name)}_init"
    members = ["public Native.pw_command Header;", *map(_native_field, c_layout.members(command))]
    write = [
        "var c = (Layout*)scratch.Take(1, sizeof(Layout));",
        f"Native.Check({init}(c, sizeof(Layout)));",
        *(_copy(field, False) for field in command.fields),
        "return c;",
    ]
    body = [
        *flat(_public_field(field, False) for field in command.fields),
        "",
        *block("struct Layout", members),
        "[DllImport(Native.Library, CallingConvention = CallingConvention.Cdecl)]",
        f"static extern Status {init}(Layout* command, int size);",
        "",
        *block("internal override void* Write(Scratch scratch)", write),
    ]
    if command.sender != "controller":
        body += block(
            "internal static Command Read(void* command, Strings strings)",
            [
                "var c = (Layout*)command;",
                f"var item = new {command.name}();",
                *map(_copy_back, command.fields),
                "return item;",
            ],
        )
    head = f"public sealed unsafe class {command.name} : Command"
    return comment(command.comment, TYPE_MARGIN) + block(head, body)


def _reader(commands: list[Struct]) -> Lines:
    cases = [f"case {each.number}: return {each.name}.Read(command, strings);" for each in commands]
    switch = block(
        "switch (((Native.pw_command*)command)->Kind)", [*cases, "default: return null;"]
    )
    return comment("Reads what a veto is shown.", TYPE_MARGIN) + block(
        "static unsafe class PlayerCommands",
        block("public static Command Read(void* command, Strings strings)", switch),
    )


def _enum(choice: Choice) -> Lines:
    values = flat(
        commented(f"{camel(name)},", note, MEMBER_MARGIN) for name, note in choice.values.items()
    )
    return comment(choice.comment, TYPE_MARGIN) + block(f"public enum {choice.name}", values)


def _file(summary: str, body: Lines) -> str:
    return text.file(
        f"// {summary}",
        "using System.Collections.Generic;",
        "using System.Runtime.InteropServices;",
        "",
        "#pragma warning disable 649  // The library fills in each header.",
        "",
        *block("namespace Posewire", body),
    )


def owner_commands(schema: Schema) -> str:
    return _file(
        "The commands that an owner may send, and the values that commands hold.",
        [
            *flat(_enum(choice) for choice in schema.choices if choice.generated),
            *(_named_numbers() if schema.has_maps else []),
            *flat(map(_record, schema.records)),
            *flat(map(_command, schema.of_players.commands)),
            *_reader(schema.of_players.commands),
        ],
    )


def controller_commands(schema: Schema) -> str:
    return _file(
        "The commands that only a controller may send.",
        flat(_command(each) for each in schema.commands if each.sender == "controller"),
    )
