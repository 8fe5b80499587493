"""The members of each C struct, in order. A binding lays its structs out from the same list."""

import enum
from collections.abc import Iterator
from dataclasses import dataclass

from schema import Field, Kind, Struct, require
from text import snake


class Part(enum.Enum):
    VALUE = enum.auto()
    PRESENCE = enum.auto()  # The `has_` flag of an optional value.
    COUNT = enum.auto()  # Of the elements that the value points to.
    # An aligned word before the fields that a release adds. Without it they could fall into the
    # padding of the earlier struct, where its size could not tell whether the caller has them.
    SPACER = enum.auto()


@dataclass
class Member:
    name: str
    part: Part
    field: Field  # For a spacer, the one that follows it.


def type_name(name: str) -> str:
    return "pw_" + snake(name)


def count_name(field: Field) -> str:
    return f"{field.name}_size" if field.kind is Kind.BYTES else f"{field.noun}_count"


def _members_of(field: Field) -> Iterator[Member]:
    yield Member(field.name, Part.VALUE, field)
    if field.optional:
        yield Member(f"has_{field.name}", Part.PRESENCE, field)
    if field.kind in (Kind.BYTES, Kind.RECORDS, Kind.MAP):
        yield Member(count_name(field), Part.COUNT, field)


def _members_added(struct: Struct, since: int) -> list[Member]:
    return [each for field in struct.fields if field.since == since for each in _members_of(field)]


def first_members(struct: Struct) -> list[Member]:
    """Those that it was first released with."""
    members = _members_added(struct, 1)
    if not struct.c_order:
        return members
    odd = {member.name for member in members}.symmetric_difference(struct.c_order)
    require(
        not odd,
        struct.name,
        f"c_order and the fields differ in {', '.join(sorted(odd))}; a new field needs a `since`",
    )
    return sorted(members, key=lambda member: struct.c_order.index(member.name))


def members(struct: Struct) -> list[Member]:
    result = first_members(struct)
    for since in sorted({field.since for field in struct.fields} - {1}):
        added = _members_added(struct, since)
        result += [Member(f"reserved{since}", Part.SPACER, added[0].field), *added]
    return result
