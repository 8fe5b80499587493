"""The commands as every language's writer sees them, and the rules that a description must keep."""

import enum
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

import descriptors
from descriptors import Node

VECTOR_TYPES = {
    "position": "Position",
    "vector": "Vec3",
    "angular": "Vec3",
    "size": "Vec3",
    "rotation": "Quat",
}


class SchemaError(Exception):
    pass


class Kind(enum.Enum):
    """What a field holds. A writer looks it up in a table, which fails if one is left out."""

    TEXT = enum.auto()
    FLAG = enum.auto()
    NUMBER = enum.auto()
    CHOICE = enum.auto()
    VECTOR = enum.auto()
    BYTES = enum.auto()
    NAMES = enum.auto()
    RECORDS = enum.auto()
    MAP = enum.auto()


@dataclass
class Choice:
    """An enum. One that is declared inside a command is generated. The others are used beyond the
    commands, so they are written by hand and only compared with the schema."""

    name: str
    comment: str
    values: dict[str, str]  # Their names, in order, with their comments.
    generated: bool
    c_prefix: str


@dataclass
class Field:
    """options.proto explains most of these."""

    name: str
    comment: str
    kind: Kind
    type: str  # float, double or uint32; Position, Vec3 or Quat; or an enum's or a record's name.
    choice: Optional[Choice]
    optional: bool  # It may be absent, and no default stands in for it.
    tracked: bool  # The protobuf message knows whether it was given.
    default: Optional[float]
    min: Optional[float]
    max: Optional[float]
    geometry: str
    omissible: bool
    noun: str
    since: int
    unchecked: bool
    always_sent: bool


@dataclass
class Struct:
    """A command, or a record that commands hold lists of."""

    name: str
    comment: str
    fields: list[Field]
    c_order: list[str]  # Empty for the order of the fields.
    # Of a command only.
    key: str = ""
    number: int = 0
    sender: str = ""


@dataclass
class Schema:
    choices: list[Choice]
    records: list[Struct]
    commands: list[Struct]

    @property
    def structs(self) -> list[Struct]:
        """The commands, with each record just before the first command that holds it."""
        waiting = {record.name: record for record in self.records}
        result = []
        for command in self.commands:
            result += [waiting.pop(each.type) for each in command.fields if each.type in waiting]
            result.append(command)
        return result

    @property
    def of_players(self) -> "Schema":
        """With only the commands that an owner or a viewer may send."""
        commands = [each for each in self.commands if each.sender != "controller"]
        return Schema(self.choices, self.records, commands)

    @property
    def has_maps(self) -> bool:
        return any(field.kind is Kind.MAP for struct in self.commands for field in struct.fields)


def require(holds: object, place: str, cause: str) -> None:
    if not holds:
        raise SchemaError(f"{place}: {cause}")


def read(protoc: str, folder: Path) -> Schema:
    return _Reader(descriptors.read(protoc, folder, "posewire/v1/commands.proto")).schema()


