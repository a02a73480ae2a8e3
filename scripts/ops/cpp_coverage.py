"""Fails if an op of the table, or a call of baretensor.h that is not listed here, has no form in the C++ layer."""

import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from table import ROOT, read

# The calls that C++ makes as they are, and why.
LEFT_TO_C = {
    r"op_\w+": "a loader is given these by name",
    r"fault|critical_(enter|exit)": "the firmware defines them",
    r"version\w*|dtype_\w+|device_list": "they take and give only numbers and text",
    r"desc_\w+|(create|wrap|wrap_const)_from_desc": "layouts with no data or static type, in ND4J's forms too",
    r"(indexer|type)_\w+|\w*dlpack\w*": "other systems' interfaces, which C++ gets as those systems have them",
}
# Rows that no call records alone.
PARTS_OF_BATCH_NORM = {"moments", "frozen_moments"}


def calls(paths: Iterable[Path], suffix: str = "") -> set[str]:
    """The names after `tensor_`, outside comments."""
    text = "\n".join(path.read_text(encoding="utf-8") for path in paths)
    return set(re.findall(rf"\btensor_(\w+){suffix}", re.sub(r"/\*.*?\*/|//[^\n]*", "", text, flags=re.DOTALL)))


def problems() -> Iterator[str]:
    declared = calls([ROOT / "include/baretensor.h"], r"\(")
    wrapped = calls((ROOT / "include/baretensor").rglob("*.hpp")) & declared
    needed = {name for name in declared if not any(re.fullmatch(pattern, name) for pattern in LEFT_TO_C)}
    for op in read().ops:
        if op.name not in PARTS_OF_BATCH_NORM:
            needed |= {f"graph_{op.name}", op.name} if op.eager or op.kind else {f"graph_{op.name}"}
    for name in sorted(needed - wrapped):
        yield f"tensor_{name} has no C++ form in include/baretensor"
    for pattern in LEFT_TO_C:
        if not any(re.fullmatch(pattern, name) for name in declared - wrapped):
            yield f"LEFT_TO_C no longer needs {pattern}"


if __name__ == "__main__":
    sys.exit("\n".join(problems()) or None)
