"""Runs analog bots against a real daemon through loss, changes of address, stalls and a crash.

Usage: soak.py FOLDER_OF_PROGRAMS SECONDS [FLAG_FOR_BOTS...]. All of it stays on loopback.
"""

import collections
import json
import random
import select
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from pathlib import Path

LOSS = 0.05
DELAY = 0.04  # Each way.
Address = tuple[str, int]


def udp_socket() -> socket.socket:
    result = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    result.bind(("127.0.0.1", 0))
    return result


class Router:
    """A lossy NAT, which gives each client a port of its own towards the daemon."""

    def __init__(self) -> None:
        self.front = udp_socket()
        self.address = "127.0.0.1:%d" % self.front.getsockname()[1]
        self.daemon: Address = ("127.0.0.1", 0)
        self.rebind = threading.Event()

    def run(self) -> None:
        ports: dict[Address, socket.socket] = {}
        held: collections.deque[tuple[float, bytes, Address, bool]] = collections.deque()
        while True:
            if self.rebind.is_set():
                self.rebind.clear()
                for port in ports.values():
                    port.close()
                ports.clear()
            clients = {port: client for client, port in ports.items()}
            for ready in select.select([self.front, *clients], [], [], 0.002)[0]:
                datagram, sender = ready.recvfrom(2048)
                if random.random() >= LOSS:
                    client = clients.get(ready, sender)
                    held.append((time.monotonic() + DELAY, datagram, client, ready is self.front))
            while held and held[0][0] <= time.monotonic():
                _, datagram, client, upward = held.popleft()
                if not upward:
                    self.front.sendto(datagram, client)
                    continue
                if client not in ports:
                    ports[client] = udp_socket()
                ports[client].sendto(datagram, self.daemon)


class Daemon:
    def __init__(self, programs: Path, key: Path, router: Router) -> None:
        self.secret = key.read_text().strip()
        self.process = subprocess.Popen(
            [programs / "posewired", "--listen=127.0.0.1:0", "--admin=127.0.0.1:0"]
            + ["--advertise", router.address, "--key-file", key, "--admin-secret-file", key]
            + ["--log-level=error"],
            stdout=subprocess.PIPE,
        )
        assert self.process.stdout is not None
        self.ready = json.loads(self.process.stdout.readline())

    def open_to(self, router: Router) -> None:
        router.daemon = ("127.0.0.1", int(self.ready["listen"].split(":")[1]))

    def call(self, route: str, body: bytes | None = None) -> bytes:
        headers = {"Authorization": "Bearer " + self.secret}
        request = urllib.request.Request("http://" + self.ready["admin"] + route, body, headers)
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(request, timeout=30) as response:
            return bytes(response.read())

    def stall(self, seconds: float) -> None:
        self.process.send_signal(signal.SIGSTOP)
        time.sleep(seconds)
        self.process.send_signal(signal.SIGCONT)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


def soak(programs: Path, seconds: int, flags: list[str], key: Path) -> int:
    router = Router()
    daemon = Daemon(programs, key, router)
    daemon.open_to(router)
    threading.Thread(target=router.run, daemon=True).start()
    # Nothing bounds a pose's error in a stall. It is the events that must all arrive.
    bots = subprocess.Popen(
        [programs / "posewire", "bots", "--analog", "--server", router.address, "--key-file", key]
        + ["--seconds", str(seconds), "--max-error", "1000", *flags]
    )
    try:
        turns = seconds // 15 - 1
        for turn in range(1, turns + 1):
            time.sleep(14)
            if turn == (turns + 1) // 2:
                state = daemon.call("/v1/rooms/default/state")
                daemon.kill()
                daemon = Daemon(programs, key, router)
                answer = json.loads(daemon.call("/v1/rooms/default/commands", state))
                print("restored", len(answer["outcomes"]), "commands", flush=True)
                if answer["refused"] > 0:
                    print([each for each in answer["outcomes"] if not each["ok"]])
                    return 1
                daemon.open_to(router)
            elif turn % 4 == 0:
                daemon.stall(3)
            else:
                router.rebind.set()
        return bots.wait()
    finally:
        bots.kill()
        daemon.kill()


def main() -> int:
    programs = Path(sys.argv[1])
    with tempfile.TemporaryDirectory() as folder:
        key = Path(folder) / "key"
        subprocess.run([programs / "posewire", "keygen", "-o", key], check=True)
        return soak(programs, int(sys.argv[2]), sys.argv[3:], key)


if __name__ == "__main__":
    sys.exit(main())
