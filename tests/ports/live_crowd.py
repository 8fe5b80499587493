"""A port's client follows analog players on a live daemon, and is compared with that daemon."""

import contextlib
import json
import math
import secrets
import shutil
import statistics
import urllib.error
import urllib.request
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from target import NATIVE, PATIENCE, Running, Target, expect

ROOT = Path(__file__).parents[2]
PLAYERS = 12
SECONDS = 8
KINDS = ["", "played", "stopped", "ended", "looped", "marker", "entered", "left", "state"]
# The error between ticks is a few millimetres; a player goes 75 mm in a frame.
MEDIAN_ERROR = 0.005

Event = tuple[int, str, str, str]  # Its tick, kind, track and name.
Events = dict[str, list[Event]]  # By character.


class Room:
    """The daemon's default room, over HTTP."""

    def __init__(self, admin: str, secret: str) -> None:
        self.address = f"http://{admin}/v1/rooms/default"
        self.headers = {"Authorization": f"Bearer {secret}"}

    def open(self, path: str) -> Any:
        request = urllib.request.Request(self.address + path, headers=self.headers)
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        return direct.open(request, timeout=PATIENCE)

    def joint(self, character: str, time: str, joint: str) -> list[float]:
        with self.open(f"/characters/{character}?time={time}") as answer:
            return list(json.load(answer)["joints"][joint][:3])


def tick_of(time: float) -> int:
    return round(time * 30)


@contextlib.contextmanager
def daemon(folder: Path) -> Iterator[tuple[str, Room]]:
    NATIVE.run("posewire", "keygen", "-o", folder / "klucz żółwia")
    secret = secrets.token_hex()
    (folder / "secret").write_text(secret)
    (folder / "config.toml").write_text("[room_defaults]\nhistory = 10\n")
    flags = "--listen 127.0.0.1:0 --admin 127.0.0.1:0 --drain 0 --log-level error".split()
    files = [
        "--key-file",
        "klucz żółwia",
        "--admin-secret-file",
        "secret",
        "--config",
        "config.toml",
    ]
    with NATIVE.start("posewired", *flags, *files, cwd=folder) as running:
        ready = json.loads(running.line())
        yield ready["listen"], Room(ready["admin"], secret)


def read_truth(feed: Any) -> Events:
    """Until every player has left."""
    truth: Events = defaultdict(list)
    left = 0
    while left < PLAYERS:
        line = feed.readline()
        expect(line, "the daemon's feed to go on")
        event = json.loads(line[5:]) if line.startswith(b"data:") else {}
        if event.get("event") in KINDS:
            what = (event["event"], event.get("track", ""), event.get("name", ""))
            truth[event["character"]].append((tick_of(event["time"]), *what))
            left += event["event"] == "left"
    return truth


def read_follower(follower: Running, room: Room) -> tuple[Events, list[float]]:
    """Gives its events, and how far each joint that it printed is from the daemon's."""
    events: Events = defaultdict(list)
    errors = []
    left = 0
    while left < PLAYERS:
        kind, time, character, *rest = follower.line().split("\t")
        if kind == "event":
            events[character].append((tick_of(float(time)), KINDS[int(rest[0])], rest[1], rest[2]))
            left += KINDS[int(rest[0])] == "left"
            continue
        # The display is behind, so at the end it shows characters that are gone.
        with contextlib.suppress(urllib.error.HTTPError):
            true = room.joint(character, time, rest[0])
            errors.append(math.dist(true, [float(number) for number in rest[1:]]))
    follower.finish()
    return events, errors


def compare(mode: str, truth: Events, events: Events, errors: list[float]) -> str:
    expect(sorted(events) == sorted(truth), f"all the players in {mode} mode")
    count = 0
    for character, (entry, *seen) in events.items():
        # A character enters once its rig and clips have come, and then tells what it is playing.
        wanted = [each for each in truth[character] if each[0] > entry[0] and each[1] != "left"]
        got = [each for each in seen if each[0] > entry[0] and each[1] != "left"]
        expect(got == wanted, f"{character}'s events in {mode} mode:\n{wanted}\nand not:\n{got}")
        count += len(got)
    expect(count >= 10 * PLAYERS, f"a crowd's events in {mode} mode, not {count}")
    expect(len(errors) >= 30, f"timely poses in {mode} mode, not {len(errors)}")
    error = statistics.median(errors)
    expect(error < MEDIAN_ERROR, f"the daemon's poses in {mode} mode, not ones {error} m away")
    return f"{mode}: {count} events, each once; median error {error * 1000:.2f} mm"


def check(target: Target, folder: Path) -> str:
    shutil.copy(ROOT / "examples/assets/beacon.mc3.xml", folder / "φάρος.mc3.xml")
    with ThreadPoolExecutor() as threads, contextlib.ExitStack() as stack:
        server, room = stack.enter_context(daemon(folder))
        followers = {}
        for mode in ("joints", "hybrid"):
            follower = stack.enter_context(target.start("follow_crowd", server, mode, cwd=folder))
            said = threads.submit(follower.line).result(PATIENCE)
            expect(said == "connected\t", f"a connection and an upload, not {said!r}")
            followers[mode] = threads.submit(read_follower, follower, room)
        truth = threads.submit(read_truth, room.open("/events"))

        # What the bots make of their own run is not this test's business.
        crowd = f"bots --analog --clients 2 --characters {PLAYERS} --seconds {SECONDS} --timeout 25"
        where = ["--server", server, "--key-file", "klucz żółwia"]
        with NATIVE.start("posewire", *crowd.split(), *where, cwd=folder) as bots:
            report, complaints = bots.outputs()
        expect(report, f"the bots to run, but they said:\n{complaints}")
        reports = [
            compare(mode, truth.result(PATIENCE), *seen.result(PATIENCE))
            for mode, seen in followers.items()
        ]
    expect(list(folder.glob("кэш/动画/*.clip")), "clips in the cache folder")
    return "; ".join(reports)
