"""Fails if a folder of src names one that comes after it. docs/design.md gives the order."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

SOURCES = Path(__file__).resolve().parents[1] / "src"
LAYERS = ["error layout tensor", "kernel", "runtime", "graph", "ops", "safe_graph", "format", "gpu", "host", "compiled device exchange", "ffi tool"]
DEPTH = {module: depth for depth, modules in enumerate(LAYERS) for module in modules.split()}


def reexports() -> dict[str, str]:
    """The module behind each name that the crate root gives out, globs aside. Those are all in the first layer."""
    found = re.findall(r"^pub use (\w+)::([^;]*);", (SOURCES / "lib.rs").read_text(), re.MULTILINE)
    return {name: module for module, names in found for name in re.findall(r"\b[A-Z]\w*", names)}


def root_names(code: str, levels: int) -> Iterator[str]:
    """What a file that lies `levels` modules below the crate root names in that root."""
    for match in re.finditer(rf"(?<!::)\b(?:crate|super(?:::super){{{levels - 1}}})::(\w+|\{{[^;]*)", code):
        group = match[1].removeprefix("{")
        while (flatter := re.sub(r"::\{[^{}]*\}", "", group)) != group:
            group = flatter
        yield from re.findall(r"(?<!::)\b\w+", group)


def main() -> int:
    homes, faults = reexports(), []
    for path in sorted(SOURCES.rglob("*.rs")):
        parts = [part for part in path.relative_to(SOURCES).with_suffix("").parts if part != "mod"]
        if parts[0] in ("lib", "bin"):
            continue
        if parts[0] not in DEPTH:
            faults.append(f"src/{parts[0]} is in no layer")
            continue
        for name in root_names(re.sub(r"//.*", "", path.read_text()), len(parts)):
            if DEPTH.get(module := homes.get(name, name), 0) > DEPTH[parts[0]]:
                faults.append(f"{path.relative_to(SOURCES.parent)} uses {module}, which comes after {parts[0]}")
    print("\n".join(sorted(set(faults))) or "imports go one way")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
