#!/usr/bin/env python3
"""Times the workbench and the toolchain beside their peers, and prints a Markdown table for each suite.

A bold figure misses its target. docs/performance.md gives the methods.
"""

import sys

from harness.settings import Settings, command_line, parse
from harness.timing import CannotMeasure
from suites import SUITES, measure


def suite_name(text: str) -> str:
    if text not in SUITES:
        raise ValueError(text)
    return text


def main() -> int:
    parser = command_line(__doc__)
    parser.add_argument(
        "suites", nargs="*", type=suite_name, metavar="SUITE", help=", ".join(SUITES)
    )
    Settings.add_to(parser)
    arguments, status = parse(parser), 0
    for name in arguments.suites or SUITES:
        try:
            print(*measure(name, Settings.of(arguments)).lines(), "", sep="\n", flush=True)
        except CannotMeasure as cause:
            print(f"{name}: {cause}", file=sys.stderr)
            status = 2
    return status


if __name__ == "__main__":
    sys.exit(main())
