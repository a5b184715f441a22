"""A long random walk in Chromium: python -m benchmarks.random_walk [STEPS [SEED…]]"""

import sys
import tempfile
from pathlib import Path

from tests.support.browser import Visitor, chromium, server
from tests.support.random_walk import OFFLINE, Walk


def main(steps=300, *seeds):
    with tempfile.TemporaryDirectory() as name, chromium() as browser:
        folder = Path(name)
        with server(folder, env=OFFLINE) as address:
            for seed in seeds or [1]:
                visitor = Visitor(browser, address)
                walk = Walk(visitor, folder, seed)
                try:
                    counts = walk.run(steps)
                finally:
                    print((folder / "server.log").read_text().partition("Unexpected")[2])
                print(f"Seed {seed}: {steps} steps, {len(walk.tried)} different controls.")
                print(", ".join(f"{count} {kind}" for kind, count in sorted(counts.items())))
                visitor.page.close()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
