"""The interactive workbench, the page in a browser, and the language server."""

from functools import partial
from pathlib import Path

from harness.editor import nurl_answer_times
from harness.nurl_programs import generated_as_one_text
from harness.settings import Settings
from harness.tables import Table
from harness.terminal import start_up
from harness.timing import run

from . import c_project
from .growth import Spent, Sweep

# How a run is made, and a word that shows once the TUI has its data.
RUNS = {
    "coverage": ("coverage counted/app --objects counted", b"Missed"),
    "count": ("perf count plain/app", b"all:"),
    "compare": ("perf compare plain/app counted/app", b"step0"),
    "mem": ("mem plain/app", b"step"),
    "leakgate": ("leakgate plain/app", b"step"),
}


def views(rounds: int, functions: int) -> dict[str, Spent]:
    from harness.browser import load_time  # Few suites need playwright.

    def opened(target: str, mark: bytes) -> Spent:
        _, seconds, peak = start_up(["nurl-wb", "tui", target], mark, rounds)
        return seconds, int(peak)

    c_project.build(functions, "plain", "counted")
    spent = {}
    for kind, (command, mark) in RUNS.items():
        files = ["--json", f"{kind}.json", "--html", f"{kind}.html"]
        run(["nurl-wb", *command.split(), *files, "--", "faulty"], allowed=(0, 1))
        spent[f"TUI: {kind}"] = opened(f"{kind}.json", mark)
    run(["nurl-wb", "report", "counted/app", "--out", ".", "--", "faulty"], allowed=(1,))
    spent["TUI: report"] = opened("report.json", b"eak")
    Path("index.html").rename("report.html")
    for kind in [*RUNS, "report"]:
        spent[f"Page: {kind}"] = load_time(Path(f"{kind}.html"), rounds), 0
    return spent


def language_server(lines: int) -> dict[str, Spent]:
    taken, peak = nurl_answer_times(generated_as_one_text(lines))
    return {f"`lsp`: {job}": (each, peak * (job == "open")) for job, each in taken.items()}


def interfaces(settings: Settings) -> Table:
    sweep = Sweep("Interface", settings)
    opened = partial(views, sweep.rounds)
    sweep.measure("C functions", 10, 1_000, opened, lambda name: name.startswith("TUI"))
    sweep.measure("Lines in one file", 200, 10_000, language_server)
    return sweep.table
