"""`coverage report` beside fastcov and grcov, and its page in a browser."""

import contextlib
import shutil
import struct
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from harness.settings import Settings
from harness.tables import Table, mib, ms, times
from harness.timing import Command, medians, run, run_for_peak, seconds

COPIES = 10
STAMP_OFFSET = 8


@dataclass(frozen=True)
class Case:
    compiler: str
    layout: str
    output: str
    peer: str
    target: float


CASES = {
    "gcc to lcov": Case("gcc", "one", "lcov", "fastcov", 10),
    "gcc to lcov, ten builds": Case("gcc", "builds", "lcov", "fastcov", 10),
    "clang to lcov": Case("clang", "one", "lcov", "grcov", 2.5),
    "clang to lcov, ten builds": Case("clang", "builds", "lcov", "grcov", 2.5),
    "clang to lcov, ten runs": Case("clang", "runs", "lcov", "grcov", 2),
    "lcov to HTML": Case("clang", "one", "html", "grcov", 3),
}


def lay_out(corpus: Path, case: Case, scratch: Path) -> list[Path]:
    """Copies the build. Each of ten `builds` gets its own stamps, so none can be shared."""
    scratch.mkdir()
    (scratch / "src").symlink_to(corpus / "src")
    copies = []
    for number in range(1 if case.layout == "one" else COPIES):
        copy = scratch / "copies" / f"c{number}"
        shutil.copytree(corpus / case.compiler / "obj", copy)
        copies.append(copy)
        for path in copy.rglob("*.gc??") if case.layout == "builds" else []:
            with path.open("r+b") as file:
                file.seek(STAMP_OFFSET)
                file.write(struct.pack("<I", number + 1))
    return copies


def commands(case: Case, copies: list[Path], out: Path) -> list[Command]:
    """Ours and the peer's, to be run in the first copy."""
    inputs = {"one": ["."], "builds": [".."], "runs": list(map(str, copies))}[case.layout]
    ours = ["nurl-wb", "coverage", "report", *inputs, "--all"]
    ours += [f"--{case.output}", str(out / "ours")]
    if case.peer == "fastcov":
        peer = ["fastcov", "-B", "-n", "-l", "-q", "-d", *inputs]
    else:
        peer = ["grcov", *inputs, "-s", ".", "--branch", "-t", case.output]
        peer += ["--no-demangle"] if case.output == "lcov" else []
    if case.output == "html":
        # grcov writes no page for a source outside its root, so both start from a tracefile.
        tracefile = str(out / "all.info")
        run([*ours[:4], "-q", "--lcov", tracefile])
        ours[3:5] = [tracefile]
        peer[1:4] = [tracefile, "-s", str((out / "src").resolve())]
    return [ours, [*peer, "-o", str(out / "peer")]]


def coverage(settings: Settings) -> Table:
    table = Table(["Coverage job", "Ours", "RSS", "Peer", "Its time", "Its RSS", "Lead", "Target"])
    scratch = Path("case").absolute()
    for name, case in CASES.items():
        copies = lay_out(settings.input("coverage"), case, scratch)
        with contextlib.chdir(copies[0]):
            both = commands(case, copies, scratch)
            (_, our_peak), (first, their_peak) = map(run_for_peak, both)
            rounds = settings.rounds(3 if first > 1 else 9)
            ours, theirs = medians(rounds, *(partial(seconds, command) for command in both))
        shutil.rmtree(scratch)
        peer = [case.peer, ms(theirs), mib(their_peak)]
        lead = [times(theirs / ours, at_least=case.target), f"{case.target}x"]
        table.add(name, ms(ours), mib(our_peak, at_most=their_peak), *peer, *lead)
    return table


def page(settings: Settings) -> Table:
    from harness.browser import longest_tasks  # Few suites need playwright.

    counts, path = settings.input("coverage") / "clang/obj", Path("page.html")
    run(["nurl-wb", "coverage", "report", counts, "--html", path])
    loading, scrolling = longest_tasks(path, "sqlite3.c")
    table = Table(["Page", "Size", "Longest task, loading", "Scrolling `sqlite3.c`", "Target"])
    size = mib(path.stat().st_size)
    table.add("The corpus's coverage", size, ms(loading), ms(scrolling, at_most=0.1), "100 ms")
    return table
