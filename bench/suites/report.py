"""`nurl-wb report` beside the tools that it replaces."""

from functools import partial

from harness.settings import Settings
from harness.tables import Table, ms, times
from harness.timing import Command, medians, output, run, seconds, under
from suites.counting import applications


def report(settings: Settings) -> Table:
    lsan = output(["gcc", "-print-file-name=liblsan.so"]).strip()
    peers = {
        "GNU time": ["time"],
        "LeakSanitizer": ["env", f"LD_PRELOAD={lsan}", "LSAN_OPTIONS=exitcode=0"],
        "heaptrack": ["heaptrack"],
        "callgrind": ["valgrind", "--tool=callgrind"],
    }

    def whole_report(program: Command) -> float:
        # The program may leak.
        return run(under("report", program), allowed=(0, 1)).seconds

    table, program = Table(["Report on", "Ours", *peers, "Lead"]), applications()["python3"]
    sides = (partial(seconds, [*prefix, *program]) for prefix in peers.values())
    ours, *theirs = medians(settings.rounds(1), partial(whole_report, program), *sides)
    table.add("python3", ms(ours), *map(ms, theirs), times(sum(theirs) / ours))
    return table
