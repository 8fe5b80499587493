"""Writes the public C++ structs, and the table of their fields that description.h explains."""

import textwrap

import text
from schema import Choice, Field, Kind, Schema, Struct
from text import Lines, block, camel, comment, commented, flat

NUMBER_TYPES = {"float": "float", "double": "double", "uint32": "std::uint32_t"}


def constant(choice: Choice, index: int) -> str:
    return f"{choice.name}::k{camel(list(choice.values)[index])}"


def initial_value(field: Field) -> str:
    """Of a number, a flag or an enum."""
    value = field.default or 0.0
    if field.choice:
        return constant(field.choice, int(value))
    if field.kind is Kind.FLAG:
        return "true" if value else "false"
    return text.number(value) + ("F" if field.type == "float" and not value.is_integer() else "")


def _member(field: Field) -> Lines:
    plain = {
        Kind.TEXT: "std::string",
        Kind.FLAG: "bool",
        Kind.NUMBER: NUMBER_TYPES.get(field.type),
        Kind.CHOICE: field.type,
        Kind.VECTOR: field.type,
        Kind.BYTES: "std::vector<std::uint8_t>",
        Kind.NAMES: "std::vector<std::string>",
        Kind.RECORDS: f"std::vector<{field.type}>",
        Kind.MAP: "std::map<std::string, double>",
    }[field.kind]
    if field.optional:
        line = f"std::optional<{plain}> {field.name};"
    elif field.kind in (Kind.FLAG, Kind.NUMBER, Kind.CHOICE):
        line = f"{plain} {field.name} = {initial_value(field)};"
    else:
        line = f"{plain} {field.name};"
    return commented(line, field.comment)


def _enum(choice: Choice) -> Lines:
    values = flat(commented(f"k{camel(name)},", note) for name, note in choice.values.items())
    return comment(choice.comment) + block(f"enum class {choice.name} : std::uint8_t", values, "};")


def _struct(struct: Struct) -> Lines:
    members = flat(map(_member, struct.fields))
    return comment(struct.comment) + block(f"struct {struct.name}", members, "};")


def _variant(schema: Schema) -> Lines:
    head, names = "using Command = std::variant<", ", ".join(each.name for each in schema.commands)
    return textwrap.wrap(f"{head}{names}>;", text.WIDTH, subsequent_indent=" " * len(head))


def structs(schema: Schema) -> str:
    headers = ["cstdint", *["map"] * schema.has_maps, "optional", "string", "variant", "vector"]
    return text.file(
        "// Include <posewire/commands.h> to use these. Times are in seconds.",
        "#pragma once",
        "",
        "#include <posewire/types.h>",
        "",
        *(f"#include <{header}>" for header in headers),
        "",
        "namespace posewire {",
        "",
        *flat(_enum(choice) for choice in schema.choices if choice.generated),
        *flat(map(_struct, schema.structs)),
        *_variant(schema),
        "",
        "}  // namespace posewire",
    )


def _range(field: Field) -> str:
    widest = {
        "Position": "limits::kWorldExtent",
        "Vec3": "std::numeric_limits<float>::max()",
    }.get(field.type) or f"std::numeric_limits<{NUMBER_TYPES[field.type]}>::max()"
    lowest = "0" if field.type == "uint32" else "-" + widest
    low = lowest if field.min is None else repr(field.min)
    high = widest if field.max is None else repr(field.max)
    return f"rule::Range{{{low}, {high}}}"


def _rule(field: Field) -> str:
    noun = f'"{field.noun}"'
    if field.unchecked:
        return "rule::Any{}"
    if field.geometry == "rotation":
        return "rule::Rotation{}"
    if field.choice:
        return f"rule::Choice{{{noun}, {len(field.choice.values)}}}"
    if field.kind in (Kind.NUMBER, Kind.VECTOR):
        return _range(field)
    if field.kind is Kind.MAP:
        return f"rule::Map{{{noun}, {_range(field)}}}"
    return {
        Kind.TEXT: f"rule::Name{{{noun}, {str(field.omissible).lower()}}}",
        Kind.FLAG: "rule::Any{}",
        Kind.BYTES: "rule::Any{}",
        Kind.NAMES: f"rule::List{{{noun}}}",
        Kind.RECORDS: f"rule::List{{{noun}}}",
    }[field.kind]


def _description(struct: Struct) -> Lines:
    body = []
    if struct.key:
        body.append(f'static constexpr std::string_view kName = "{struct.key}";')
        body.append(f"static constexpr Role kSender = Role::k{camel(struct.sender)};")
    visits = [f'visit("{each.name}", value.{each.name}, {_rule(each)});' for each in struct.fields]
    body += block("static void for_each_field(auto& value, auto&& visit)", visits)[:-1]
    return block(f"template <>\nstruct Description<{struct.name}>", body, "};")


def descriptions(schema: Schema) -> str:
    return text.file(
        '// Include "common/commands/description.h" to use these.',
        "#pragma once",
        "",
        "namespace posewire {",
        "",
        *flat(map(_description, schema.structs)),
        *(
            f"static_assert(static_cast<int>({constant(choice, index)}) == {index});"
            for choice in schema.choices
            if not choice.generated
            for index in range(len(choice.values))
        ),
        "",
        "}  // namespace posewire",
    )
