"""The schema against the manual and the released C structs, and the generator's refusals."""

import os
import re
import shutil
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).parents[2]
sys.path.insert(0, str(ROOT / "proto/generator"))

import generate  # noqa: E402
import schema  # noqa: E402

PROTOC = os.environ.get("PROTOC", "protoc")
SCHEMA = schema.read(PROTOC, ROOT / "proto")


def text_of(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def c_structs(header: str) -> dict[str, str]:
    """Each struct's members, on one line and with a declaration each."""
    bare = re.sub(r"//.*", "", header).replace(", has_", "; pw_bool has_")
    found = re.findall(r"typedef struct (\w+) \{(.*?)\}", bare, re.DOTALL)
    return {name: " ".join(body.split()) for name, body in found}


def generate_with(old: str, new: str) -> dict[str, str]:
    """The outputs, for the schema with one piece of commands.proto replaced."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(ROOT / "proto/posewire", Path(scratch, "posewire")))
        file = folder / "v1/commands.proto"
        file.write_text(text_of(file).replace(old, new, 1), encoding="utf-8")
        return generate.outputs(schema.read(PROTOC, Path(scratch)), ROOT)


class Manual(unittest.TestCase):
    def test_has_a_page_that_names_each_command_with_all_its_fields(self) -> None:
        def words_in_code(page: str) -> set[str]:
            return set(re.findall(r"\w+", " ".join(re.findall(r"```.*?```|`[^`]*`", page, re.S))))

        pages = [words_in_code(text_of(page)) for page in (ROOT / "docs").glob("*.md")]
        records = {record.name: record.fields for record in SCHEMA.records}
        for command in SCHEMA.commands:
            inner = [each for field in command.fields for each in records.get(field.type, [])]
            wanted = {command.key} | {field.name for field in command.fields + inner}
            missing = [wanted - page for page in pages if command.key in page] or [wanted]
            with self.subTest(command.key):
                self.assertFalse(min(missing, key=len), "docs/ leaves these out")

    def test_says_which_commands_an_owner_may_send(self) -> None:
        (row,) = re.findall(r"^\| `owner` \|(.*)", text_of(ROOT / "docs/security.md"), re.MULTILINE)
        listed = set(re.findall(r"`(\w+)`", row)) & {each.key for each in SCHEMA.commands}
        self.assertEqual(listed, {each.key for each in SCHEMA.commands if each.sender == "owner"})


class CHeader(unittest.TestCase):
    def test_keeps_the_released_structs_and_adds_only_after_a_spacer(self) -> None:
        structs = c_structs(generate.outputs(SCHEMA, ROOT)["include/posewire.h"])
        released = c_structs(text_of(Path(__file__).with_name("released_structs.txt")))
        self.assertGreaterEqual(len(released), 18)
        for name, members in released.items():
            with self.subTest(name):
                self.assertRegex(structs[name], f"^{re.escape(members)}($| uint64_t reserved)")

    def test_puts_a_later_field_beyond_the_padding_of_the_earlier_struct(self) -> None:
        added = "optional bool later = 99 [(field) = {default: 1, since: 99}];"
        files = generate_with("bool teleport = 4;", "bool teleport = 4;" + added)
        members = c_structs(files["include/posewire.h"])["pw_move"]
        self.assertRegex(members, "pw_bool teleport; .*uint64_t reserved99; pw_bool later;$")
        self.assertIn(".first_size = offsetof(pw_move, teleport)", files["internal/c_commands.cpp"])


class TypeScript(unittest.TestCase):
    def test_calls_every_function_that_the_module_exports(self) -> None:
        files = generate.outputs(SCHEMA, ROOT)
        sources = [text_of(path) for path in (ROOT / "client_sdk/web/src").glob("*.ts")]
        called = re.findall(r"pw_\w+", " ".join([*sources, files["typescript/command_layouts.ts"]]))
        exported = re.findall(r"pw_\w+", files["internal/wasm_exports.txt"])
        self.assertIn("pw_client_send", exported)
        self.assertFalse({*exported} - {*called}, "client_sdk/web/src leaves these out")


class Generator(unittest.TestCase):
    def test_gives_each_language_a_new_command_with_a_map_and_a_default(self) -> None:
        end_of_list = "  }\n  reserved 100 to 102;"
        added = """Tune tune = 99 [(sender) = owner];}}
            message Tune {
              string character = 1;
              map<string, double> knobs = 2 [(field) = {noun: "knob", min: 0, max: 1}];
              // In joints.
              optional uint32 chain = 3 [(field) = {default: 2}];"""
        files = generate_with(end_of_list, added)
        for name, expected in [
            ("include/posewire/command_structs.h", "std::map<std::string, double> knobs;"),
            ("include/posewire/command_structs.h", "std::uint32_t chain = 2;  // In joints."),
            ("include/posewire.h", "const pw_named_number* knobs;\n  uint32_t knob_count;"),
            ("include/posewire.h", "uint32_t chain;  // In joints. 2 by default."),
            ("internal/command_descriptions.h", 'rule::Map{"knob", rule::Range{0.0, 1.0}}'),
            ("internal/c_commands.cpp", "case 99: return reader.read<Tune>"),
            ("csharp/Commands.cs", "public Dictionary<string, double> Knobs;"),
            ("csharp/Commands.cs", "public uint Chain = 2;"),
            ("typescript/commands.ts", "knobs?: Readonly<Record<string, number>>;"),
            ("typescript/commands.ts", "/** In joints. 2 by default. */\n  chain?: number;"),
            ("typescript/command_layouts.ts", "knobs: { kind: 'map', at: 12, countAt: 16 },"),
        ]:
            with self.subTest(name):
                self.assertIn(expected, files[name])

    def test_refuses_a_description_with_something_left_out(self) -> None:
        in_move = "bool teleport = 4;"
        for old, new, reason in [
            ("move = 3 [(sender) = owner]", "move = 3", "Command.move: say who may send it"),
            ("load = 14 [(sender) = controller]", "load = 14 [(sender) = owner]", "`character`"),
            (in_move, in_move + "bool a = 99;", "a new field needs a `since`"),
            (in_move, in_move + "repeated float a = 99;", "Move.a: give it the `geometry`"),
            (in_move, in_move + "repeated string a = 99;", "Move.a: give the `noun`"),
            (in_move, in_move + "sint64 a = 99;", "Move.a: options.proto lists the types"),
            (in_move, in_move + "oneof o {bool a = 99;}", "Move.a: a command can have no `oneof`"),
            (in_move, in_move + "float a = 99 [(field) = {default: 1}];", "must be `optional`"),
        ]:
            with self.subTest(reason), self.assertRaisesRegex(schema.SchemaError, reason):
                generate_with(old, new)


if __name__ == "__main__":
    unittest.main()
