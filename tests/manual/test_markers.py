"""No block of code, and no broken link, gets past the manual's check."""

import tempfile
import unittest
from pathlib import Path

from links import broken
from samples import BadManual, Program, programs

FRAGMENT = "<!-- sample: part -->\n```c\nf();\n```\n"


class Markers(unittest.TestCase):
    def write(self, name: str, text: str) -> Path:
        path = Path(self.enterContext(tempfile.TemporaryDirectory())) / name
        path.write_text(text)
        return path

    def found(self, page: str, *frames: str) -> list[Program]:
        return programs([self.write("page.md", page)], [self.write("frame.c.in", frame) for frame in frames])

    def test_a_block_is_a_program_unless_it_is_marked(self) -> None:
        self.assertEqual(self.found("1. A step\n\n   ```c\n   int x;\n   ```\n"), [Program("page-3", "c", "int x;\n")])
        self.assertEqual(self.found("<!-- skip: it needs an SDK -->\n```c\nint x;\n```\n"), [])
        [framed] = self.found(FRAGMENT, "$ true\n{\n  @page:part@\n}\n")
        self.assertEqual((framed.source, framed.setup), ("{\n  f();\n}\n", "true\n"))

    def test_only_the_tool_is_run_from_a_shell_block(self) -> None:
        [program] = self.found("```sh\npip install .\nbaretensor a \\\n  b\nmake test\n```\n")
        self.assertEqual(program.source, "baretensor a \\\n  b\n")

    def test_code_that_would_go_unchecked_is_refused(self) -> None:
        for page, *frames in [
            ["```\nf();\n```\n"],
            ["```c++\nf();\n```\n"],
            ["~~~c\nf();\n~~~\n"],
            ["<!-- skip: -->\n```c\nf();\n```\n"],
            ["<!-- excerpt: Makefile -->\n```c\nf();\n```\n"],
            [FRAGMENT],
            [FRAGMENT, "@page:part@\n@page:gone@\n"],
            [FRAGMENT + FRAGMENT.replace("f()", "g()"), "@page:part@\n"],
        ]:
            with self.subTest(page), self.assertRaises(BadManual):
                self.found(page, *frames)

    def test_links_and_targets_must_exist(self) -> None:
        good = "## `make lib`, again\n[a](#make-lib-again) [b](page.md) [c](https://example.com) `x[i](y)` `src/*.rs`\n"
        self.assertEqual(broken(self.write("page.md", good), {"lib"}), [])
        for bad in ("[a](#lib)", "[a](other.md)", "`src/gone.rs`", "`make libs`", "```sh\nmake libs\n```"):
            self.assertEqual(len(broken(self.write("page.md", good + bad), {"lib"})), 1, bad)
