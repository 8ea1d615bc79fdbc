"""Figures as the cells of Markdown tables. A figure that misses its target is bold."""

import math
from dataclasses import dataclass, field


@dataclass
class Table:
    """Its first heading is its name, and a row's first cell the row's."""

    headings: list[str]
    rows: list[list[str]] = field(default_factory=list)

    def add(self, *cells: str) -> None:
        self.rows.append([*cells, *[""] * (len(self.headings) - len(cells))])

    def lines(self) -> list[str]:
        def line(cells: list[str]) -> str:
            return "|" + "".join(f" {cell} |" if cell else " |" for cell in cells)

        rule = "|---|" + "--:|" * (len(self.headings) - 1)
        return [line(self.headings), rule, *map(line, self.rows)]


def tables_in(lines: list[str]) -> list[tuple[int, Table]]:
    """Each table, and the index of its first line."""
    found: list[tuple[int, Table]] = []
    for index, line in enumerate(lines):
        if not line.startswith("|"):
            continue
        cells = [cell.strip() for cell in line.split("|")[1:-1]]
        if index == 0 or not lines[index - 1].startswith("|"):
            found.append((index, Table(cells)))
        elif index > found[-1][0] + 1:
            found[-1][1].rows.append(cells)
    return found


def judged(text: str, value: float, at_least: float = -math.inf, at_most: float = math.inf) -> str:
    return text if at_least <= value <= at_most else f"**{text}**"


def ms(seconds: float, at_most: float = math.inf) -> str:
    return judged(f"{seconds * 1e3:,.{int(seconds < 0.01)}f} ms", seconds, at_most=at_most)


def times(ratio: float, at_least: float = 0, at_most: float = math.inf) -> str:
    decimals = 3 if ratio < 0.1 else 2 if ratio < 2 else 1
    return judged(f"{ratio:,.{decimals}f}x", ratio, at_least, at_most)


def mib(size: float, at_most: float = math.inf) -> str:
    return judged(f"{size / 2**20:,.0f} MiB", size, at_most=at_most)


def change(share: float, at_most: float = math.inf) -> str:
    return judged(f"{share:+.2%}", share, at_most=at_most)


def number(value: float, at_least: float = 0, at_most: float = math.inf) -> str:
    """To three significant digits."""
    return judged(f"{float(f'{value:.3g}'):,.0f}", value, at_least, at_most)
