#!/usr/bin/env python3
"""Times the interpreter beside valgrind's memcheck, which makes the same checks, and the REPL.

Usage: bench/interpreter/speed.py NURL [KERNEL... | repl]
Each figure is CPU time. memcheck runs the -O2 build, whose build time is not counted;
the interpreter's time includes its front end.
"""

import resource
import statistics
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

KERNELS = Path(__file__).resolve().parent.parent / "kernels"
# Each takes about 20 ms when compiled.
SIZES = {
    "binary_trees": 14,
    "calculator": 2400,
    "collatz": 150000,
    "dijkstra": 9000,
    "fib": 35,
    "matmul": 300,
    "merge_sort": 200000,
    "nbody": 200000,
    "sieve": 600000,
    "word_count": 450000,
}


def timed(command: list[str], text: str = "") -> tuple[float, str]:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    ran = subprocess.run(command, input=text, capture_output=True, text=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, ran.stdout


def kernels(nurl: str, names: list[str], folder: str) -> None:
    print("| kernel | compiled | memcheck | interpreter | lead | lead after start-up |")
    leads, later_leads = [], []
    described = tomllib.loads((KERNELS / "kernels.toml").read_text())
    for name in names:
        source, program, size = str(KERNELS / f"{name}.nu"), f"{folder}/{name}", str(SIZES[name])
        subprocess.run([nurl, source, program], check=True)
        native, expected = timed([program, size])
        memcheck = ["valgrind", "-q", "--leak-check=no", program]
        interpreter = [nurl, "run", "--backend=interp", source, "--"]
        (theirs, _), (ours, printed) = timed([*memcheck, size]), timed([*interpreter, size])
        small = str(described[name]["small"])
        (their_start, _), (our_start, _) = timed([*memcheck, small]), timed([*interpreter, small])
        assert printed == expected, f"{name} prints {printed!r}, not {expected!r}"
        leads.append(theirs / ours)
        later_leads.append((theirs - their_start) / (ours - our_start))
        print(
            f"| {name} | {native:.3f} s | {theirs:.2f} s | {ours:.2f} s | {leads[-1]:.2f}x "
            f"| {later_leads[-1]:.2f}x |"
        )
    means = [f"{statistics.geometric_mean(column):.2f}x" for column in (leads, later_leads)]
    print(f"geometric mean: {means[0]}, and {means[1]} after start-up")
    print(f"start-up: memcheck {their_start:.3f} s, interpreter {our_start:.3f} s")


def repl(nurl: str) -> None:
    for count in (30, 300):
        lines = ["$ `stdlib/core/vec.nu`", ": numbers ( vec_new [i] )"]
        for n in range(count // 3):
            lines.append(f"@ f{n} i x → i {{ + x {n} }}")
            lines.append(f": x{n} ( f{n} ( vec_len [i] numbers ) )")
            lines.append(f"( vec_push [i] numbers x{n} )")
        seconds, printed = timed([nurl, "repl"], "\n".join([*lines, "( vec_len [i] numbers )"]))
        assert printed == f"{count // 3}\n", printed
        print(f"REPL, {count} entries: {1000 * seconds / count:.1f} ms each")


def main() -> None:
    nurl, *names = sys.argv[1:]
    if names != ["repl"]:
        with tempfile.TemporaryDirectory() as folder:
            kernels(nurl, names or list(SIZES), folder)
    if names == ["repl"] or not names:
        repl(nurl)


if __name__ == "__main__":
    main()
