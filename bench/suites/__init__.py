"""Each suite measures one table of docs/performance.md or docs/sweep.md."""

from collections.abc import Callable

from harness.settings import Settings
from harness.tables import Table
from harness.timing import CannotMeasure

from . import (
    back_ends,
    builds,
    counting,
    coverage,
    instructions,
    interpreter,
    library,
    memory,
    report,
    symbolizing,
    tools,
    tui,
)
from .sweep import interfaces, toolchain, workbench

SUITES: dict[str, Callable[[Settings], Table]] = {
    "counting": counting.counting,
    "sampling": counting.sampling,
    "coverage": coverage.coverage,
    "page": coverage.page,
    "heap": memory.heap,
    "leaks": memory.leaks,
    "memgate": memory.memgate,
    "rss": memory.rss,
    "symbolizing": symbolizing.symbolizing,
    "report": report.report,
    "tui": tui.tui,
    "small-builds": builds.small_builds,
    "large-builds": builds.large_builds,
    "splitting": instructions.splitting,
    "start-up": instructions.start_up,
    "front-end": builds.front_end,
    "run-time": builds.run_time,
    "back-ends": back_ends.back_ends,
    "interpreter": interpreter.interpreter,
    "library": library.library,
    "tools": tools.tools,
    "sweep-toolchain": toolchain.toolchain,
    "sweep-workbench": workbench.workbench,
    "sweep-interfaces": interfaces.interfaces,
}


def measure(name: str, settings: Settings) -> Table:
    try:
        with settings.clean_desk():
            return SUITES[name](settings)
    except (FileNotFoundError, ModuleNotFoundError) as missing:
        raise CannotMeasure(str(missing)) from missing
