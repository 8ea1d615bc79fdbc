#!/usr/bin/env python3
"""Checks every line, branch and function count in a build folder against gcov or llvm-cov.

    gcov_agreement.py NURL_WB FOLDER gcov            # gcc 9 onward
    gcov_agreement.py NURL_WB FOLDER llvm-cov-19

FOLDER is where the compiler ran. Each object is compared on its own, and then their sum.
"""

import json
import re
import os
import subprocess
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from harness.settings import absolute, command_line, parse
from harness.timing import output

Place = tuple[str, int]


@dataclass
class Counts:
    lines: Counter[Place] = field(default_factory=Counter)
    functions: Counter[tuple[str, str]] = field(default_factory=Counter)
    branches: dict[Place, list[int]] = field(default_factory=lambda: defaultdict(list))
    conditions: Counter[tuple[Place, str]] = field(default_factory=Counter)

    def add(self, other: "Counts") -> None:
        self.lines.update(other.lines)
        self.functions.update(other.functions)
        for place, counts in other.branches.items():
            self.branches[place] += counts


def from_gcov(tool: str, notes: str) -> Counts:
    command = [tool, "--json-format", "--stdout", "--branch-probabilities", notes]
    if "--conditions" in output([tool, "--help"]):
        command.append("--conditions")
    counts = Counts()
    for file in json.loads(output(command))["files"]:
        path = os.path.realpath(file["file"])
        for function in file["functions"]:
            counts.functions[path, function["name"]] += function["execution_count"]
        for line in file["lines"]:
            place = (path, line["line_number"])
            counts.lines[place] += line["count"]
            for branch in line["branches"]:
                counts.branches[place].append(branch["count"])
            for condition in line.get("conditions", []):
                missed = (condition["not_covered_true"], condition["not_covered_false"])
                counts.conditions[place, f"{condition['count'] // 2} {missed}"] += 1
    return counts


def from_llvm_cov(tool: str, notes: str) -> Counts:
    counts, path, number = Counts(), "", 0
    for row in output([tool, "gcov", "-t", "-b", "-c", notes]).split("\n"):
        words = row.split()
        if row.startswith("function "):
            counts.functions[path, words[1]] += int(words[3])
        elif row.startswith("branch "):
            taken = int(words[3]) if words[2] == "taken" else 0
            counts.branches[path, number].append(taken)
        elif row:
            count, line, text = row.split(":", 2)
            number = int(line)
            if number == 0 and text.startswith("Source:"):
                path = os.path.realpath(text.removeprefix("Source:"))
            elif count.strip() != "-":
                counts.lines[path, number] += 0 if "#" in count else int(count)
    return counts


def unbalanced(tool: str, notes: str) -> dict[str, set[Place]]:
    """The functions, with their lines, in which llvm-cov's own arcs do not conserve flow."""
    command = [tool, "gcov", "-n", "--dump", notes]
    dump = subprocess.run(command, capture_output=True, check=True).stderr
    found = {}
    for function in dump.decode(errors="replace").split("===== ")[1:]:
        title, *blocks = function.split("Block : ")
        flows = [
            [
                sum(map(int, re.findall(r"\((\d+)\)", edges)))
                for edges in re.findall(r"Edges : (.*)", block)
            ]
            for block in blocks
        ]
        if any(len(flow) == 2 and flow[0] != flow[1] for flow in flows):
            path = os.path.realpath(title.split(" @ ")[1].rsplit(":", 1)[0])
            lines = re.findall(
                r"\d+", " ".join(re.findall(r"(?:Lines|File: \d+) ?: (.*)", function))
            )
            found[title.split()[0]] = {(path, int(line)) for line in lines}
    return found


def from_workbench(binary: Path, *arguments: str) -> Counts:
    command = [str(binary), "coverage", "report", "--all", "--no-markers", "-q"]
    document = json.loads(output([*command, "--json", "-", *arguments]))
    counts = Counts()
    for file in document["files"]:
        path = os.path.realpath(Path(document["root"], file["path"]))
        for number, count in file["line_counts"]:
            counts.lines[path, number] += count
        for function in file["function_counts"]:
            counts.functions[path, function["name"]] += function["count"]
        for number, _, _, count, _ in file["branch_counts"]:
            counts.branches[path, number].append(count)
        for condition in file.get("condition_outcomes", []):
            terms = range(condition["terms"])
            missed = tuple(
                [term for term in terms if not condition[seen] >> term & 1]
                for seen in ("seen_true", "seen_false")
            )
            counts.conditions[(path, condition["line"]), f"{len(terms)} {missed}"] += 1
    return counts


def facts(counts: Counts, exempt: dict[str, set[Place]], folded: bool) -> set[str]:
    """Where branches are folded across instances and objects, a line's sum stands for them."""
    skipped = set().union(*exempt.values())
    branches = {
        place: sum(taken) if folded else sorted(taken) for place, taken in counts.branches.items()
    }
    return {
        *(f"line {at} {n}" for at, n in counts.lines.items() if at not in skipped),
        *(f"branches {at} {n}" for at, n in branches.items() if at not in skipped),
        *(f"calls {f} {n}" for f, n in counts.functions.items() if f[1] not in exempt),
        *(f"condition {what} {n}" for what, n in counts.conditions.items()),
    }


def differences(title: str, expected: set[str], found: set[str]) -> int:
    for fact in sorted(expected ^ found)[:10]:
        print(f"{title}: {'expected' if fact in expected else 'found'} {fact}")
    return len(expected ^ found)


def main() -> int:
    parser = command_line(__doc__)
    parser.add_argument("binary", type=absolute)
    parser.add_argument("folder", type=absolute)
    parser.add_argument("tool")
    arguments = parse(parser)
    binary, tool = arguments.binary, arguments.tool
    os.chdir(arguments.folder)
    is_llvm = "llvm-cov" in Path(tool).name

    total, wrong, conditions = Counts(), 0, 0
    all_exempt: dict[str, set[Place]] = {}
    for path in sorted(Path().rglob("*.gcno")):
        notes = str(path)
        expected = (from_llvm_cov if is_llvm else from_gcov)(tool, notes)
        total.add(expected)
        conditions += expected.conditions.total()
        if expected.lines and path.with_suffix(".gcda").exists():
            exempt = unbalanced(tool, notes) if is_llvm else {}
            all_exempt |= exempt
            found = from_workbench(binary, "--per-instance", notes)
            both = (facts(counts, exempt, False) for counts in (expected, found))
            wrong += differences(notes, *both)

    merged = from_workbench(binary, ".")
    merged.conditions.clear()
    wrong += differences("merged", *(facts(c, all_exempt, True) for c in (total, merged)))
    branches = sum(map(len, total.branches.values()))
    print(
        f"{len(total.lines)} lines, {branches} branches, {len(total.functions)} functions, "
        f"{conditions} conditions: {wrong} differences; "
        f"{len(all_exempt)} unbalanced functions left out"
    )
    return 1 if wrong or not total.lines else 0


if __name__ == "__main__":
    sys.exit(main())
