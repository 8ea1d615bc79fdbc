"""The NURL programs that the suites build, and caches in a known state."""

import os
import re
import shutil
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path

from harness.settings import ROOT
from harness.timing import CannotMeasure, Command, output, run, seconds

FOLDER = ROOT / "bench/kernels"
EMPTY_MAIN = "@ main → i { ^ 0 }\n"


@dataclass
class Kernel:
    name: str
    kind: str
    small: int
    size: int

    @property
    def source(self) -> Path:
        return FOLDER / f"{self.name}.nu"

    def twin_build(self) -> Command:
        twin = self.source.with_suffix(".c")
        # Only where it is needed, since it slows the link.
        libraries = ["-lm"] * (b"<math.h>" in twin.read_bytes())
        return [clang(), "-O2", twin, *libraries, "-o", "twin"]

    def runs(self, *programs: str) -> list[Command]:
        """The timed run of each build, once they agree."""
        commands: list[Command] = [[program, str(self.size)] for program in programs]
        if len(set(map(output, commands))) != 1:
            raise CannotMeasure(f"{self.name}: the checksums differ")
        return commands


KERNELS = [
    Kernel(name, **fields)
    for name, fields in tomllib.loads((FOLDER / "kernels.toml").read_text("utf-8")).items()
]


def clang() -> str:
    names = [os.environ.get("CLANG", ""), *(f"clang-{n}" for n in range(40, 14, -1))]
    return next(filter(shutil.which, names), "clang")


def write(name: str, text: str) -> Path:
    path = Path(name).absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
    return path


def generated(lines: int, *flags: str) -> Path:
    """The main file of a program of about that many lines."""
    folder = Path(f"lines{lines}{'-one' * ('--one-function' in flags)}").absolute()
    return Path(output([sys.executable, FOLDER / "generate.py", str(lines), folder, *flags])[:-1])


def generated_as_one_text(lines: int) -> str:
    """Its modules joined, since an editor's worst case is one long buffer."""
    files = sorted(generated(lines).parent.glob("*.nu"), reverse=True)
    text = "\n".join(path.read_text("utf-8") for path in files)
    return re.sub(r"^\$ `mod\d+\.nu`\n", "", text, flags=re.MULTILINE)


def trivial_tests(count: int) -> str:
    tests = "".join(f"@ test_{n} → v {{ ( assert_eq + {n} 1 {n + 1} ) }}\n" for n in range(count))
    return "$ `stdlib/std/testing.nu`\n" + tests


def cache_after(source: Path, *flags: str) -> Path:
    """A cache that has seen that one build."""
    cache = Path(f"after-{source.stem}{''.join(flags)}{os.environ.get('CC', '')}").absolute()
    if not cache.exists():
        run(["nurl", *flags, source, "seen"], NURL_CACHE_DIR=cache)
    return cache


def bare_cache(*flags: str) -> Path:
    """It knows the compiler, but none of a program's code."""
    return cache_after(write("empty.nu", EMPTY_MAIN), *flags)


def build_with(caches: list[Path], command: Command) -> float:
    """The time of a build whose cache holds just what those do."""
    working = Path(os.environ["NURL_CACHE_DIR"])
    shutil.rmtree(working, ignore_errors=True)
    for cache in caches:
        shutil.copytree(cache, working, dirs_exist_ok=True)
    return seconds(command)
