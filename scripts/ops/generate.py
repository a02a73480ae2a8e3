"""Writes everything that follows from the op table. With --check, it only fails if something is out of date."""

import re
import subprocess
import sys

import cpp
import importers
import others
import rust
from table import ROOT, TABLE, Table, read

NOTICE = f"Generated from {TABLE} by `make ops`."

RUST_FILES = {
    "src/graph/code.rs": rust.codes,
    "src/ops/attributes.rs": rust.attributes,
    "src/ops/calls.rs": rust.calls,
    "src/safe_graph/generated_ops.rs": rust.public_methods,
    "src/format/model/forward_ops.rs": rust.loader_entries,
    "src/ffi/ops/generated/graph.rs": rust.graph_wrappers,
    "src/ffi/ops/generated/eager.rs": rust.eager_wrappers,
    "src/ffi/ops/generated/loader.rs": rust.loader_wrappers,
    "tests/ops/harness/vocabulary/regular.rs": rust.test_vocabulary,
}
CPP_FILES = {
    "include/baretensor/generated/eager_ops.hpp": cpp.eager_ops,
    "include/baretensor/generated/graph_ops.hpp": cpp.graph_ops,
}
# Parts of files that are otherwise written by hand. Each lies between a line with its title and one with "end".
SECTIONS = [
    ("include/baretensor/tensor.hpp", "views", cpp.views),
    ("docs/ops.md", "ops", others.ops_table),
    ("docs/file-format.md", "op numbers", others.format_table),
    ("docs/importers.md", "importers", importers.table),
]


def formatted(source: str) -> str:
    command = ["rustfmt", "--edition", "2024"]
    return subprocess.run(command, cwd=ROOT, input=source, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def contents(table: Table) -> dict[str, str]:
    files = {path: formatted(f"// {NOTICE}\n\n{write(table)}") for path, write in RUST_FILES.items()}
    files |= {path: f"// {NOTICE}\n{write(table)}" for path, write in CPP_FILES.items()}
    files["fuzz/ops.h"] = f"/* {NOTICE} */\n{others.fuzz_lists(table)}"
    for path, title, write in SECTIONS:
        text = files.get(path) or (ROOT / path).read_text(encoding="utf-8")
        section = re.search(rf"generated: {title}\b[^\n]*\n(.*?)^ *(?://|<!--) end\b", text, re.DOTALL | re.MULTILINE)
        if not section:
            raise SystemExit(f"{path} has no section `generated: {title}`")
        files[path] = f"{text[: section.start(1)]}{write(table)}\n{text[section.end(1) :]}"
    return files


def main() -> int:
    stale = {
        path: text
        for path, text in contents(read()).items()
        if not (ROOT / path).exists() or (ROOT / path).read_text(encoding="utf-8") != text
    }
    if "--check" in sys.argv:
        for path in stale:
            print(f"{path} is out of date; run `make ops`", file=sys.stderr)
        return 1 if stale else 0
    for path, text in stale.items():
        (ROOT / path).write_text(text, encoding="utf-8")
    return 0


if __name__ == "__main__":
    sys.exit(main())
