"""The claims gate fails on each kind of untruth. `./build.sh` runs this."""

import tempfile
import unittest
from pathlib import Path

from harness.register import Register, agree
from harness.settings import ROOT
from harness.tables import Table, change, ms, times
from suites import SUITES

FILES = {
    "bench/claims.toml": """
tables = [{ page = "speed.md", table = "Job", command = "bench/run.py jobs" }]
headlines = [{ page = "README.md", says = "Sorting", table = "Job", row = "sort", column = "Lead" }]
given = { "speed.md" = ["clang 19"] }
""",
    "README.md": "| Job | Lead |\n|---|--:|\n| [Sorting](speed.md#1) | 4.0x |\n",
    "speed.md": """On x86-64 with clang
19 and `-O2`:

| Job | Ours | Lead |
|---|--:|--:|
| sort | 1,000 ms | 4.0x |
""",
}


class Claims(unittest.TestCase):
    def register(self, name: str = "", old: str = "", new: str = "") -> Register:
        root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (root / "bench").mkdir()
        for each, text in FILES.items():
            (root / each).write_text(text.replace(old, new) if each == name else text)
        return Register(root)

    def measured(self, *cells: str) -> list[str]:
        register = self.register()
        table = Table(["Job", "Ours", "Lead"], [list(cells)])
        return list(register.disagreements(register.claims[0], table))

    def test_true_pages_pass(self) -> None:
        self.assertEqual(list(self.register().gaps()), [])
        self.assertEqual(self.measured("sort", ms(1.2), times(3.6)), [])

    def test_every_wrong_figure_is_named(self) -> None:
        self.assertEqual(
            self.measured("sort", ms(2), times(2.5, at_least=3)),
            [
                "speed.md:6: sort, Ours: says 1,000 ms, but `bench/run.py jobs` gives 2,000 ms",
                "speed.md:6: sort, Lead: says 4.0x, but `bench/run.py jobs` gives **2.5x**",
            ],
        )

    def test_another_row_is_a_disagreement(self) -> None:
        [problem] = self.measured("search", ms(1), times(4))
        self.assertIn("other rows", problem)

    def test_a_figure_needs_a_row(self) -> None:
        register = self.register("speed.md", "`-O2`", "12 times the speed")
        self.assertEqual(list(register.gaps()), ["speed.md:2: 12 has no row in claims.toml"])

    def test_a_row_needs_its_words(self) -> None:
        stale, unclaimed = self.register("speed.md", "19 and", "190 and").gaps()
        self.assertIn("'clang 19', which the page does not say", stale)
        self.assertIn("190 has no row", unclaimed)
        with self.assertRaisesRegex(LookupError, "no table starts with 'Job'"):
            list(self.register("speed.md", "| Job", "| Task").gaps())

    def test_a_headline_repeats_its_table(self) -> None:
        [problem] = self.register("README.md", "4.0x", "4.1x").gaps()
        self.assertIn("README.md:3", problem)

    def test_an_update_reaches_the_headline(self) -> None:
        register = self.register()
        register.update(
            register.claims[0], Table(["Job", "Ours", "Lead"], [["sort", "1 ms", "9x"]])
        )
        self.assertTrue((register.root / "README.md").read_text().endswith("#1) | 9x |\n"))
        self.assertEqual(list(Register(register.root).gaps()), [])

    def test_counts_are_held_closely(self) -> None:
        self.assertTrue(agree("6,500,000", "6,700,000", is_count=True))
        self.assertFalse(agree("6,500,000", "7,000,000", is_count=True))
        self.assertTrue(agree("+0.05%", change(-0.0004), is_count=True))
        self.assertFalse(agree("+0.05%", change(0.002), is_count=True))

    def test_each_suite_has_its_claim(self) -> None:
        self.assertCountEqual([claim.suite for claim in Register(ROOT).claims], SUITES)
