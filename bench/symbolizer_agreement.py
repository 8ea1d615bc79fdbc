#!/usr/bin/env python3
"""Compares frames with llvm-symbolizer's, and fails on any difference that it cannot explain.

    symbolizer_agreement.py NURL_WB BINARY...

Names are compared after c++filt has demangled LLVM's.
"""

import json
import os
import re
import sys
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

from harness.addresses import addresses, functions
from harness.settings import command_line, parse
from harness.timing import output

UNEXPLAINED = "UNEXPLAINED"
CLONE_SUFFIX = re.compile(r"(\.(cold|part|isra|constprop|llvm|lto_priv|localalias|\d+)|#\d+)+$")


class Frame(NamedTuple):
    function: str
    file: str
    line: int
    column: int


def ours(nurl_wb: Path, binary: Path, sample: list[str]) -> list[list[Frame]]:
    text = output([nurl_wb, "symbolize", "--exe", binary, "--json", "-"], "\n".join(sample))
    return [
        [
            Frame(at["function"], at["file"] or "", at["line"] or 0, at.get("column", 0))
            for at in entry["stack"]
        ]
        for entry in json.loads(text)["addresses"]
    ]


@cache
def resolved(file: str) -> str:
    """We name a file that is on this machine without `..` or symbolic links."""
    return os.path.realpath(file) if os.path.isabs(file) and os.path.exists(file) else file


def theirs(llvm: str, binary: Path, sample: list[str]) -> list[list[Frame]]:
    text = output([llvm, "--no-demangle", "--output-style=JSON", "-e", binary], "\n".join(sample))
    return [
        [
            Frame(at["FunctionName"] or "??", resolved(at["FileName"]), at["Line"], at["Column"])
            for at in json.loads(line)["Symbol"]
        ]
        for line in text.splitlines()
    ]


def demangled(symbols: set[str]) -> dict[str, str]:
    ordered = sorted(symbols)
    mangled = [name for name in ordered if name.startswith(("_Z", "_R"))]
    names = {name: re.sub(r"^nu\.(?!gen\.)", "", name) for name in ordered}
    return names | dict(zip(mangled, output(["c++filt", "-i"], "\n".join(mangled)).splitlines()))


def bare(name: str) -> str:
    """A C++ or Rust function's own identifier, without scope, types or parameters."""
    name = re.sub(r"operator\s*(\(\)|[^\w\s(]+?(?=[(<\s]|$)[<=]*|[\w ]+)", "operator", name)
    name = name.replace("->", "")
    previous = ""
    while name != previous:
        previous, name = name, re.sub(r"<[^<>()]*>|\([^()]*\)|\[[^][]*\]|\{[^{}]*\}", "", name)
    words = [word for word in re.findall(r"\w+", name) if word not in ("const", "volatile")]
    return words[-1] if words else ""


class Judge:
    def __init__(self, binary: Path, llvm_symbols: set[str]) -> None:
        self.aliases: dict[str, set[str]] = defaultdict(set)
        at_start = defaultdict(set)
        for start, _, symbol in functions(binary):
            at_start[start].add(symbol)
        for symbols in at_start.values():
            for symbol in symbols:
                self.aliases[symbol] |= symbols
        symbols = llvm_symbols | self.aliases.keys()
        self.names = demangled(symbols | {CLONE_SUFFIX.sub("", name) for name in symbols})

    def name(self, mine: str, symbol: str, outermost: bool) -> str | None:
        plain = self.names[CLONE_SUFFIX.sub("", symbol)]
        if mine == self.names[symbol]:
            return None
        if mine == plain:
            return "LLVM keeps the suffix that makes a symbol unique (f.cold, f#2)"
        others = [self.names[CLONE_SUFFIX.sub("", alias)] for alias in self.aliases[symbol]]
        if outermost and mine in others:
            return "several symbols share the code, and LLVM picks another"
        if symbol.startswith(("_Z", "_R")) and mine in (symbol, *self.aliases[symbol]):
            return "our demangler cannot read the symbol, and leaves it as it is"
        if symbol.startswith(("_Z", "_R")) and bare(mine) in map(bare, [plain, *others]):
            return "the same function, whose types the demanglers spell differently"
        return UNEXPLAINED

    def difference(self, mine: list[Frame], llvm: list[Frame]) -> str | None:
        if len(mine) != len(llvm):
            return UNEXPLAINED
        reasons = set()
        for index, (a, b) in enumerate(zip(mine, llvm)):
            reasons.add(self.name(a.function, b.function, index == len(mine) - 1))
            if not a.file and not b.line and b.file:
                reasons.add("no debug info, where LLVM gives the symbol table's file name")
            elif a[1:] != b[1:]:
                reasons.add(UNEXPLAINED)
        return UNEXPLAINED if UNEXPLAINED in reasons else min(filter(None, reasons), default=None)


def main() -> int:
    parser = command_line(__doc__)
    parser.add_argument("nurl_wb", type=Path)
    parser.add_argument("binaries", type=Path, nargs="+")
    parser.add_argument("--count", type=int, default=100_000)
    parser.add_argument("--llvm", default="llvm-symbolizer-19")
    parser.add_argument("--examples", type=int, default=0, help="to print of each difference")
    args = parse(parser)
    failed = False
    for binary in args.binaries:
        sample = addresses(binary, args.count, seed=1)
        expected = theirs(args.llvm, binary, sample)
        judge = Judge(binary, {frame.function for stack in expected for frame in stack})
        tally: Counter[str] = Counter()
        found = ours(args.nurl_wb, binary, sample)
        for address, mine, llvm in zip(sample, found, expected, strict=True):
            reason = judge.difference(mine, llvm)
            tally[reason or "equal"] += 1
            if reason and tally[reason] <= (args.examples or 3 * (reason == UNEXPLAINED)):
                print(f"{address}: {reason} ({len(mine)} frames, LLVM {len(llvm)})")
                for a, b in zip(mine, llvm):
                    if a != (b := b._replace(function=judge.names[b.function])):
                        print(f"  ours {tuple(a)}\n  LLVM {tuple(b)}")
        print(f"{binary}: {len(sample):,} addresses, {sum(map(len, expected)):,} frames")
        for reason, count in tally.most_common():
            print(f"  {count:>7,}  {reason}")
        failed |= UNEXPLAINED in tally
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
