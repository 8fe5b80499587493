"""C# gets all that C has. Its declarations are generated, and here each must be put to use."""

import re
import sys
import unittest
from pathlib import Path

ROOT = Path(__file__).parents[3]
sys.path.insert(0, str(ROOT / "proto/generator"))

import c_header  # noqa: E402
import csharp_native  # noqa: E402
from text import camel  # noqa: E402

HEADERS = "".join(
    (ROOT / name).read_text(encoding="utf-8")
    for name in ("client_sdk/c/posewire.in.h", "server/c/include/posewire_server.h")
)
FILES = [
    re.sub(r"//.*", "", path.read_text(encoding="utf-8"))
    for path in (ROOT / "client_sdk/csharp/Posewire").glob("*.cs")
]


def unused(headers: str) -> list[str]:
    """The functions that the binding never calls, and the members that it never touches."""
    header = c_header.read(headers)
    missing = [
        function.name
        for function in header.functions
        if not any(re.search(rf"\b{function.name}\(", code) for code in FILES)
    ]
    # The library's init functions fill in sizes and kinds.
    whole = {*csharp_native.VALUES, "pw_command"}
    for name, members in header.structs.items():
        users = "".join(code for code in FILES if re.search(rf"Native\.{name}\b", code))
        missing += [
            f"{name}.{member.name}"
            for member in members
            if name not in whole
            and member.name != "struct_size"
            and not re.search(rf"(\.|->){camel(member.name)}\b", users)
        ]
    return missing


class Parity(unittest.TestCase):
    def test_the_binding_uses_every_function_and_member(self) -> None:
        self.assertEqual(unused(HEADERS), [])

    def test_every_function_of_the_headers_is_seen(self) -> None:
        self.assertEqual(len(c_header.read(HEADERS).functions), HEADERS.count("\nPW_API "))

    def test_an_addition_to_c_alone_is_noticed(self) -> None:
        grown = HEADERS.replace("} pw_stats;", "  double jitter;\n} pw_stats;")
        grown += "PW_API pw_status pw_client_dance(pw_client* client);\n"
        self.assertEqual(unused(grown), ["pw_client_dance", "pw_stats.jitter"])


if __name__ == "__main__":
    unittest.main()
