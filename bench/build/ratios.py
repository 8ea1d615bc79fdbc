#!/usr/bin/env python3
"""Prints each ratio of docs/performance.md beside its target. The two sides of a ratio take turns in one run."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median

KERNELS = Path(__file__).resolve().parents[1] / "kernels"
FIRST_BUILD_TARGETS = {"scalar": 0.75, "containers": 1.5}
EMPTY_MAIN = "@ main → i { ^ 0 }\n"

Command = Sequence[str | Path]


@dataclass
class Kernel:
    name: str
    kind: str
    small: int
    size: int

    def source(self, extension: str) -> Path:
        return KERNELS / f"{self.name}.{extension}"


@dataclass
class Cost:
    seconds: float
    peak_kib: int


def run(*commands: Command, **variables: str | Path) -> Cost:
    """Runs the commands side by side, without a shell."""
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    start = time.perf_counter()
    children = [
        subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)
        for command in commands
    ]
    peak = 0
    for child in children:
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode, peak = status, max(peak, usage.ru_maxrss)
        if status:
            raise SystemExit(f"failed: {child.args!r}")
    return Cost(time.perf_counter() - start, peak)


def seconds(*commands: Command) -> float:
    return run(*commands).seconds


def verdict(what: str, value: float, target: float, form: str, at_least: bool = False) -> None:
    met = value >= target if at_least else value <= target
    bound = "at least" if at_least else "at most"
    print(f"  {what}: {value:{form}} ({bound} {target:{form}}: {'met' if met else 'MISSED'})")


@dataclass
class Bench:
    binaries: Path
    clang: str
    kernels: list[Kernel]
    rounds: int
    folder: Path

    def medians(self, *sides: Callable[[], float]) -> list[float]:
        rounds = [[side() for side in sides] for _ in range(self.rounds)]
        return [median(times) for times in zip(*rounds, strict=True)]

    def nurl(self, source: Path, *flags: str, out: str = "ours") -> Command:
        return [self.binaries / "nurl", *flags, source, self.folder / out]

    def twin(self, kernel: Kernel) -> Command:
        # Only where it is needed, since it slows the link.
        libraries = ["-lm"] * (b"<math.h>" in kernel.source("c").read_bytes())
        return [self.clang, "-O2", kernel.source("c"), *libraries, "-o", self.folder / "twin"]

    def write(self, name: str, text: str) -> Path:
        (self.folder / name).write_text(text, "utf-8")
        return self.folder / name

    def generated(self, lines: int, *flags: str) -> Path:
        script = [sys.executable, str(KERNELS / "generate.py"), str(lines)]
        folder = self.folder / f"lines{lines}{'-one' * ('--one-function' in flags)}"
        return Path(subprocess.check_output([*script, folder, *flags], text=True).strip())

    def cache_after(self, source: Path) -> Path:
        """A cache that has seen that one build."""
        cache = self.folder / f"after-{source.stem}"
        if not cache.exists():
            run(self.nurl(source), NURL_CACHE_DIR=cache)
        return cache

    def bare_cache(self) -> Path:
        return self.cache_after(self.write("empty.nu", EMPTY_MAIN))

    def build_with(self, caches: list[Path], command: Command) -> float:
        """The time of a build whose cache holds just what those do."""
        working = Path(os.environ["NURL_CACHE_DIR"])
        shutil.rmtree(working, ignore_errors=True)
        for cache in caches:
            shutil.copytree(cache, working, dirs_exist_ok=True)
        return seconds(command)

    def instructions(self, program: Path, *args: str | Path) -> int:
        count = [self.binaries / "nurl-wb", "perf", "count", program, "--json", "-", "--", *args]
        counted = subprocess.run(count, capture_output=True, check=True, cwd=self.folder)
        return int(json.loads(counted.stdout)["instructions"])

    def small(self) -> None:
        print("Small builds, over clang -O2 on the twin. The cache has seen:")
        print(f"{'':28}{'clang ms':>9}{'empty main':>12}{'the others':>12}{'this build':>12}")
        rows = []
        for kernel in self.kernels:
            build = self.nurl(kernel.source("nu"))
            others = [
                self.cache_after(other.source("nu")) for other in self.kernels if other != kernel
            ]
            clang, *ours = self.medians(
                partial(seconds, self.twin(kernel)),
                partial(self.build_with, [self.bare_cache()], build),
                partial(self.build_with, [self.bare_cache(), *others], build),
                partial(seconds, build),
            )
            ratios = [each / clang for each in ours]
            rows.append((kernel.kind, ratios))
            figures = "".join(f"{ratio:12.3f}" for ratio in ratios)
            print(f"{kernel.name:16}{kernel.kind:12}{clang * 1e3:9.1f}{figures}")
        for kind, target in FIRST_BUILD_TARGETS.items():
            for column, seen in enumerate(["an empty main", "the others"]):
                if firsts := [ratios[column] for own, ratios in rows if own == kind]:
                    what = f"{kind} after {seen}: mean {geometric_mean(firsts):.2f}, worst"
                    verdict(what, max(firsts), target, ".2f")
        verdict("unchanged, worst", max(ratios[2] for _, ratios in rows), 0.1, ".3f")

    def large(self) -> None:
        print("Builds of 20,000 lines")
        main, cores = self.generated(20_000), len(os.sched_getaffinity(0))
        edits = iter(range(1, 1000))

        def cold(*flags: str) -> float:
            return self.build_with([self.bare_cache()], self.nurl(self.generated(20_000), *flags))

        def after_an_edit() -> float:
            time_taken = seconds(self.nurl(self.generated(20_000, "--edit", str(next(edits)))))
            run(self.nurl(self.generated(20_000)))
            return time_taken

        module = self.folder / "module.ll"
        run(self.nurl(self.generated(2_000), "--emit-ir", out=module.name))
        clangs: list[Command] = [
            [self.clang, "-O2", "-c", module, "-o", self.folder / f"{core}.o"]
            for core in range(cores)
        ]
        whole, split, alone, together = self.medians(
            partial(cold, "--split=0"),
            cold,
            partial(seconds, clangs[0]),
            partial(seconds, *clangs),
        )
        rebuilds = [after_an_edit() for _ in range(3 * self.rounds)]
        print(f"  cold: {split:.2f} s in parts, {whole:.2f} s as one module")
        print(f"  unchanged: {seconds(self.nurl(main)) * 1e3:.1f} ms")
        what = f"one line edited, over cold: median {median(rebuilds) / split:.3f}, worst"
        verdict(f"{what} of {len(rebuilds)}", max(rebuilds) / split, 0.25, ".3f")
        ours, theirs = whole / split, cores * alone / together
        what = f"parts gain {ours:.2f}x, and {cores} independent clang runs {theirs:.2f}x; share"
        verdict(what, ours / theirs, 0.85, ".0%", at_least=True)

    def split(self) -> None:
        print("Instructions, over those of one module")
        print(f"{'':16}{'in parts':>10}{'by default':>12}")
        programs = [("20,000 lines", self.generated(20_000), 12, 20)] + [
            (kernel.name, kernel.source("nu"), 4, kernel.size) for kernel in self.kernels
        ]
        growths = []
        for name, source, parts, size in programs:
            counts = []
            for flags in (["--split=0"], [f"--split={parts}"], []):
                run(self.nurl(source, *flags))
                counts.append(self.instructions(self.folder / "ours", str(size)))
            growths += [count / counts[0] - 1 for count in counts[1:]]
            print(f"{name:16}{growths[-2]:+10.2%}{growths[-1]:+12.2%}")
        verdict("worst", max(growths), 0.005, "+.2%")

    def front_end(self) -> None:
        print("The front end, from source to IR")
        nurlc = self.binaries / "nurlc"
        source = self.write("json.nu", "$ `stdlib/ext/json.nu`\n" + EMPTY_MAIN)
        millions = self.instructions(nurlc, source) / 1e6
        verdict("million instructions for an empty main with JSON", millions, 15, ".1f")
        for shape, flags in [("in modules", []), ("in one function", ["--one-function"])]:
            costs = []
            for size in (20_000, 200_000):
                main = self.generated(size, *flags)
                lines = sum(file.read_bytes().count(b"\n") for file in main.parent.glob("*.nu"))
                runs = [run([nurlc, main]) for _ in range(self.rounds)]
                taken, peak = median(cost.seconds for cost in runs), runs[0].peak_kib
                costs.append((taken / lines, peak / lines))
                what = f"{lines:,} lines {shape}, in {peak >> 10} MiB; lines a second"
                verdict(what, lines / taken, 250_000, ",.0f", at_least=True)
            time_growth, memory_growth = (big / small for small, big in zip(*costs, strict=True))
            print(
                f"  a line then costs {time_growth:.2f}x the time, {memory_growth:.2f}x the memory"
            )

    def run_time(self) -> None:
        print("Run time, over the twin's")
        ratios = []
        for kernel in self.kernels:
            run(self.nurl(kernel.source("nu")), self.twin(kernel))
            sides: list[Command] = [
                [self.folder / name, str(kernel.size)] for name in ("ours", "twin")
            ]
            if len({subprocess.check_output(side) for side in sides}) != 1:
                raise SystemExit(f"{kernel.name}: the checksums differ")
            ours, theirs = self.medians(*(partial(seconds, side) for side in sides))
            ratios.append(ours / theirs)
            print(f"{kernel.name:16}{theirs * 1e3:7.0f} ms{ratios[-1]:7.2f}")
        verdict("geometric mean", geometric_mean(ratios), 1.0, ".2f")
        verdict("worst", max(ratios), 1.2, ".2f")


SECTIONS = {
    "small": Bench.small,
    "large": Bench.large,
    "split": Bench.split,
    "front-end": Bench.front_end,
    "run-time": Bench.run_time,
}


def main() -> None:
    table = tomllib.loads((KERNELS / "kernels.toml").read_text("utf-8"))
    clangs = [os.environ.get("CLANG", ""), *(f"clang-{n}" for n in range(40, 14, -1)), "clang"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binaries", type=Path, help="the folder of nurl, nurlc and nurl-wb")
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=SECTIONS)
    parser.add_argument("--kernels", nargs="+", choices=table, default=table, metavar="NAME")
    parser.add_argument("--rounds", type=int, default=5, help="each time is the median of these")
    arguments = parser.parse_args()
    clang = next(filter(shutil.which, clangs), None) or sys.exit("no clang is on PATH")
    kernels = [Kernel(name, **table[name]) for name in arguments.kernels]
    for name in [name for name in os.environ if name.startswith("NURL_")]:
        del os.environ[name]
    with tempfile.TemporaryDirectory() as folder:
        os.environ["NURL_CACHE_DIR"] = f"{folder}/cache"
        bench = Bench(arguments.binaries.resolve(), clang, kernels, arguments.rounds, Path(folder))
        for section in arguments.only:
            SECTIONS[section](bench)


if __name__ == "__main__":
    main()
