"""`symbolize` beside the addr2line crate's command, llvm-symbolizer and binutils."""

from pathlib import Path
from statistics import median

from harness.addresses import addresses
from harness.nurl_programs import write
from harness.settings import Settings
from harness.tables import Table, ms, times
from harness.timing import Command, run

TURNS = {1: 15, 30: 9, 100_000: 3}


def symbolizing(settings: Settings) -> Table:
    tools: dict[str, Command] = {
        "Ours": ["nurl-wb", "symbolize", "--format", "addr2line", "--exe"],
        "addr2line crate": [settings.input("addr2line"), "-afiC", "-e"],
        "llvm-symbolizer": ["llvm-symbolizer-19", "-a", "-e"],
        "binutils": ["addr2line", "-afiC", "-e"],
    }
    large, compressed = settings.input("large"), Path("compressed")
    run(["objcopy", "--compress-debug-sections=zlib", large, compressed])
    table = Table(["Symbolized", *tools, "Lead"])
    for name, binary, counts in [
        ("Large", large, list(TURNS)),
        ("One unit", settings.input("one-unit"), list(TURNS)),
        ("Large, compressed", compressed, [30]),
    ]:
        for count in counts:
            turns = settings.rounds(TURNS[count] if binary != compressed else 3)
            sample, taken = addresses(binary, count * turns, seed=count), []
            for turn in range(turns):
                listing = write("addresses", "\n".join(sample[turn::turns]) + "\n")
                taken.append(
                    [run([*tool, binary], stdin=listing).seconds for tool in tools.values()]
                )
            ours, *theirs = (median(column) for column in zip(*taken, strict=True))
            lead = times(min(theirs) / ours, at_least=3 if count > 30 else 2)
            row = f"{name}: {count:,} address{'es' * (count > 1)}"
            table.add(row, ms(ours), *map(ms, theirs), lead)
    return table
