"""Where the members of posewire.h's structs lie in 32-bit WebAssembly, and a C++ file with which
the module's compiler checks that."""

from dataclasses import dataclass

import text
from c_header import Header, Variable
from schema import require

# The size of each, which is also its alignment.
SCALAR_BYTES = {"pw_bool": 1, "uint8_t": 1, "int32_t": 4, "uint32_t": 4, "float": 4}
SCALAR_BYTES |= {"int64_t": 8, "uint64_t": 8, "double": 8}
WORD_BYTES = 4  # Of a pointer or an enumeration.


@dataclass
class Layout:
    offsets: dict[str, int]
    size: int
    alignment: int


def _aligned(offset: int, alignment: int) -> int:
    return offset + -offset % alignment


def layouts(header: Header) -> dict[str, Layout]:
    result: dict[str, Layout] = {}
    words = {*header.enums, *(callback.name for callback in header.callbacks)}

    def size_and_alignment(member: Variable) -> tuple[int, int]:
        if member.type in result:
            return result[member.type].size, result[member.type].alignment
        if member.type in words or member.type.endswith("*"):
            return WORD_BYTES, WORD_BYTES
        require(member.type in SCALAR_BYTES, member.name, f"the size of {member.type} is unknown")
        return SCALAR_BYTES[member.type], SCALAR_BYTES[member.type]

    for name, members in header.structs.items():
        offsets, end, widest = {}, 0, 1
        for member in members:
            size, alignment = size_and_alignment(member)
            offsets[member.name] = _aligned(end, alignment)
            end, widest = offsets[member.name] + size, max(widest, alignment)
        result[name] = Layout(offsets, _aligned(end, widest), widest)
    return result


def checks(header: Header) -> str:
    lines = []
    for name, layout in layouts(header).items():
        lines.append(f"static_assert(sizeof({name}) == {layout.size});")
        lines += [
            f"static_assert(offsetof({name}, {member}) == {offset});"
            for member, offset in layout.offsets.items()
        ]
    return text.file("#include <posewire.h>", "", "#include <cstddef>", "", *lines)
