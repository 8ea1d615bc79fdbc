"""The commands of `nurl-wb`."""

import shutil
from collections.abc import Callable
from pathlib import Path

from harness.addresses import addresses
from harness.nurl_programs import generated, trivial_tests, write
from harness.settings import PROGRAMS, Settings
from harness.tables import Table
from harness.timing import run

from . import c_project
from .growth import Job, Sweep

CI_FILES = "--markdown o.md --junit o.xml --sarif o.sarif"
PROFILES = "--flamegraph o.svg --folded o.folded --callgrind o.out --pprof o.pb.gz"
GIT = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.org"]
GATES = 'memgate = { budget = "1GiB" }\nleakgate = {}\ninstructions = { budget = 1_000_000_000 }'


def wb(arguments: str, status: int = 0, once: bool = False, waits: bool = False) -> Job:
    return Job(f"nurl-wb {arguments}", status, once, waits)


def with_exports(
    name: str, command: str, exports: str, rest: str = "", status: int = 0
) -> dict[str, Job]:
    """As text, and with the page and each other format besides."""
    saved = name.strip("`").replace(" ", "-")
    return {
        name: wb(f"{command} {rest}", status),
        f"{name}, every format": wb(
            f"{command} --json {saved}.json --html o.html {exports} {rest}", status
        ),
    }


def prepare_project(functions: int) -> None:
    c_project.build(functions, "plain", "counted", "checked")
    run(["counted/app"])
    for command in (["init"], ["add", "src"], ["commit", "-m", "base"]):
        run([*GIT, *command])
    for source in Path("src").rglob("part*.c"):
        source.write_text(source.read_text().replace("sum -= k;", "sum -= k; "))
    sample = addresses(Path("plain/app"), 10 * functions, seed=1)
    write("addresses", "".join(f"{address}\n" for address in sample))
    write("log", "".join(f"12:00:01 worker: plain/app(+{address})[0x1]\n" for address in sample))
    write("nurl-wb.toml", f'[target.app]\nprogram = "plain/app"\n{GATES}\n')


PROJECT_JOBS = {
    "The program alone": Job("plain/app"),
    "`run`": wb("run plain/app"),
    **with_exports("`sanitize`", "sanitize checked/app", CI_FILES, "-- faulty", 1),
    "`symbolize`, ten addresses a function": wb("symbolize --exe plain/app < addresses"),
    "`symbolize`, a log of as many frames": wb("symbolize log"),
    "`coverage run`": wb("coverage run counted/app --objects counted"),
    **with_exports(
        "`coverage report`",
        "coverage report counted",
        f"--lcov o.info --cobertura o.cobertura {CI_FILES}",
    ),
    "`coverage report`, from lcov": wb("coverage report o.info"),
    "`coverage report`, the source of a diff's gaps": wb(
        "coverage report counted --diff HEAD --uncovered"
    ),
    "`coverage gcov`, of each file": Job("sh -c 'exec nurl-wb coverage gcov counted/*.gcda'"),
    **with_exports("`perf count`", "perf count plain/app", PROFILES),
    **with_exports("`perf record`", "perf record --frequency 20000 plain/app", PROFILES),
    **with_exports(
        "`perf compare`", "perf compare plain/app checked/app", f"{PROFILES} {CI_FILES}"
    ),
    "`perf compare`, saved runs": wb("perf compare perf-count.json perf-count.json"),
    **with_exports("`mem`", "mem plain/app", PROFILES),
    "`memgate`": wb("memgate plain/app --budget 1GiB"),
    "`memgate --explain`, failing": wb("memgate plain/app --budget 1KiB --explain", 1),
    **with_exports("`leakgate`", "leakgate plain/app", f"{PROFILES} {CI_FILES}", "-- faulty", 1),
    "`report`": wb("report counted/app -- faulty", 1),
    "`report`, drawn again": wb("report nurl-wb-report/report.json --out again", 1),
    **with_exports("`gate`", "gate", CI_FILES),
}