class _Reader:
    def __init__(self, files: list[Node]) -> None:
        self.types: dict[str, Node] = {}  # By their full names.
        self.choices: dict[str, Choice] = {}
        self.records: dict[str, Struct] = {}
        for file in files:
            self._index(file, "." + file.value("package"))

    def _index(self, parent: Node, scope: str) -> None:
        for key in ("message_type", "nested_type", "enum_type"):
            for node in parent.children[key]:
                name = f"{scope}.{node.value('name')}"
                self.types[name] = node
                self._index(node, name)

    def schema(self) -> Schema:
        entries = self.types[".posewire.v1.Command"].children["field"]
        commands = [self._command(entry) for entry in entries]
        return Schema(list(self.choices.values()), list(self.records.values()), commands)

    def _command(self, entry: Node) -> Struct:
        command = self._struct(entry.value("type_name"))
        command.key = entry.value("name")
        command.number = int(entry.value("number"))
        command.sender = entry.option("sender")
        place = f"Command.{command.key}"
        require(command.sender, place, "say who may send it, as in [(sender) = controller]")
        require(
            command.sender != "owner" or any(field.name == "character" for field in command.fields),
            place,
            "an owner's command needs a field `character`",
        )
        return command

    def _record(self, full_name: str) -> Struct:
        record = self.records[full_name] = self._struct(full_name)
        for field in record.fields:
            # In C it comes in arrays, so it has neither an init function nor a size.
            require(
                field.default is None
                and field.since == 1
                and field.kind not in (Kind.RECORDS, Kind.MAP),
                f"{record.name}.{field.name}",
                "a message in a list can have no `default`, `since`, map or list of messages",
            )
        return record

    def _struct(self, full_name: str) -> Struct:
        node = self.types[full_name]
        name = node.value("name")
        fields = [
            self._field(each, f"{name}.{each.value('name')}") for each in node.children["field"]
        ]
        versions = [field.since for field in fields]
        require(versions == sorted(versions), name, "put the fields in the order of their `since`")
        return Struct(name, node.comment, fields, node.option("c_order").split())

    def _choice(self, full_name: str) -> Choice:
        node = self.types[full_name]
        name, values = node.value("name"), node.children["value"]
        numbers = [int(value.value("number")) for value in values]
        require(numbers == list(range(len(values))), name, "number its values in order from 0")
        self.choices[full_name] = Choice(
            name,
            node.comment,
            {value.value("name"): value.comment for value in values},
            generated=full_name != f".posewire.v1.{name}",
            c_prefix=node.option("c_prefix"),
        )
        return self.choices[full_name]

    def _kind(self, node: Node, geometry: str, place: str) -> tuple[Kind, str]:
        base = node.value("type").removeprefix("TYPE_").lower()
        if node.value("label") != "LABEL_REPEATED":
            if base in ("float", "double", "uint32"):
                return Kind.NUMBER, base
            kinds = {
                "string": Kind.TEXT,
                "bool": Kind.FLAG,
                "bytes": Kind.BYTES,
                "enum": Kind.CHOICE,
            }
            require(base in kinds, place, "options.proto lists the types that a field may have")
            return kinds[base], base
        if base == "string":
            return Kind.NAMES, base
        if base == "message":
            entry = self.types[node.value("type_name")]
            if not entry.child("options").value("map_entry"):
                return Kind.RECORDS, self._record(node.value("type_name")).name
            types = [field.value("type") for field in entry.children["field"]]
            require(types == ["TYPE_STRING", "TYPE_DOUBLE"], place, "use a map<string, double>")
            return Kind.MAP, "double"
        require(geometry in VECTOR_TYPES, place, "give it the `geometry` of a vector")
        wanted = "double" if geometry == "position" else "float"
        require(base == wanted, place, f"that geometry needs a repeated {wanted}")
        return Kind.VECTOR, VECTOR_TYPES[geometry]

    def _field(self, node: Node, place: str) -> Field:
        given = node.child("options").child("[posewire.field]")

        def number(key: str) -> Optional[float]:
            return float(given.value(key)) if given.value(key) else None

        def flag(key: str) -> bool:
            return given.value(key) == "true"

        geometry, default = given.value("geometry"), number("default")
        kind, type_name = self._kind(node, geometry, place)
        choice = self._choice(node.value("type_name")) if kind is Kind.CHOICE else None
        tracked = node.value("proto3_optional") == "true"
        require(
            not tracked or kind in (Kind.FLAG, Kind.NUMBER, Kind.CHOICE),
            place,
            "only a number, a flag or an enum can be `optional`; make a name `omissible`",
        )
        require(node.value("oneof_index") == "" or tracked, place, "a command can have no `oneof`")
        require(tracked or default is None, place, "a field with a `default` must be `optional`")
        require(
            not geometry or kind is (Kind.VECTOR if geometry in VECTOR_TYPES else Kind.NUMBER),
            place,
            "that geometry does not fit its type",
        )
        require(
            not (geometry and default),
            place,
            "a length can have no `default`, since C's init functions do not know the unit",
        )
        require(
            given.value("noun") or kind not in (Kind.NAMES, Kind.RECORDS, Kind.MAP),
            place,
            "give the `noun` for one of its entries",
        )
        return Field(
            name=node.value("name"),
            comment=node.comment,
            kind=kind,
            type=choice.name if choice else type_name,
            choice=choice,
            optional=flag("omissible") if kind is Kind.VECTOR else tracked and default is None,
            tracked=tracked,
            default=default,
            min=number("min"),
            max=number("max"),
            geometry=geometry,
            omissible=flag("omissible"),
            noun=given.value("noun") or ("choice" if choice else node.value("name")),
            since=int(given.value("since") or 1),
            unchecked=flag("unchecked"),
            always_sent=flag("always_sent"),
        )
