"""Runs a platform's programs, by itself or through an emulator."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Optional, Union

HOST = Path(__file__).parents[2] / "build/release/bin"
PATIENCE = 120  # Seconds. Only a hang takes so long.

Word = Union[str, Path]


class Failure(Exception):
    pass


def expect(holds: object, what: str) -> None:
    if not holds:
        raise Failure(f"expected {what}")


def heap_warnings(errors: str) -> list[str]:
    """What Wine prints with WINEDEBUG=warn+heap. The program's exit code stays 0."""
    return re.findall(r"^.*(?:warn|err):heap:.*", errors, re.MULTILINE)


@dataclass
class Target:
    programs: Path
    runner: list[str]
    suffix: str = ""

    def start(self, name: str, *arguments: Word, cwd: Optional[Path] = None) -> "Running":
        return Running([*self.runner, self.programs / (name + self.suffix), *arguments], cwd)

    def run(self, name: str, *arguments: Word) -> str:
        with self.start(name, *arguments) as running:
            return running.finish()


class Running:
    """A process that does not outlive its `with`."""

    def __init__(self, command: list[Word], cwd: Optional[Path]) -> None:
        self.name = " ".join(map(str, command))[:200]
        self.process = subprocess.Popen(
            command, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0
        )

    def __enter__(self) -> "Running":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()

    def line(self) -> str:
        assert self.process.stdout
        line: bytes = self.process.stdout.readline()
        if not line:
            self.finish()
        return line.decode().rstrip("\r\n")

    def outputs(self) -> tuple[str, str]:
        output, errors = self.process.communicate(timeout=PATIENCE)
        return output.decode(), errors.decode(errors="replace")

    def finish(self) -> str:
        output, errors = self.outputs()
        expect(self.process.returncode == 0, f"success from {self.name}, which said:\n{errors}")
        expect(not heap_warnings(errors), f"a sound heap in {self.name}, but:\n{errors}")
        return output


NATIVE = Target(HOST, [])