def prepare_nurl(lines: int) -> None:
    shutil.copytree(generated(lines).parent, ".", dirs_exist_ok=True)
    write("tests/trivial.nu", trivial_tests(lines // 100))


# The first job fills the cache for the others, but for their tests.
NURL_JOBS = {
    "`report`, with its builds": wb("report main.nu", once=True, waits=True),
    "`report`, once built: ten runs": wb("report main.nu"),
    "`build`": wb("build main.nu"),
    "`run`": wb("run main.nu"),
    "`sanitize`": wb("sanitize main.nu"),
    "`coverage`": wb("coverage main.nu"),
    "`coverage --tests`, a test for 100 lines": wb("coverage --tests tests"),
    "`perf count`": wb("perf count main.nu"),
    "`perf compare`, which builds afresh": wb("perf compare main.nu", waits=True),
    "`mem`": wb("mem main.nu"),
    "`leakgate`": wb("leakgate main.nu"),
}


def prepare_store(runs: int) -> None:
    write("nurl-wb.toml", f'[target.ls]\nprogram = "ls"\n{GATES}\n')
    run(["nurl-wb", "gate"])
    [saved] = Path(".nurl-wb/runs").glob("*.json")
    for number in range(1, runs):
        shutil.copy(saved, saved.with_name(f"0-{number}-gate.json"))


STORE_JOBS = {
    "`history`": wb("history --limit 100000"),
    "`history`, every format": wb("history --limit 100000 --json o.json --html o.html"),
    "`merge`": wb("merge .nurl-wb"),
    "`merge`, every format": wb(f"merge .nurl-wb --json o.json --html o.html {CI_FILES}"),
    "`history --prune`": wb("history --prune", once=True),
}


def prepare_targets(targets: int) -> None:
    tables = (f'[target.t{n}]\nprogram = "true"\n{GATES}\n' for n in range(targets))
    write("nurl-wb.toml", "".join(tables))


def shape(name: str) -> Callable[[int], None]:
    def prepare(size: int) -> None:
        sized = [f'-DSHAPE="{name}"', f"-DSIZE={size}"]
        run(["gcc", "-g", "-pthread", *sized, PROGRAMS / "shapes.c", "-o", "app"])

    return prepare


def shape_jobs(leaks: int = 0) -> dict[str, Job]:
    return {
        "The program alone": Job("./app"),
        "`run`": wb("run ./app"),
        "`perf count`": wb("perf count ./app"),
        "`mem`": wb("mem ./app"),
        "`leakgate`": wb("leakgate ./app", leaks),
        "`report`": wb("report ./app", leaks),
    }


def workbench(settings: Settings) -> Table:
    sweep = Sweep("`nurl-wb`", settings)
    sweep.sizeless(
        {
            "`--help`": wb("--help"),
            "`completions`": wb("completions bash"),
            "`gdb-script`": wb("gdb-script"),
            "`doctor`": wb("doctor", waits=True),
        }
    )
    sweep.commands("C functions", 10, 1_000, prepare_project, PROJECT_JOBS)
    sweep.commands("NURL lines", 200, 1_000, prepare_nurl, NURL_JOBS)
    sweep.commands("Saved runs", 3, 100, prepare_store, STORE_JOBS)
    sweep.commands("Targets, with three gates each", 1, 10, prepare_targets, {"`gate`": wb("gate")})
    sweep.commands("Child processes", 1, 30, shape("children"), shape_jobs())
    sweep.commands("Threads, in turn", 1, 200, shape("threads"), shape_jobs())
    sweep.commands("Frames deep", 10, 5_000, shape("depth"), shape_jobs())
    sweep.commands(
        "Frames deep at a crash", 10, 5_000, shape("crash"), {"`run`": wb("run ./app", 1)}
    )
    sweep.commands("Leaked blocks", 10, 200_000, shape("blocks"), shape_jobs(leaks=1))
    sweep.commands("Kilobytes printed", 1, 30_000, shape("output"), shape_jobs())
    return sweep.table
