#!/usr/bin/env python3
"""Writes a NURL program of about LINES lines into FOLDER, and prints the path of its main file.

The program is a set of modules in layers. Each has records, an enum of events, and functions that build, search,
sort, format and parse them, calling their own module and those below it. It runs every function, prints a checksum,
and takes the number of rounds as an optional argument. The same arguments always give the same text.
"""

import argparse
import random
import re
from collections.abc import Callable
from pathlib import Path

IMPORTS = ["core/string", "core/vec", "std/cmp", "std/hashmap", "std/sort"]
MODULE_LINES = 500
NOUNS = [
    "order",
    "route",
    "ticket",
    "sensor",
    "parcel",
    "account",
    "window",
    "packet",
    "tile",
    "invoice",
    "job",
]
WORDS = ["open", "closed", "late", "north", "spare", "urgent", "draft", "final", "empty", "mixed"]
# The most calls that one call may lead to, which keeps the run time linear in the size.
MOST_CALLS = 60
# Every task has one such line, for `--edit` to change.
EDITED = re.compile(r"(?<=: ~ i total \+ seed )\d+")


class Module:
    """One file. A task is a function from `i` to `i`; a helper is a small one that most tasks use."""

    def __init__(self, number: int, below: list["Module"]) -> None:
        self.rng = random.Random(number)
        self.file = f"mod{number:03}.nu"
        self.name = f"{NOUNS[number % len(NOUNS)]}{number}"
        self.record = self.name.capitalize()
        self.event = f"{self.record}Event"
        # The first modules are used by everything, as utilities are; the others by their neighbours.
        self.uses = list(
            {module.name: module for module in below[:2] + self.some(below[-6:], 2)}.values()
        )
        self.helpers: list[str] = []
        self.tasks: dict[str, int] = {}
        self.called: set[str] = set()
        self.calls = 0
        self.serial = 0

    def some(self, modules: list["Module"], count: int) -> list["Module"]:
        return self.rng.sample(modules, min(count, len(modules)))

    def number(self, low: int = 2, high: int = 97) -> int:
        return self.rng.randint(low, high)

    def fresh(self, name: str) -> str:
        self.serial += 1
        return f"{name}{self.serial}"

    def arithmetic(self, names: list[str], depth: int = 2) -> str:
        if depth == 0:
            return self.rng.choice(names)
        left = self.arithmetic(names, depth - 1)
        match self.rng.randrange(5):
            case 0:
                return f"* {left} {self.number()}"
            case 1:
                return f">> {left} {self.number(1, 5)}"
            case _:
                return f"{self.rng.choice(['+', '-', '^^'])} {left} {self.arithmetic(names, depth - 1)}"

    def value(self, *names: str) -> str:
        """An integer expression, often through a helper of this module or of one that it uses."""
        if self.rng.random() < 0.4:
            return self.arithmetic(list(names))
        helper = self.rng.choice(self.rng.choice([self, self, *self.uses]).helpers)
        return f"( {helper} {self.arithmetic(list(names), 1)} {self.rng.choice(names)} )"

    def declarations(self) -> str:
        name, record, event = self.name, self.record, self.event
        text = "".join(f"$ `stdlib/{module}.nu`\n" for module in IMPORTS)
        text += "".join(f"$ `{module.file}`\n" for module in self.uses)
        for verb in ["mix", "scale", "weigh"]:
            self.helpers.append(f"{name}_{verb}")
            text += (
                f"\n@ {name}_{verb} i x i y → i {{ & {self.arithmetic(['x', 'y'], 3)} 0xffffff }}\n"
            )
        return f"""{text}
: {record} {{ i id i amount f ratio String label }}
: | {event} {{ {record}Idle {record}Moved i i {record}Named String {record}Scaled f }}

@ {name}_label i kind → s {{
    ?? & kind 3 {{
        0 → `{self.rng.choice(WORDS)}`
        1 → `{self.rng.choice(WORDS)} {name}`
        2 → `{self.rng.choice(WORDS)}`
        _ → `other {name}`
    }}
}}

@ {name}_new i id → {record} {{
    : String label ( string_from ( {name}_label id ) )
    ( string_push_int label & id {self.number()} )
    @ {record} {{ id {self.value("id")} / # f & id 255 {self.number()}.0 label }}
}}

@ {name}_list i seed i count → ( Vec {record} ) {{
    : ( Vec {record} ) list ( vec_new [{record}] )
    : ~ i k 0
    ~ < k count {{
        ( vec_push [{record}] list ( {name}_new {self.value("seed", "k")} ) )
        = k + k 1
    }}
    list
}}

@ {name}_event i code → {event} {{
    ?? & code 3 {{
        0 → {record}Idle
        1 → @ {event} {{ {record}Moved code {self.value("code")} }}
        2 → @ {event} {{ {record}Named ( string_from ( {name}_label >> code 2 ) ) }}
        _ → @ {event} {{ {record}Scaled # f & code 63 }}
    }}
}}

@ {name}_check i amount → !i String {{
    ? == & amount 15 {self.number(0, 15)} {{ ^ @ !i String {{ F ( string_from `{name} is out of range` ) }} }} {{}}
    @ !i String {{ T {self.value("amount")} }}
}}

@ {name}_check_both i first i second → !i String {{
    : i checked \\ ( {name}_check first )
    @ !i String {{ T + checked \\ ( {name}_check second ) }}
}}
"""

    # Each step is a few statements that read `seed` and change `total`.

    def branches(self) -> str:
        local = self.fresh("level")
        return f""": i {local} {self.value("seed", "total")}
? > & {local} 255 {self.number()} {{
    = total + total {self.value(local, "seed")}
}} {{
    ? == % {local} {self.number(3, 9)} 0 {{ = total {self.value(local, "total")} }} {{}}
}}"""

    def counted_loop(self) -> str:
        k = self.fresh("k")
        return f""": ~ i {k} 0
~ < {k} + {self.number(4, 20)} & seed 7 {{
    = total + total {self.value(k, "total")}
    ? == & total 63 {self.number(0, 63)} {{ break }} {{}}
    = {k} + {k} 1
}}"""

    def histogram(self) -> str:
        bins, k, size = self.fresh("bins"), self.fresh("k"), self.number(5, 16)
        return f""": ( Vec i ) {bins} ( vec_zeroed [i] {size} )
: ~ i {k} 0
~ < {k} + {self.number(8, 30)} & seed 7 {{
    : i slot % & {self.value(k, "seed")} 0xffff {size}
    ( vec_put [i] {bins} slot + ( vec_at [i] {bins} slot ) {k} )
    = {k} + {k} 1
}}
~ count {bins} {{ = total + * total 3 count }}"""

    def records(self) -> str:
        owner, records = self.rng.choice([self, self, *self.uses]), self.fresh("records")
        return f""": ( Vec {owner.record} ) {records} ( {owner.name}_list total {self.number(2, 6)} )
~ record {records} {{
    ? > . record ratio {self.number(0, 4)}.5 {{
        = total + total ( string_len . record label )
    }} {{
        = total ^^ total . record amount
    }}
}}"""

    def events(self) -> str:
        owner = self.rng.choice([self, self, *self.uses])
        return f"""?? ( {owner.name}_event {self.value("seed", "total")} ) {{
    {owner.record}Idle → = total + total {self.number()}
    {owner.record}Moved from to ? < from to → = total + total - to from
    {owner.record}Moved from _ → = total {self.value("from", "total")}
    {owner.record}Named name → = total + total ( string_get name 1 )
    {owner.record}Scaled factor → = total + total # i * factor 1.5
}}"""

    def results(self) -> str:
        return f"""?? ( {self.name}_check_both total {self.value("seed")} ) {{
    T amount → = total + total amount
    F message → = total - total ( string_len message )
}}"""

    def formatting(self) -> str:
        text = self.fresh("text")
        return f""": String {text} ( string_from `{self.rng.choice(WORDS)}=` )
( string_push_int {text} & total 0xffff )
( string_push_char {text} 44 )
( string_push_str {text} ( {self.name}_label seed ) )
? ( string_contains {text} `{self.number(0, 9)}` ) {{ = total + total ( string_len {text} ) }} {{}}"""

    def splitting(self) -> str:
        line = self.fresh("line")
        return f""": String {line} ( string_from `{self.number()},{self.rng.choice(WORDS)},` )
( string_push_int {line} & seed 1023 )
~ field ( string_split {line} `,` ) {{
    ?? ( string_to_int field ) {{
        T parsed → = total + total parsed
        F _ → = total + total ( string_len field )
    }}
}}"""

    def closures(self) -> str:
        mapped = self.fresh("mapped")
        return f""": ( Vec i ) {mapped} ( vec_map [i i] ( vec_iota 0 {self.number(4, 16)} ) \\ i x → i {{
    {self.value("x", "seed")}
}} )
= total ( vec_fold [i i] {mapped} total \\ i sum i x → i {{ + sum {self.arithmetic(["x", "sum"], 1)} }} )"""

    def sorting(self) -> str:
        ranks = self.fresh("ranks")
        return f""": ( Vec i ) {ranks} ( vec_iota 0 {self.number(4, 12)} )
( sort_by [i] {ranks} \\ i x i y → i {{ ( cmp_int ^^ x & seed 7 ^^ y & seed 7 ) }} )
= total + total ( vec_at [i] {ranks} 2 )"""

    def lookups(self) -> str:
        seen, hasher, same = self.fresh("seen"), self.fresh("hash"), self.fresh("same")
        return f""": ( HashMap i i ) {seen} ( map_new [i i] )
: ( @ i i ) {hasher} \\ i x → i {{ ( hash_int x ) }}
: ( @ b i i ) {same} \\ i x i y → b {{ == x y }}
~ key [i | seed total {self.number()}] {{ ( map_set [i i] {seen} & key 7 {self.value("key")} {hasher} {same} ) }}
?? ( map_get [i i] {seen} {self.number(0, 7)} {hasher} {same} ) {{
    T found → = total + total found
    F → {{}}
}}"""

    def call(self) -> str:
        owner = self.rng.choice([self, self, self, *self.uses])
        affordable = [
            task for task, calls in owner.tasks.items() if self.calls + calls <= MOST_CALLS
        ]
        if not affordable:
            return self.branches()
        task = self.rng.choice(affordable)
        self.calls += owner.tasks[task]
        self.called.add(task)
        return f"= total + total ( {task} {self.value('seed', 'total')} )"

    def step(self) -> str:
        weights: dict[Callable[[], str], int] = {
            self.call: 10,
            self.branches: 6,
            self.counted_loop: 4,
            self.histogram: 3,
            self.records: 3,
            self.events: 3,
            self.results: 3,
            self.formatting: 3,
            self.closures: 2,
            self.splitting: 1,
            self.sorting: 1,
            self.lookups: 1,
        }
        return self.rng.choices(list(weights), list(weights.values()))[0]()

    def task(self, lines: int) -> str:
        name = f"{self.name}_task{len(self.tasks)}"
        self.calls, self.serial = 1, 0
        body = [f": ~ i total + seed {self.number(100, 999)}"]
        while len(body) < lines:
            body += self.step().splitlines()
        self.tasks[name] = self.calls
        return function(f"{name} i seed → i", [*body, "& total 0xffffff"])

    def text(self, lines: int, one_function: bool) -> str:
        text = self.declarations()
        while (left := lines - text.count("\n")) > 0:
            text += self.task(left if one_function else self.rng.choice([4, 8, 12, 16, 24, 40]))
        roots = [
            f"= total + total ( {task} total )" for task in self.tasks if task not in self.called
        ]
        return text + function(
            f"{self.name}_run i seed → i", [": ~ i total seed", *roots, "& total 0xffffff"]
        )


