"""The command line of the harness, and the surroundings in which a suite runs."""

import argparse
import contextlib
import os
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from harness.timing import CannotMeasure

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = ROOT / "bench/programs"


def absolute(text: str) -> Path:
    return Path(text).resolve()


def command_line(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--dry-run", action="store_true", help="only check the arguments")
    return parser


def parse(parser: argparse.ArgumentParser) -> argparse.Namespace:
    arguments = parser.parse_args()
    if arguments.dry_run:
        parser.exit()
    return arguments


@dataclass
class Settings:
    binaries: Path
    inputs: Path | None
    chosen_rounds: int | None

    @staticmethod
    def add_to(parser: argparse.ArgumentParser) -> None:
        parser.add_argument(
            "--binaries",
            type=absolute,
            default=ROOT / "target/release",
            metavar="DIR",
            help="the folder of nurl, nurlc and nurl-wb",
        )
        parser.add_argument(
            "--inputs",
            type=absolute,
            metavar="DIR",
            help="the third-party inputs that docs/performance.md lists",
        )
        parser.add_argument("--rounds", type=int, metavar="N", help="in place of each suite's own")

    @staticmethod
    def of(arguments: argparse.Namespace) -> "Settings":
        return Settings(arguments.binaries, arguments.inputs, arguments.rounds)

    def rounds(self, usual: int) -> int:
        return self.chosen_rounds or usual

    def input(self, name: str) -> Path:
        if not self.inputs or not (self.inputs / name).exists():
            raise CannotMeasure(f"it needs `{name}` in the folder of --inputs")
        return self.inputs / name

    @contextlib.contextmanager
    def clean_desk(self) -> Iterator[None]:
        """An empty current folder and build cache, and the binaries first on PATH."""
        if not (self.binaries / "nurl-wb").exists():
            raise CannotMeasure(f"no nurl-wb in {self.binaries}: run `cargo build --release`")
        kept = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("NURL_", "GITHUB_"))
        }
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            path = f"{self.binaries}:{kept['PATH']}"
            ours = {"NURL_CACHE_DIR": f"{folder}/.cache", "PATH": path}
            with mock.patch.dict(os.environ, kept | ours, clear=True):
                yield
