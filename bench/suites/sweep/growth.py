"""Runs jobs at three sizes, and says how their cost grows."""

import contextlib
import math
import os
import shlex
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from harness.settings import Settings
from harness.tables import Table, mib, ms, times
from harness.timing import run_for_peak

SMALL_LIMIT = 0.1
# Ten times the input, with room for a sort's logarithm and for the processor's caches.
GROWTH_LIMIT = 13
# A slower job is timed once.
REPEAT_UNDER_SECONDS = 1

Spent = tuple[float, int]
"""Seconds, and peak bytes or 0."""


@dataclass
class Job:
    """A command line, with `< FILE` at its end if it reads one."""

    line: str
    status: int = 0
    # Repeating it would change it, as a build fills the cache.
    once: bool = False
    # Most of its time is another program's, such as clang's, so SMALL_LIMIT does not apply.
    waits: bool = False

    def spent(self, rounds: int) -> Spent:
        line, _, stdin = self.line.partition(" < ")
        runs: list[Spent] = []
        for _ in range(1 if self.once else rounds):
            runs.append(run_for_peak(shlex.split(line), stdin or os.devnull, [self.status]))
            if runs[-1][0] > REPEAT_UNDER_SECONDS:
                break
        return min(runs)


class Sweep:
    def __init__(self, name: str, settings: Settings) -> None:
        headings = [name, "Small", "Large", "Ten times", "Growth", "RSS then", "Growth"]
        self.table, self.rounds = Table(headings), settings.rounds(3)

    def measure(
        self,
        unit: str,
        small: int,
        large: int,
        at_size: Callable[[int], dict[str, Spent]],
        is_limited: Callable[[str], bool] = lambda _: True,
    ) -> None:
        """Calls `at_size` in an empty folder for each size, and adds a row for each of its names."""
        results = []
        for size in (small, large, 10 * large):
            Path("input").mkdir()
            with contextlib.chdir("input"):
                results.append(at_size(size))
            shutil.rmtree("input")
        self.table.add(f"*{unit}: {small:,}; {large:,}; {10 * large:,}*")
        for name in results[0]:
            (least, _), (some, some_bytes), (most, most_bytes) = (each[name] for each in results)
            limit = SMALL_LIMIT if is_limited(name) else math.inf
            cells = [ms(least, limit), ms(some), ms(most), times(most / some, at_most=GROWTH_LIMIT)]
            if most_bytes:
                cells += [mib(most_bytes), times(most_bytes / some_bytes, at_most=GROWTH_LIMIT)]
            self.table.add(name if is_limited(name) else f"{name} †", *cells)

    def commands(
        self,
        unit: str,
        small: int,
        large: int,
        prepare: Callable[[int], object],
        jobs: dict[str, Job],
    ) -> None:
        """The jobs run in order, so one may use what another wrote."""

        def at_size(size: int) -> dict[str, Spent]:
            prepare(size)
            return {name: job.spent(self.rounds) for name, job in jobs.items()}

        self.measure(unit, small, large, at_size, lambda name: not jobs[name].waits)

    def sizeless(self, jobs: dict[str, Job]) -> None:
        self.table.add("*No input*")
        for name, job in jobs.items():
            limit, mark = (math.inf, " †") if job.waits else (SMALL_LIMIT, "")
            self.table.add(name + mark, ms(job.spent(self.rounds)[0], limit))
