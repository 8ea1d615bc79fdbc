"""The toolchain's figures that are counts of instructions, and so repeat on a busy machine."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness.nurl_programs import EMPTY_MAIN, KERNELS, generated, write
from harness.settings import ROOT, Settings
from harness.tables import Table, change, number
from harness.timing import output, run, under

EXAMPLE = ROOT / "docs/examples/logstat"
SPLIT_TARGET = 0.005


def instructions(*program: str | Path) -> int:
    counted = output(under("perf count --counter exact --json -", program))
    return int(json.loads(counted)["instructions"])


def split_prices(source: Path, parts: int, argument: str) -> list[float]:
    """The growth over one module: in that many parts, and by default."""
    program = Path(f"{source.parent.name}-{source.stem}").absolute()
    counts = []
    for flags in (["--split=0"], [f"--split={parts}"], []):
        run(["nurl", *flags, source, program])
        counts.append(instructions(program, argument))
    return [each / counts[0] - 1 for each in counts[1:]]


def splitting(_: Settings) -> Table:
    programs = [
        (generated(20_000), 12, "20"),
        (EXAMPLE / "main.nu", 4, str(EXAMPLE / "access.jsonl")),
        *((kernel.source, 4, str(kernel.size)) for kernel in KERNELS),
    ]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        large, example, *kernels = pool.map(lambda program: split_prices(*program), programs)
    table = Table(["Split program", "With `--split`", "By default"])
    for name, prices in [
        ("20,000 lines, in 12 parts", large),
        ("The worst kernel, in up to 4", [max(each) for each in zip(*kernels, strict=True)]),
        ("The example, in 4", example),
    ]:
        table.add(name, *(change(price, at_most=SPLIT_TARGET) for price in prices))
    return table


def start_up(_: Settings) -> Table:
    table = Table(["`nurlc` on", "Instructions", "Target"])
    count = instructions("nurlc", write("json.nu", "$ `stdlib/ext/json.nu`\n" + EMPTY_MAIN))
    table.add("An empty `main` that imports JSON", number(count, at_most=15e6), "15,000,000")
    return table
