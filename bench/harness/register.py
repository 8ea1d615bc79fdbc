"""Holds the pages' figures against claims.toml, and against what was measured."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from harness.tables import Table, tables_in

FIGURE = re.compile(r"\**([+-]?[\d,]+(?:\.\d+)?) ?(ms|x|%|MiB|KiB|)\**")
# Not the digits of a name, such as `sqlite3` or `x86-64`.
NUMBER = re.compile(r"(?<![\w.,-])\d[\d.,]*")
NO_CLAIM = re.compile(r"```.*?```|`[^`\n]*`|\]\([^)]*\)", re.DOTALL)
# By unit: a figure holds within this factor, or within this difference.
TOLERANCES = {
    "ms": (1.5, 5.0),
    "x": (1.3, 0.02),
    "%": (1.0, 0.1),
    "MiB": (1.25, 3.0),
    "KiB": (1.01, 1024.0),
    "": (1.3, 0.0),
}
COUNT_FACTOR = 1.05


@dataclass
class Claim:
    """A table, every figure of which one suite measures."""

    page: str
    table: str
    command: str
    is_count: bool = False

    @property
    def suite(self) -> str:
        return self.command.removeprefix("bench/run.py ")


@dataclass
class Headline:
    """A row that ends in a figure of a claimed table."""

    page: str
    says: str
    table: str
    row: str
    column: str


def agree(stated: str, measured: str, is_count: bool) -> bool:
    said, found = FIGURE.fullmatch(stated), FIGURE.fullmatch(measured)
    if not (said and found and said[2] == found[2]):
        return stated == measured
    low, high = sorted(float(each[1].replace(",", "")) for each in (said, found))
    factor, difference = TOLERANCES[said[2]]
    if is_count and not said[2]:
        factor = COUNT_FACTOR
    return high <= low * factor or high - low <= difference + 1e-9


class Register:
    def __init__(self, root: Path) -> None:
        rows = tomllib.loads((root / "bench/claims.toml").read_text("utf-8"))
        self.root = root
        self.claims = [Claim(**row) for row in rows["tables"]]
        self.headlines = [Headline(**row) for row in rows["headlines"]]
        self.given: dict[str, list[str]] = rows["given"]
        pages = {*self.given, *(row["page"] for row in rows["tables"] + rows["headlines"])}
        self.pages = {page: (root / page).read_text("utf-8").split("\n") for page in sorted(pages)}

    def stated(self, claim: Claim) -> tuple[int, Table]:
        for start, table in tables_in(self.pages[claim.page]):
            if table.headings[0] == claim.table:
                return start, table
        raise LookupError(f"{claim.page}: no table starts with {claim.table!r}")

    def repeated(self, headline: Headline) -> tuple[int, str]:
        """Its line, as that would be with the figure of its table."""
        [claim] = (claim for claim in self.claims if claim.table == headline.table)
        _, table = self.stated(claim)
        cells = next((row for row in table.rows if row[0] == headline.row), None)
        lines = self.pages[headline.page]
        index = next((n for n, line in enumerate(lines) if f"| [{headline.says}]" in line), None)
        if cells is None or index is None or headline.column not in table.headings:
            raise LookupError(f"{headline.page}: the headline {headline.says!r} matches nothing")
        figure = cells[table.headings.index(headline.column)].strip("*")
        return index, f"{lines[index].rsplit('|', 2)[0]}| {figure} |"

    def gaps(self) -> Iterator[str]:
        """Headlines that differ from their tables, and numbers that nothing accounts for."""
        unclaimed = {page: list(lines) for page, lines in self.pages.items()}
        for claim in self.claims:
            start, table = self.stated(claim)
            height = len(table.lines())
            unclaimed[claim.page][start : start + height] = [""] * height
        for headline in self.headlines:
            index, line = self.repeated(headline)
            if self.pages[headline.page][index] != line:
                yield f"{headline.page}:{index + 1}: by its table, this should be: {line}"
            unclaimed[headline.page][index] = line.rsplit("|", 2)[0]
        for page, lines in unclaimed.items():
            text = NO_CLAIM.sub(keep_line_ends, "\n".join(lines))
            for words in self.given.get(page, []):
                pattern = r"\s+".join(map(re.escape, words.split()))
                text, uses = re.subn(rf"(?<![\d.,]){pattern}(?!\.?\d)", keep_line_ends, text)
                if not uses:
                    yield f"{page}: claims.toml gives {words!r}, which the page does not say"
            for number, line in enumerate(text.split("\n"), start=1):
                for figure in NUMBER.findall(line):
                    yield f"{page}:{number}: {figure.rstrip('.,')} has no row in claims.toml"

    def disagreements(self, claim: Claim, measured: Table) -> Iterator[str]:
        start, stated = self.stated(claim)
        shapes = [(each.headings, [row[0] for row in each.rows]) for each in (stated, measured)]
        if shapes[0] != shapes[1]:
            yield f"{claim.page}:{start + 1}: `{claim.command}` prints other rows or columns"
            return
        for number, rows in enumerate(zip(stated.rows, measured.rows, strict=True), start + 3):
            for column, said, found in zip(stated.headings, *rows, strict=True):
                if not agree(said, found, claim.is_count):
                    place = f"{claim.page}:{number}: {rows[0][0]}, {column}"
                    yield f"{place}: says {said}, but `{claim.command}` gives {found}"

    def update(self, claim: Claim, measured: Table) -> None:
        start, stated = self.stated(claim)
        self.pages[claim.page][start : start + len(stated.lines())] = measured.lines()
        changed = {claim.page}
        for headline in (each for each in self.headlines if each.table == claim.table):
            index, line = self.repeated(headline)
            self.pages[headline.page][index] = line
            changed.add(headline.page)
        for page in changed:
            (self.root / page).write_text("\n".join(self.pages[page]), "utf-8")


def keep_line_ends(found: re.Match[str]) -> str:
    return " " + "\n" * found[0].count("\n")
