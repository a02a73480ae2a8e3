"""The benchmarks' own verdicts can fail."""

import unittest

from page import replace_section
from recorded import complaints
from table import Table, comparison, side_by_side


class Checks(unittest.TestCase):
    def test_three_percent_of_growth_passes_and_more_fails(self) -> None:
        self.assertEqual(complaints({"flash: x": 1000}, {"flash: x": 1030}), [])
        self.assertEqual(
            complaints({"flash: x": 1000}, {"flash: x": 1031}), ["flash: x grew from 1,000 to 1,031 (+3.1%)"]
        )

    def test_ram_may_only_shrink(self) -> None:
        self.assertEqual(complaints({"RAM: x": 1000}, {"RAM: x": 900}), [])
        self.assertEqual(len(complaints({"RAM: x": 1000}, {"RAM: x": 1001})), 1)

    def test_a_row_that_appears_or_vanishes_fails(self) -> None:
        self.assertEqual(len(complaints({"old": 1}, {"new": 1})), 2)

    def test_a_narrow_loss_is_not_rounded_away(self) -> None:
        self.assertEqual(comparison(1000, 1000), ["1,000", "1,000", "1.00x"])
        self.assertEqual(comparison(1000, 999), ["1,000", "999", "1.00x (we lose)"])

    def test_tables_side_by_side_keep_every_row(self) -> None:
        left, right = Table("", ["", "L"], {"a": ["1"], "b": ["2"]}), Table("", ["", "R"], {"b": ["3"], "c": ["4"]})
        self.assertEqual(side_by_side(left, right).rows, {"a": ["1", ""], "b": ["2", "3"], "c": ["", "4"]})

    def test_regenerating_a_section_keeps_the_prose(self) -> None:
        text = "before\n<!-- m4 -->\nold\n<!-- end -->\nbetween\n<!-- m0 -->\n<!-- end -->\n"
        self.assertEqual(replace_section(text, "m4", "new\n"), text.replace("old", "new"))
        self.assertRaises(SystemExit, replace_section, text, "rv32", "")

    def test_an_empty_section_is_filled_and_the_next_is_kept(self) -> None:
        text = "<!-- m0 -->\n<!-- end -->\n<!-- m4 -->\nold\n<!-- end -->\n"
        self.assertEqual(replace_section(text, "m0", "new\n"), text.replace("\n", "\nnew\n", 1))
