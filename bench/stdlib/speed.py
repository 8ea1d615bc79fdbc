#!/usr/bin/env python3
"""Times the library's hot paths beside Rust's, and prints our time over theirs.

speed.py NURL [WORKLOAD...]
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from random import Random

HERE = Path(__file__).resolve().parent
PEER_TARGET = HERE.parents[1] / "target/stdlib-peer"
ROUNDS = 5
SIZES = (100, 10_000, 1_000_000)
WORKLOADS = [
    "vec-push-pop",
    "vec-index",
    "string-build",
    "string-pieces",
    "map-ints",
    "map-strings",
    "sort-ints",
    "sort-strings",
]


def record(rng: Random) -> object:
    return {
        "id": rng.randrange(10**9),
        "user": {
            "name": f"user{rng.randrange(999)}",
            "active": rng.random() < 0.5,
            "team": None,
        },
        "tags": rng.sample(["error", "db", "slow", "retry"], 2),
        "took": round(rng.random() * 100, 3),
    }


def point(rng: Random) -> object:
    return [[rng.uniform(-180, 180), rng.uniform(-90, 90)] for _ in range(4)]


def integers(rng: Random) -> object:
    return [rng.randrange(1000) for _ in range(16)]


def prose(rng: Random) -> object:
    return " ".join(rng.choices(["lorem", "ipsum", "dolor", "sit", "amet,", '"é"\n'], k=60))


DOCUMENTS: dict[str, Callable[[Random], object]] = {
    "json-records": record,
    "json-floats": point,
    "json-integers": integers,
    "json-text": prose,
}


def ratio(programs: list[Path], args: list[str]) -> float:
    """The programs take turns, and the fastest run of each counts."""
    runs = [
        [subprocess.check_output([program, *args], text=True).split() for program in programs]
        for _ in range(ROUNDS)
    ]
    if len({checksum for run in runs for checksum, _ in run}) != 1:
        raise SystemExit(f"{args}: the checksums differ: {runs[0]}")
    ours, theirs = (min(int(run[side][1]) for run in runs) for side in (0, 1))
    return ours / theirs


def main(nurl: str, *chosen: str) -> None:
    cargo = ["cargo", "build", "-q", "--release", "--target-dir", str(PEER_TARGET)]
    subprocess.run(cargo, cwd=HERE / "peer", check=True)
    with tempfile.TemporaryDirectory() as folder:
        ours, document = Path(folder, "ours"), Path(folder, "document.json")
        subprocess.run([nurl, HERE / "ours.nu", ours], check=True)
        programs = [ours, PEER_TARGET / "release/stdlib-peer"]
        print(f"{'items':16}" + "".join(f"{size:>11,}" for size in SIZES))
        for name in chosen or [*WORKLOADS, *DOCUMENTS]:
            ratios = []
            for size in SIZES:
                args = [name, str(size)]
                if make := DOCUMENTS.get(name):
                    rng = Random(1)
                    document.write_text(json.dumps([make(rng) for _ in range(size // 10)]))
                    args = ["json", str(size // 10), str(document)]
                ratios.append(ratio(programs, args))
            print(f"{name:16}" + "".join(f"{each:11.2f}" for each in ratios), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
