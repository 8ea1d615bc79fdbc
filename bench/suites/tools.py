"""`nurl fmt`, `nurl test` and `nurl lsp` beside gofmt, cargo-nextest and clangd."""

import shutil
from functools import partial
from pathlib import Path

from harness.editor import Editor, nurl_answer_times
from harness.nurl_programs import generated_as_one_text, trivial_tests, write
from harness.settings import Settings
from harness.tables import Table, ms, times
from harness.timing import Command, medians, output, run, seconds

LINES, TESTS = 10_000, 200
C_FUNCTION = """struct order{n} {{ long id, amount; const char *label; }};
long total{n}(const struct order{n} *list, long count, long seed) {{
    long sum = seed;
    for (long k = 0; k < count; k++) {{
        if ((list[k].id & 3) == 1 && list[k].label[0])
            sum += list[k].amount * {n};
        sum = (sum ^ (sum >> 5)) & 0xffffff;
    }}
    return sum;
}}
"""


def tools(settings: Settings) -> Table:
    table = Table(["Tool", "Ours", "Target", "Peer", "Its time", "Lead"])

    def add(job: str, ours: float, target: float, peer: str, theirs: float) -> None:
        limit = f"{target * 1e3:,.0f} ms"
        table.add(job, ms(ours, target), limit, peer, ms(theirs), times(theirs / ours))

    def race(*commands: Command) -> list[float]:
        for command in commands:
            run(command)
        return medians(settings.rounds(9), *(partial(seconds, each) for each in commands))

    text = generated_as_one_text(LINES)
    sources = Path(output(["go", "env", "GOROOT"]).strip(), "src/net/http").glob("*.go")
    go = max(sources, key=lambda path: path.stat().st_size)
    ours, theirs = race(["nurl", "fmt", write("long.nu", text)], ["gofmt", go])
    ours *= LINES / text.count("\n")
    theirs *= LINES / go.read_text().count("\n")
    add("`nurl fmt`, for 10,000 lines", ours, LINES / 1e6, "gofmt", theirs)

    write("Cargo.toml", '[package]\nname = "trivial"\n[lib]\npath = "lib.rs"\n[workspace]\n')
    rust = (f"#[test] fn t{n}() {{ assert_eq!({n} + 1, {n + 1}) }}\n" for n in range(TESTS))
    write("lib.rs", "".join(rust))
    tests = write("trivial.nu", trivial_tests(TESTS))
    ours, theirs = race(["nurl", "test", tests], ["cargo", "nextest", "run"])
    add("`nurl test`, 200 trivial tests once built", ours, 1, "cargo-nextest", theirs)

    taken, _ = nurl_answer_times(text)
    c = "".join(C_FUNCTION.format(n=n) for n in range(LINES // C_FUNCTION.count("\n")))
    editor = Editor([shutil.which("clangd") or "clangd-19"], Path("long.c").absolute(), c)
    theirs = editor.edit_time(c.splitlines(), "    return sum;", "    return missing;")
    editor.close()
    for job in ("an edited function", "the whole program"):
        add(f"Diagnostics of {job}, in 10,000 lines", taken[job], 0.05, "clangd", theirs)
    return table
