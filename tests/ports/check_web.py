"""usage: check_web.py PROGRAMS

Replays the stored captures in WebAssembly, under Node.js, and compares them with the host's build.
tests/client_sdk/web tests the rest, through the npm package.
"""

import sys
import tempfile
from pathlib import Path

from check import replay_captures
from target import Failure, Target

if __name__ == "__main__":
    try:
        with tempfile.TemporaryDirectory() as folder:
            print(" ", replay_captures(Target(Path(sys.argv[1]), ["node"], ".cjs"), Path(folder)))
    except Failure as failure:
        sys.exit(f"{sys.argv[1]}: {failure}")
