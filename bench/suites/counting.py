"""`perf count` and `perf record`, flame graph included, beside valgrind and perf, in CPU time."""

from functools import partial

from harness.nurl_programs import write
from harness.settings import PROGRAMS, Settings
from harness.tables import Table, ms, times
from harness.timing import Command, cpu_seconds, medians, output, run, under

QUERIES = """
create table t(id integer primary key, name text, grp integer, amount real);
with recursive n(i) as (select 1 union all select i + 1 from n where i < 120000)
  insert into t select i, printf('name-%d', i * 7919 % 100003), i % 1000, i * 0.37 from n;
create index by_name on t(name);
select count(*), sum(total) from (select sum(amount) as total from t group by grp);
select count(*) from t as a join t as b on a.name = b.name;
"""

ROUND_TRIP = """
import json
rows = [
    {"id": i, "name": f"user-{i}", "tags": ["a", "b", str(i % 97)], "score": i / 7}
    for i in range(50_000)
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


def applications() -> dict[str, Command]:
    functions = "".join(FUNCTION.format(n=n) for n in range(20))
    write("input.c", "#include <stdio.h>\n#include <string.h>\n" + functions)
    run(["gcc", "-E", "input.c", "-o", "input.i"])
    cc1 = output(["gcc", "-print-prog-name=cc1"]).strip()
    return {
        "sqlite3": ["sqlite3", ":memory:", QUERIES],
        "python3": ["/usr/bin/python3", "-c", ROUND_TRIP],
        "cc1": [cc1, "-quiet", "-O1", "-fpreprocessed", "input.i", "-o", "input.s"],
    }


def race(rounds: int, program: Command, tool: str, *peers: Command) -> list[float]:
    commands = [program, under(f"{tool} --flamegraph graph.svg", program), *peers]
    return medians(rounds, *(partial(cpu_seconds, command) for command in commands))


def counting(settings: Settings) -> Table:
    table = Table(["Counted", "Native", "Ours", "cachegrind", "Lead on it", "callgrind", "Lead"])
    run(["gcc", "-O2", "-g", "-fno-optimize-sibling-calls", PROGRAMS / "fib.c", "-o", "fib"])
    programs = applications() | {
        "python3 with debug info": [settings.input("python3"), "-c", ROUND_TRIP],
        "Recursion": ["./fib", "36"],
    }
    for name, program in programs.items():
        tools = ("cachegrind", "callgrind")
        peers = (["valgrind", f"--tool={tool}", "--cache-sim=no", *program] for tool in tools)
        native, ours, *theirs = race(
            settings.rounds(1), program, "perf count --counter exact", *peers
        )
        cells = [ms(native), ms(ours)]
        for taken, target in zip(theirs, (2, 8) if name == "Recursion" else (3, 10), strict=True):
            cells += [ms(taken), times(taken / ours, at_least=target)]
        table.add(name, *cells)
    return table


def sampling(settings: Settings) -> Table:
    table = Table(["Sampled", "Native", "Ours", "Linux perf", "Lead"])
    sample = "perf record -q -N -e cpu-clock:u -F 1999 --call-graph dwarf,32768 -o perf.data"
    report = "perf report -i perf.data --stdio --no-children -g folded"
    for name, program in applications().items():
        peer = ["sh", "-c", f'{sample} "$@" && {report}', "sh", *program]
        native, ours, theirs = race(settings.rounds(3), program, "perf record", peer)
        table.add(name, ms(native), ms(ours), ms(theirs), times(theirs / ours))
    return table
