"""Has protoc parse a schema, and gives its descriptors as a tree.

Going through protoc's text format means that the generator needs no Python package.
"""

import ast
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

# For each kind of descriptor, the lists that it holds, with their numbers in descriptor.proto.
NESTING: dict[str, dict[str, int]] = {
    "file": {"message_type": 4, "enum_type": 5},
    "message_type": {"field": 2, "enum_type": 4},
    "enum_type": {"value": 2},
}


class Node:
    """One message of descriptor.proto. Numbers, flags and enums are left as their text."""

    def __init__(self) -> None:
        self.values: defaultdict[str, list[str]] = defaultdict(list)
        self.children: defaultdict[str, list[Node]] = defaultdict(list)
        self.comment = ""

    def value(self, key: str) -> str:
        """Empty if it is absent."""
        return next(iter(self.values[key]), "")

    def child(self, key: str) -> "Node":
        """Empty if it is absent."""
        return next(iter(self.children[key]), Node())

    def option(self, name: str) -> str:
        return self.child("options").value(f"[posewire.{name}]")


def read(protoc: str, folder: Path, schema: str) -> list[Node]:
    """The FileDescriptorProto of `schema` and of each file that it imports."""
    with tempfile.TemporaryDirectory() as scratch:
        binary = Path(scratch, "descriptors")
        parse = ["--include_imports", "--include_source_info", f"--descriptor_set_out={binary}"]
        subprocess.run([protoc, *parse, schema], cwd=folder, check=True)
        decode = ["--decode=google.protobuf.FileDescriptorSet", "posewire/options.proto"]
        text = subprocess.check_output([protoc, *decode], cwd=folder, input=binary.read_bytes())
    files = _parse(text.decode()).children["file"]
    for file in files:
        _attach_comments(file)
    return files


def _parse(text: str) -> Node:
    # protoc prints one of `key {`, `}` and `key: value` on each line.
    stack = [Node()]
    for line in map(str.strip, text.splitlines()):
        if line == "}":
            stack.pop()
        elif line.endswith("{"):
            child = Node()
            stack[-1].children[line.removesuffix(" {")].append(child)
            stack.append(child)
        else:
            key, value = line.split(": ", 1)
            if value.startswith('"'):
                value = ast.literal_eval("b" + value).decode()
            stack[-1].values[key].append(value)
    return stack[0]


def _attach_comments(file: Node) -> None:
    # A comment is filed under a path of field numbers of descriptor.proto, each with an index.
    comments = {}
    for place in file.child("source_code_info").children["location"]:
        text = place.value("leading_comments") or place.value("trailing_comments")
        comments[tuple(map(int, place.values["path"]))] = " ".join(text.split())

    def attach(node: Node, kind: str, path: tuple[int, ...]) -> None:
        node.comment = comments.get(path, "")
        for key, number in NESTING.get(kind, {}).items():
            for index, child in enumerate(node.children[key]):
                attach(child, key, (*path, number, index))

    attach(file, "file", ())
