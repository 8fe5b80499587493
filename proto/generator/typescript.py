"""Writes what the npm package knows of the C API: the commands' types, the functions, and where
each member of a struct lies in WebAssembly's memory."""

import re
import textwrap
from os.path import commonprefix

import text
import wasm_layout
from c_header import Function, Header, Variable
from c_layout import count_name, type_name
from schema import Choice, Field, Kind, Schema, Struct
from text import Lines, block, flat
from wasm_layout import Layout

# The methods of Memory. Any other member is read as a uint32.
READERS = {
    "pw_bool": "flag",
    "int32_t": "int32",
    "float": "float",
    "int64_t": "int64",
    "uint64_t": "int64",
    "double": "double",
    "char*": "text",
}

# A browser has no key, JavaScript has its own clock and finds names itself, and a module is
# collected whole.
LEFT_OUT = (
    r"pw_(key_.*|token_(issue|request_init|to_text)|client_update|.*_find_.*|.*_destroy|version)"
)

INTERNAL = "/** @internal */"  # Keeps what follows out of the package's type declarations.


def _lower_camel(name: str) -> str:
    return name[0] + text.camel(name)[1:]


def _documented(lines: Lines, comment: str) -> Lines:
    rows = textwrap.wrap(comment, text.WIDTH - len("  /**  */"))
    if len(rows) > 1:
        return ["/**", *(f" * {row}" for row in rows), " */", *lines]
    return [f"/** {row} */" for row in rows] + lines


def _union(choice: Choice) -> Lines:
    notes = [f"`{name}`: {note}" for name, note in choice.values.items() if note]
    names = " | ".join(f"'{name}'" for name in choice.values)
    comment = " ".join([choice.comment, *notes])
    return _documented([f"export type {choice.name} = {names};", ""], comment)


def _is_required(field: Field) -> bool:
    return field.kind is Kind.TEXT and not field.omissible and not field.unchecked


def _default(field: Field) -> str:
    if field.default is None:
        return ""
    if field.choice:
        return f"'{list(field.choice.values)[int(field.default)]}' by default."
    value = str(bool(field.default)) if field.kind is Kind.FLAG else text.number(field.default)
    return f"{value} by default."


def _property(field: Field) -> Lines:
    declared = {
        Kind.TEXT: "string",
        Kind.FLAG: "boolean",
        Kind.NUMBER: "number",
        Kind.CHOICE: field.type,
        Kind.VECTOR: "QuatLike" if field.type == "Quat" else "Vec3Like",
        Kind.BYTES: "Uint8Array",
        Kind.NAMES: "readonly string[]",
        Kind.RECORDS: f"readonly {field.type}[]",
        Kind.MAP: "Readonly<Record<string, number>>",
    }[field.kind]
    mark = "" if _is_required(field) else "?"
    line = f"{_lower_camel(field.name)}{mark}: {declared};"
    return _documented([line], f"{field.comment} {_default(field)}")


def _interface(struct: Struct) -> Lines:
    body = flat(map(_property, struct.fields))
    return _documented(block(f"export interface {struct.name}", body), struct.comment)


def commands(schema: Schema) -> str:
    return text.file(
        "import type { QuatLike, Vec3Like } from './geometry.js';",
        "",
        *flat(map(_union, schema.choices)),
        *flat(map(_interface, schema.structs)),
        "/** One key, which names the command as JSON does but in camel case, and its fields. */",
        "export type Command =",
        *(f"  | {{ {_lower_camel(each.key)}: {each.name} }}" for each in schema.commands),
    )


def _field_layout(field: Field, offsets: dict[str, int]) -> str:
    kind = field.type if field.kind in (Kind.NUMBER, Kind.VECTOR) else field.kind.name
    parts = [f"kind: '{kind.lower()}'", f"at: {offsets[field.name]}"]
    if field.optional:
        parts.append(f"presentAt: {offsets['has_' + field.name]}")
    if field.kind in (Kind.BYTES, Kind.RECORDS, Kind.MAP):
        parts.append(f"countAt: {offsets[count_name(field)]}")
    if field.kind is Kind.RECORDS:
        parts.append(f"of: {field.type}")
    if field.choice:
        parts.append(f"of: {list(field.choice.values)}")
    return f"{_lower_camel(field.name)}: {{ {', '.join(parts)} }},"


def _command_layout(struct: Struct, layout: Layout) -> Lines:
    init = [f"init: '{type_name(struct.name)}_init',"] if struct.key else []
    fields = block("fields:", (_field_layout(each, layout.offsets) for each in struct.fields), "},")
    body = [f"size: {layout.size},", *init, *fields[:-1]]
    return block(f"export const {struct.name}: Layout =", body, "};")


def command_layouts(schema: Schema, header: Header) -> str:
    layouts = wasm_layout.layouts(header)
    entries = [f"{_lower_camel(each.key)}: {each.name}," for each in schema.commands]
    return text.file(
        "import type { Layout } from './layout.js';",
        "",
        *flat(_command_layout(each, layouts[type_name(each.name)]) for each in schema.structs),
        *block("export const commands: Record<string, Layout> =", entries, "};"),
    )


def _enum(name: str, constants: dict[str, int]) -> Lines:
    """Its keys are in lower case, and without the words that all the constants start with."""
    start = commonprefix(list(constants)).rfind("_") + 1
    entries = [f"{constant[start:].lower()}: {value}," for constant, value in constants.items()]
    return block(f"export const {name} =", entries, "};")


def _read(member: Variable, offset: int, header: Header) -> str:
    if member.type in header.structs:
        return f"{member.type}.read(memory, at + {offset})"
    if member.type in header.enums:
        return f"memory.choice(at + {offset}, {member.type})"
    return f"memory.{READERS.get(member.type, 'uint32')}(at + {offset})"


def _struct(name: str, layout: Layout, header: Header) -> Lines:
    offsets = ", ".join(f"{_lower_camel(member)}: {at}" for member, at in layout.offsets.items())
    reads = [
        f"{_lower_camel(member.name)}: {_read(member, layout.offsets[member.name], header)},"
        for member in header.structs[name]
    ]
    body = [f"size: {layout.size},", f"at: {{ {offsets} }},"]
    body += ["read: (memory: Memory, at: number) => ({", *text.indent(reads), "}),"]
    return [INTERNAL, *block(f"export const {name} =", body, "};")]


def functions(header: Header) -> list[Function]:
    """Those that the module exports."""
    return [each for each in header.functions if not re.fullmatch(LEFT_OUT, each.name)]


def _signature(function: Function) -> str:
    """WebAssembly passes a pointer, and a struct too, as its address."""
    parameters = ", ".join(
        f"{_lower_camel(each.name)}: {'bigint' if each.type.endswith('int64_t') else 'number'}"
        for each in function.parameters
    )
    return f"{function.name}: ({parameters}) => number;"


def abi(schema: Schema, header: Header) -> str:
    described = {type_name(struct.name) for struct in schema.structs}
    layouts = wasm_layout.layouts(header)
    return text.file(
        "import type { Memory } from './memory.js';",
        "",
        *flat(_enum(name, constants) for name, constants in header.enums.items()),
        *flat(_struct(name, layouts[name], header) for name in layouts if name not in described),
        INTERNAL,
        *block("export interface Functions", map(_signature, functions(header))),
    )


def exports(header: Header) -> str:
    """As Emscripten's EXPORTED_FUNCTIONS takes them."""
    names = ["malloc", "free", *(function.name for function in functions(header))]
    return "".join(f"_{name}\n" for name in names)
