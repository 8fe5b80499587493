"""Names, comments and blocks, as the C family writes them."""

import re
import textwrap
from collections.abc import Iterable

WIDTH = 100
NOTICE = "// Generated from posewire/v1/commands.proto. Change that file, not this one."
BESIDE = "  // "  # Between code and a comment on its line.

Lines = list[str]


def camel(name: str) -> str:
    return "".join(word.capitalize() for word in name.split("_"))


def snake(name: str) -> str:
    return re.sub(r"(?<=.)(?=[A-Z])", "_", name).lower()


def number(value: float) -> str:
    return repr(value).removesuffix(".0")


def comment(text: str, margin: int = 0) -> Lines:
    """`margin` is how far the lines will be indented."""
    return textwrap.wrap(text, WIDTH - margin, initial_indent="// ", subsequent_indent="// ")


def commented(line: str, text: str, margin: int = 2) -> Lines:
    beside = line + BESIDE + text if text else line
    return [beside] if margin + len(beside) <= WIDTH else [*comment(text, margin), line]


def indent(lines: Iterable[str], spaces: int = 2) -> Lines:
    return [" " * spaces + line if line else "" for line in lines]


def block(head: str, body: Iterable[str], tail: str = "}") -> Lines:
    """Ends with an empty line."""
    return [head + " {", *indent(body), tail, ""]


def flat(groups: Iterable[Lines]) -> Lines:
    return [line for group in groups for line in group]


def align_comments(lines: Iterable[str]) -> Lines:
    """Puts the comments beside neighbouring lines in one column, as far as the width allows."""

    def aligned(run: Lines) -> Lines:
        parts = [line.partition(BESIDE) for line in run]
        column = max(len(code) for code, _, _ in parts)
        return [code.ljust(column) + BESIDE + note for code, _, note in parts]

    def has_both(line: str) -> bool:
        return BESIDE in line.lstrip()

    runs: list[Lines] = []
    for line in lines:
        joins = bool(runs) and has_both(line) and has_both(runs[-1][-1])
        if joins and max(map(len, aligned([*runs[-1], line]))) <= WIDTH:
            runs[-1].append(line)
        else:
            runs.append([line])
    return flat(aligned(run) if len(run) > 1 else run for run in runs)


def file(*lines: str, notice: str = NOTICE) -> str:
    return "\n".join([notice, *align_comments(lines)]).rstrip() + "\n"
