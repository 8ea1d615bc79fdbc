#!/usr/bin/env python3
"""Reports every figure of the README and the pages on speed that measuring does not bear out.

It checks that claims.toml accounts for each number there, and measures the counts.
Exit status: 0 all agree, 1 some do not, 2 something could not be measured.
"""

import sys

from harness.register import Register
from harness.settings import ROOT, Settings, absolute, command_line, parse
from harness.tables import tables_in
from harness.timing import CannotMeasure
from suites import measure


def main() -> int:
    parser = command_line(__doc__)
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--timings", action="store_true", help="measure the times too")
    source.add_argument(
        "--from",
        dest="printed",
        type=absolute,
        metavar="FILE",
        help="measure nothing, and take the tables that run.py printed",
    )
    parser.add_argument("--update", action="store_true", help="write the figures into the pages")
    Settings.add_to(parser)
    arguments, register = parse(parser), Register(ROOT)
    printed = arguments.printed.read_text("utf-8").split("\n") if arguments.printed else []
    known = {table.headings[0]: table for _, table in tables_in(printed)}
    claims = [
        claim
        for claim in register.claims
        if (claim.table in known if arguments.printed else claim.is_count or arguments.timings)
    ]
    if not claims:
        raise LookupError(f"{arguments.printed} has none of the tables")

    problems, unmeasured = [], 0
    for claim in claims:
        try:
            table = known.get(claim.table) or measure(claim.suite, Settings.of(arguments))
        except CannotMeasure as cause:
            problems.append(f"{claim.page}: `{claim.command}` cannot measure: {cause}")
            unmeasured += 1
            continue
        if arguments.update:
            register.update(claim, table)
        problems += register.disagreements(claim, table)
    problems += register.gaps()
    checked = f"{len(claims) - unmeasured} of {len(register.claims)} tables"
    print(*problems, f"claims: {checked} checked, {len(problems)} problems", sep="\n")
    return 2 if unmeasured else int(bool(problems))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (LookupError, OSError) as error:
        print(error, file=sys.stderr)
        sys.exit(2)
