"""Times `nurl-wb perf count`, flame graph included, beside cachegrind and callgrind.

With --record, times `nurl-wb perf record` beside `perf record` and `perf report` instead.
$PYTHON chooses the interpreter of the python3 workload.
Times are user plus system CPU seconds of all processes, the best of the runs.
"""

import argparse
import os
import resource
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

HERE = Path(__file__).resolve().parent

QUERIES = """
create table t(id integer primary key, name text, grp integer, amount real);
with recursive n(i) as (select 1 union all select i + 1 from n where i < {rows})
  insert into t select i, printf('name-%d', i * 7919 % 100003), i % 1000, i * 0.37 from n;
create index by_name on t(name);
select count(*), sum(total) from (select sum(amount) as total from t group by grp);
select count(*) from t as a join t as b on a.name = b.name;
"""

ROUND_TRIP = """
import json
rows = [
    {{"id": i, "name": f"user-{{i}}", "tags": ["a", "b", str(i % 97)], "score": i / 7}}
    for i in range({rows})
]
print(len(json.loads(json.dumps(rows))))
"""

FUNCTION = """
int score{n}(const char *text, int *table, int size) {{
    int total = {n};
    for (int i = 0; text[i]; i++) {{
        switch (text[i] % 4) {{
        case 0: total += table[i % size] * {n}; break;
        case 1: table[total % size] ^= i; break;
        default: total -= strlen(text + i) > {n} ? printf("%d", i) : 1;
        }}
    }}
    return total;
}}
"""


def sqlite3(_folder: Path, scale: int) -> list[str]:
    return ["sqlite3", ":memory:", QUERIES.format(rows=120_000 * scale)]


def python3(_folder: Path, scale: int) -> list[str]:
    python = os.environ.get("PYTHON", "/usr/bin/python3")
    return [python, "-c", ROUND_TRIP.format(rows=50_000 * scale)]


def cc1(folder: Path, scale: int) -> list[str]:
    functions = "".join(FUNCTION.format(n=n) for n in range(20 * scale))
    (folder / "input.c").write_text("#include <stdio.h>\n#include <string.h>\n" + functions)
    subprocess.run(["gcc", "-E", "input.c", "-o", "input.i"], cwd=folder, check=True)
    program = subprocess.check_output(["gcc", "-print-prog-name=cc1"], text=True).strip()
    return [program, "-quiet", "-O1", "-fpreprocessed", "input.i", "-o", "input.s"]


def fib(folder: Path, scale: int, *flags: str) -> list[str]:
    build = [
        "gcc",
        "-O2",
        "-fno-optimize-sibling-calls",
        *flags,
        str(HERE / "fib.c"),
        "-o",
        "fib",
    ]
    subprocess.run(build, cwd=folder, check=True)
    return ["./fib", str(35 + scale.bit_length())]


WORKLOADS: dict[str, Callable[[Path, int], list[str]]] = {
    "sqlite3": sqlite3,
    "python3": python3,
    "cc1": cc1,
    "fib": fib,
    "fib-g": lambda folder, scale: fib(folder, scale, "-g"),
}


def cpu_seconds(command: list[str], folder: Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, cwd=folder, check=True, capture_output=True, stdin=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime - before.ru_utime + after.ru_stime - before.ru_stime


def peers(command: list[str], record: bool) -> dict[str, list[str]]:
    if record:
        sample = "perf record -q -e cpu-clock:u -F 1999 --call-graph dwarf,32768 -o perf.data"
        report = "perf report -i perf.data --stdio --no-children -g folded"
        return {"perf": ["sh", "-c", f'{sample} "$@" && {report}', "sh", *command]}
    tools = ["cachegrind", "callgrind"]
    return {tool: ["valgrind", f"--tool={tool}", "--cache-sim=no", *command] for tool in tools}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nurl_wb", type=Path)
    parser.add_argument("workloads", nargs="*", default=list(WORKLOADS))
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--scale", type=int, default=1)
    parser.add_argument("--record", action="store_true")
    parser.add_argument("--no-peers", action="store_true")
    options = parser.parse_intermixed_args()
    mode = ["record"] if options.record else ["count", "--counter", "exact"]
    measure = [
        str(options.nurl_wb.resolve()),
        "perf",
        *mode,
        "--flamegraph",
        "graph.svg",
    ]

    for name in options.workloads:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            program, *args = WORKLOADS[name](folder, options.scale)
            commands = {
                "native": [program, *args],
                "nurl-wb": [*measure, program, "--", *args],
            }
            if not options.no_peers:
                commands |= peers(commands["native"], options.record)
            # Taking turns lets a busy spell slow every tool alike.
            rounds = [
                [cpu_seconds(command, folder) for command in commands.values()]
                for _ in range(options.runs)
            ]
            best = dict(zip(commands, map(min, zip(*rounds, strict=True)), strict=True))
        ours = best.pop("nurl-wb")
        native = best.pop("native")
        others = "".join(
            f"  {tool} {time:.2f} s ({time / ours:.1f}x)" for tool, time in best.items()
        )
        print(f"{name:8} native {native:.3f} s  nurl-wb {ours:.3f} s{others}", flush=True)


if __name__ == "__main__":
    main()
