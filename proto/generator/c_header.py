"""Reads the declarations of the project's own C headers, which keep to a few simple forms."""

import re
from dataclasses import dataclass

from schema import require


@dataclass
class Variable:
    """A parameter or a struct's member."""

    type: str  # Without `const`, such as "char**".
    name: str


@dataclass
class Function:
    result: str
    name: str
    parameters: list[Variable]


@dataclass
class Header:
    enums: dict[str, dict[str, int]]  # The constants of each typedef.
    constants: dict[str, int]  # Those that have none.
    handles: list[str]  # Structs whose members are hidden.
    structs: dict[str, list[Variable]]
    callbacks: list[Function]
    functions: list[Function]


def _type(words: str) -> str:
    return re.sub(r"\bconst\b|\s", "", words)


def _variables(declaration: str) -> list[Variable]:
    """Of such as `float x, y`."""
    found = re.fullmatch(r"\s*([\w\s*]+[\s*])(\w+(?:,\s*\w+)*)\s*", declaration)
    require(found, declaration.strip(), "a C header's declaration must be a type and names")
    assert found
    return [Variable(_type(found[1]), name.strip()) for name in found[2].split(",")]


def _functions(pattern: str, code: str) -> list[Function]:
    return [
        Function(
            _type(result),
            name,
            [_variables(each)[0] for each in parameters.split(",") if each != "void"],
        )
        for result, name, parameters in re.findall(pattern, code, re.MULTILINE)
    ]


def _constants(body: str) -> dict[str, int]:
    return {name: int(value) for name, value in re.findall(r"(\w+) = (-?\d+)", body)}


def read(text: str) -> Header:
    code = re.sub(r"//.*", "", text)
    enums = re.findall(r"(?:typedef int32_t (\w+);\s*)?enum \{(.*?)\}", code, re.DOTALL)
    structs = re.findall(r"typedef struct (\w+) \{(.*?);\s*\}", code, re.DOTALL)
    return Header(
        enums={name: _constants(body) for name, body in enums if name},
        constants=_constants(" ".join(body for name, body in enums if not name)),
        handles=re.findall(r"typedef struct (\w+) \1;", code),
        structs={
            name: [member for line in body.split(";") for member in _variables(line)]
            for name, body in structs
        },
        callbacks=_functions(r"^typedef (\w+) \(\*(\w+)\)\(([^)]*)\);", code),
        functions=_functions(r"^PW_API ([\w *]+) (\w+)\(([^)]*)\);", code),
    )
