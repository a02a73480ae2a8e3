"""The benchmarks' own verdicts can fail."""

import unittest

from page import replace_section
from recorded import complaints
from tables import verdict
from targets import AtMost, Faster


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

    def test_a_near_miss_is_not_rounded_into_a_pass(self) -> None:
        self.assertEqual(verdict(Faster(2.5), 1000, 2500), "2.5x: met")
        self.assertEqual(verdict(Faster(2.5), 1000, 2499), "2.5x: MISSED")
        self.assertEqual(verdict(AtMost(400), 401), "at most 400: MISSED")

    def test_regenerating_a_section_keeps_the_prose(self) -> None:
        text = "before\n<!-- m4 -->\nold\n<!-- end -->\nbetween\n<!-- m0 -->\n<!-- end -->\n"
        self.assertEqual(replace_section(text, "m4", "new\n"), text.replace("old", "new"))
        self.assertRaises(SystemExit, replace_section, text, "rv32", "")

    def test_an_empty_section_is_filled_and_the_next_is_kept(self) -> None:
        text = "<!-- m0 -->\n<!-- end -->\n<!-- m4 -->\nold\n<!-- end -->\n"
        self.assertEqual(replace_section(text, "m0", "new\n"), text.replace("\n", "\nnew\n", 1))
