"""A C program of any size, with something in it for each measurement to find."""

import random
from pathlib import Path

from harness.nurl_programs import write
from harness.timing import run

FUNCTIONS_IN_A_FILE = 40
FAULTY_ONE_IN = 10
HEADER = """#include <limits.h>
#include <stdlib.h>
extern int faulty;
"""
MAIN = """#include "parts.h"
int faulty;
long step0(long);
int main(int argc, char **argv) {
    faulty = argc > 1;
    return step0(1) < 0;
}
"""
STEP = """
long step{n}(long seed) {{
    long *cells = calloc({cells}, sizeof *cells), sum = 0;
    for (int k = 0; k < 40 * {cells}; k++) {{
        if ((seed + k) % {divisor} == 0)
            cells[k % {cells}] += k;
        else if (seed < 0)
            sum -= k;
        sum += cells[k % {cells}] & 7;
    }}
{calls}{ending}
    return sum & 0xffff;
}}
"""
FAULTY_ENDING = """    if (faulty)
        cells = 0, sum += (INT_MAX + faulty) & 1;
    free(cells);"""


def write_sources(functions: int) -> list[Path]:
    """The calls form a random tree. With an argument, one function in ten leaks and overflows."""
    chance = random.Random(functions)
    callees: list[list[int]] = [[] for _ in range(functions)]
    for n in range(1, functions):
        callees[chance.randrange(n // 2, n)].append(n)
    write("src/parts.h", HEADER)
    files = [write("src/main.c", MAIN)]
    for first in range(0, functions, FUNCTIONS_IN_A_FILE):
        numbers = range(first, min(functions, first + FUNCTIONS_IN_A_FILE))
        text = '#include "../parts.h"\n'
        text += "".join(f"long step{callee}(long);\n" for n in numbers for callee in callees[n])
        for n in numbers:
            text += STEP.format(
                n=n,
                cells=chance.randint(4, 40),
                divisor=chance.randint(2, 9),
                calls="".join(f"    sum += step{callee}(sum);\n" for callee in callees[n]),
                ending="    free(cells);" if n % FAULTY_ONE_IN else FAULTY_ENDING,
            )
        files.append(write(f"src/group{first // 400}/part{first}.c", text))
    return files


def build(functions: int, *variants: str) -> None:
    """Builds `plain/app` and the other variants named, each in its own folder."""
    flags = {
        "plain": "-g",
        "counted": "--coverage",
        "checked": "-fsanitize=signed-integer-overflow",
    }
    files = list(map(str, write_sources(functions)))
    for variant in variants:
        Path(variant).mkdir()
    run(*(["gcc", "-g", flags[each], *files, "-o", f"{each}/app"] for each in variants))