def function(signature: str, body: list[str]) -> str:
    return f"\n@ {signature} {{\n" + "".join(f"    {line}\n" for line in body) + "}\n"


def program(lines: int, one_function: bool) -> dict[str, str]:
    count = 1 if one_function else max(1, lines // MODULE_LINES)
    modules: list[Module] = []
    files = {}
    for number in range(count):
        module = Module(number, modules)
        files[module.file] = module.text(lines // count - 20, one_function)
        modules.append(module)
    body = [
        ": ~ i rounds ? > ( nurl_argc ) 1 ( atoll ( nurl_argv 1 ) ) 1",
        ": ~ i total 1",
        "~ > rounds 0 {",
        *(f"    = total + total ( {module.name}_run total )" for module in modules),
        "    = rounds - rounds 1",
        "}",
        "( nurl_println_int total )",
    ]
    files["main.nu"] = "".join(f"$ `{module.file}`\n" for module in modules) + function(
        "main → v", body
    )
    return files


def edit(files: dict[str, str], number: int) -> None:
    """Changes one constant of one task, both chosen by `number`."""
    sites = [(name, found) for name, text in files.items() for found in EDITED.finditer(text)]
    name, found = random.Random(number).choice(sites)
    files[name] = f"{files[name][: found.start()]}{1000 + number}{files[name][found.end() :]}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lines", type=int)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--one-function", action="store_true", help="put nearly all lines in one function"
    )
    parser.add_argument("--edit", type=int, metavar="K", help="change one line, which depends on K")
    arguments = parser.parse_args()
    files = program(arguments.lines, arguments.one_function)
    if arguments.edit is not None:
        edit(files, arguments.edit)
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        path = arguments.folder / name
        if not path.exists() or path.read_text("utf-8") != text:
            path.write_text(text, "utf-8")
    print(arguments.folder / "main.nu")


if __name__ == "__main__":
    main()
