"""usage: check.py PROGRAMS LIBRARY [RUNNER...]

Tests one port against the host's build. PROGRAMS is the folder of the port's check programs, and
RUNNER is what runs them, such as an emulator.
"""

import math
import sys
import tempfile
from pathlib import Path

import live_crowd
from target import NATIVE, Failure, Target, expect, heap_warnings

ROOT = Path(__file__).parents[2]
TOLERANCE = 1e-6  # Metres.


def furthest_joint(reference: list[str], replayed: list[str]) -> float:
    """Lines other than joints must be the same."""
    expect(len(replayed) == len(reference), f"{len(reference)} lines, not {len(replayed)}")
    distances = []
    for wanted, got in zip(reference, replayed):
        if not wanted.startswith("joint "):
            expect(got == wanted, f"'{wanted}', not '{got}'")
            continue
        (name, there), (same_name, here) = wanted.split(" at "), got.split(" at ")
        distance = math.dist(*([float(number) for number in xyz.split()] for xyz in (there, here)))
        expect(same_name == name and distance <= TOLERANCE, f"'{wanted}', not '{got}'")
        distances.append(distance)
    expect(len(distances) > 1000, "a capture that shows characters")
    return max(distances)


def replay_captures(target: Target, folder: Path) -> str:
    distances = []
    for capture in sorted(ROOT.glob("tests/compat/releases/*/*.capture")):
        portable = folder / capture.name
        NATIVE.run("portable_capture", capture, portable)
        runs = [each.run("replay_capture", portable).splitlines() for each in (NATIVE, target)]
        distances.append(furthest_joint(*runs))
    return f"{len(distances)} captures, with every joint within {max(distances):.1e} m of x86-64"


def visit(target: Target, program: str, before: list[str], after: list[str]) -> str:
    """Gives the program a token for a room with a walking hero, between those arguments."""
    with NATIVE.start("one_visit_server", "owner", cwd=ROOT) as server:
        return target.run(program, *before, server.line(), *after)


def main(programs: str, library: str, *runner: str) -> None:
    is_windows = library.endswith(".dll")
    target = Target(Path(programs).resolve(), list(runner), ".exe" if is_windows else "")
    if is_windows:
        with target.start("load_and_unload", "--spoil-heap") as spoiler:
            expect(heap_warnings(spoiler.outputs()[1]), "Wine to warn of a block freed twice")

    with tempfile.TemporaryDirectory() as folder:
        print(" ", replay_captures(target, Path(folder)), flush=True)
        print(" ", live_crowd.check(target, Path(folder)), flush=True)
    visit(target, "load_and_unload", [library], [])
    for example in ("client_shared", "client_static"):
        lines = set(visit(target, example, [], ["2"]).splitlines())
        expect(sum(" is at " in line for line in lines) == 2, f"{example} to show motion: {lines}")
    print("  the library unloads, and the C example runs with either form of it")


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except Failure as failure:
        sys.exit(f"{sys.argv[1]}: {failure}")
