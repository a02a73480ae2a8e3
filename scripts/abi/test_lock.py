"""Shows that the ABI lock fails on each kind of break, and passes additions."""

import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import lock

HEADER = """
#define TENSOR_RANK 6

#define TENSOR_VERSION_MINOR 1

typedef int32_t tensor_status_t;

typedef struct tensor_t {
  void *data;
  size_t shape[TENSOR_RANK];
  uint8_t rank;
} tensor_t;

typedef struct tensor_options_t {
  uint32_t size;
  uint8_t mode;
} tensor_options_t;

/** Copies. */
tensor_status_t tensor_copy(const tensor_t *source, size_t count);

#define TENSOR_BYTES(nodes) ((nodes) * 128)

#define TENSOR_ASSERT_
"""


def breaks_after(old: str, new: str, bits: int = 32) -> str:
    assert old in HEADER
    return "\n".join(lock.breaks(lock.facts_of(HEADER, bits), lock.facts_of(HEADER.replace(old, new), bits)))


class AbiLock(unittest.TestCase):
    def test_breaks_are_named(self) -> None:
        for old, new, complaint in (
            ("tensor_copy", "tensor_duplicate", "function tensor_copy was removed"),
            ("size_t count", "uint32_t count", "function tensor_copy was `"),
            ("const tensor_t *source", "tensor_t *source", "function tensor_copy was `"),
            ("size_t count", "size_t count, bool fast", "function tensor_copy was `"),
            ("TENSOR_RANK 6", "TENSOR_RANK 7", "constant TENSOR_RANK was `6` and is now `7`"),
            ("typedef int32_t", "typedef int16_t", "typedef tensor_status_t was `"),
            ("  void *data;", "  uint32_t tag;\n  void *data;", "field tensor_t.data was `0 "),
            ("uint8_t rank", "int8_t rank", "field tensor_t.rank was `"),
            ("uint8_t rank;", "uint8_t rank;\n  size_t more;", "size tensor_t was `32` and is now `36`"),
            ("uint8_t mode;", "uint8_t mode;\n  uint8_t more;", "tensor_options_t.more is new, but lies inside"),
            ("* 128", "* 160", "macro TENSOR_BYTES was `"),
        ):
            with self.subTest(new):
                self.assertIn(complaint, breaks_after(old, new))

    def test_each_pointer_width_has_its_own_layouts(self) -> None:
        self.assertNotIn("size tensor_t", breaks_after("size_t shape", "uint32_t shape", bits=32))
        self.assertIn("size tensor_t was `64` and is now `40`", breaks_after("size_t shape", "uint32_t shape", bits=64))

    def test_additions_and_rewording_pass(self) -> None:
        for old, new in (
            ("/** Copies. */", "void tensor_new(void);\n\n#define TENSOR_NEW 1\n\n/** Duplicates. */"),
            ("*source, size_t count", "*from, size_t length"),
            ("uint8_t mode;", "uint8_t mode;\n  float more;"),
            ("TENSOR_RANK 6", "TENSOR_RANK (2 * 3)"),
            ("MINOR 1", "MINOR 2"),
        ):
            with self.subTest(new):
                self.assertEqual(breaks_after(old, new), "")

    def test_the_command_fails_on_a_broken_copy_of_the_real_header(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            header = Path(folder, "baretensor.h")
            header.write_text(re.sub(r"\btensor_create\(", "tensor_make(", lock.HEADER.read_text()))
            command = [sys.executable, "-B", lock.__file__, "--header", str(header)]
            result = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(result.returncode, 1)
        for bits in (32, 64):
            self.assertIn(f"{bits}-bit ABI break: function tensor_create was removed", result.stderr)


if __name__ == "__main__":
    unittest.main()
