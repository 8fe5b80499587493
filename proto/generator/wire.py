"""Writes the conversion between the C++ structs and their protobuf messages."""

import cpp
import text
from schema import Field, Kind, Schema, Struct
from text import Lines, block, camel, flat


def _read(field: Field) -> str:
    name, given = field.name, f"in.{field.name}()"
    last = cpp.constant(field.choice, -1) if field.choice else None
    line = {
        Kind.TEXT: f"out.{name} = {given};",
        Kind.FLAG: f"out.{name} = {given};",
        Kind.NUMBER: f"out.{name} = {given};",
        Kind.CHOICE: f'out.{name} = reader.choice("{name}", {given}, {last});',
        Kind.VECTOR: f'reader.vector<{field.type}>("{name}", {given}, out.{name});',
        Kind.BYTES: f"out.{name}.assign({given}.begin(), {given}.end());",
        Kind.NAMES: f"out.{name}.assign({given}.begin(), {given}.end());",
        Kind.RECORDS: f"for (const auto& each : {given}) "
        f"out.{name}.push_back(read_struct(each, reader));",
        Kind.MAP: f"out.{name}.insert({given}.begin(), {given}.end());",
    }[field.kind]
    return f"if (in.has_{name}()) {line}" if field.tracked else line


def _write(field: Field) -> str:
    name = field.name
    value = f"*in.{name}" if field.optional else f"in.{name}"
    line = {
        Kind.TEXT: f"out.set_{name}({value});",
        Kind.FLAG: f"out.set_{name}({value});",
        Kind.NUMBER: f"out.set_{name}({value});",
        Kind.CHOICE: f"out.set_{name}(static_cast<decltype(out.{name}())>({value}));",
        Kind.VECTOR: f"write_vector({value}, *out.mutable_{name}());",
        Kind.BYTES: f"out.mutable_{name}()->assign(text_of({value}));",
        Kind.NAMES: f"out.mutable_{name}()->Add({value}.begin(), {value}.end());",
        Kind.RECORDS: f"for (const auto& each : {value}) write_struct(each, *out.add_{name}());",
        Kind.MAP: f"out.mutable_{name}()->insert({value}.begin(), {value}.end());",
    }[field.kind]
    if field.optional:
        return f"if (in.{name}.has_value()) {line}"
    if field.tracked and not field.always_sent:
        return f"if ({value} != {cpp.initial_value(field)}) {line}"
    return line


def _conversions(struct: Struct) -> Lines:
    name = struct.name
    reader = f"{name} read_struct(const v1::{name}& in, [[maybe_unused]] FieldReader& reader)"
    writer = f"void write_struct(const {name}& in, v1::{name}& out)"
    return [
        *block(reader, [f"{name} out;", *map(_read, struct.fields), "return out;"]),
        *block(writer, map(_write, struct.fields)),
    ]


def conversions(schema: Schema) -> str:
    reads = [
        f"case v1::Command::k{camel(command.key)}: return read_struct(in.{command.key}(), reader);"
        for command in schema.commands
    ]
    writes = [
        f"case {index}: return write_struct(std::get<{command.name}>(in), "
        f"*out.mutable_{command.key}());"
        for index, command in enumerate(schema.commands)
    ]
    return text.file(
        '#include "common/commands/message_fields.h"',
        "",
        "namespace posewire::wire {",
        "namespace {",
        "",
        *flat(map(_conversions, schema.structs)),
        "}  // namespace",
        "",
        *block(
            "std::optional<Command> read_command(const v1::Command& in, FieldReader& reader)",
            block("switch (in.kind_case())", [*reads, "default: return std::nullopt;"])[:-1],
        ),
        *block(
            "void write_command(const Command& in, v1::Command& out)",
            block("switch (in.index())", [*writes, "default: return;"])[:-1],
        ),
        "}  // namespace posewire::wire",
    )
