"""Assembles include/baretensor.h. Run it through scripts/header."""

import difflib
import re
import subprocess
import sys
from pathlib import Path

from declarations import IDENTIFIER, POINTER_BITS, Declaration, Model, parse, value_of

ROOT = Path(__file__).resolve().parents[2]
HEADER = ROOT / "include/baretensor.h"
FRAME = Path(__file__).with_name("frame.h.in")
LINE_LENGTH = 110
RUST_SOURCES = ("src/lib.rs", "staticlib/src/hooks.rs")


def has_prefix(name: str) -> bool:
    return name.startswith(("tensor_", "TENSOR_"))


def run_cbindgen(cbindgen: str, source: str) -> list[Declaration]:
    command = [cbindgen, "--config", "cbindgen.toml", source]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise SystemExit(result.stderr)
    # cbindgen only warns about an item that it cannot translate.
    for name in re.findall(r"Skip \S*?::((?:TENSOR|tensor)_\w+.*)", result.stderr):
        print(f"header: left out {name}", file=sys.stderr)
    return parse(result.stdout)


def public_items(declarations: list[Declaration]) -> list[Declaration]:
    """Drops the crate's other constants and their types, which cbindgen also writes, and resolves references."""
    constants = [item for item in declarations if item.kind == "constant"]
    private = {item.name: value_of(item) for item in constants if not item.name.startswith("TENSOR_")}
    aliases = {value_of(item): item.name for item in constants if item.name.startswith("TENSOR_")}

    def resolve(code: str, use_aliases: bool) -> str:
        def replacement(match: re.Match[str]) -> str:
            if match[0] not in private:
                return match[0]
            return aliases[match[0]] if use_aliases and match[0] in aliases else resolve(private[match[0]], False)

        return IDENTIFIER.sub(replacement, code)

    def for_c(item: Declaration) -> str:
        pieces = re.split(r"(/\*.*?\*/)", item.text, flags=re.DOTALL)
        pieces[0::2] = [resolve(code, item.kind != "constant") for code in pieces[0::2]]
        pieces[0::2] = [re.sub(r"(?<!typedef )\bstruct (?=tensor_)", "", code) for code in pieces[0::2]]
        pieces[1::2] = [plain_comment(comment) for comment in pieces[1::2]]
        return rewrapped("".join(pieces)) if item.kind == "function" else "".join(pieces)

    # A function with another name is kept, to be reported: it would be exported all the same.
    kept = [item for item in declarations if has_prefix(item.name) or item.kind == "function"]
    public = parse("\n\n".join(for_c(item) for item in kept))
    hidden_types = {item.name for item in declarations if item.kind in ("struct", "typedef") and item not in kept}
    for item in public:
        for name in hidden_types.intersection(IDENTIFIER.findall(item.code)):
            raise SystemExit(f"header: {item.name} uses {name}, which needs a tensor_ name")
    return public


def rewrapped(function: str) -> str:
    """Fills a prototype's lines, where cbindgen gives each parameter its own."""
    comment, end, prototype = function.rpartition("*/\n")
    first, *parameters = re.split(r"(?<=,)\s+", prototype)
    lines = [first]
    for parameter in parameters:
        if len(lines[-1]) + len(parameter) < LINE_LENGTH:
            lines[-1] += f" {parameter}"
        else:
            lines.append(" " * (first.index("(") + 1) + parameter)
    return comment + end + "\n".join(lines)


def plain_comment(comment: str) -> str:
    """Turns rustdoc's links and headings into plain text, and puts a one-line comment on one line."""
    comment = re.sub(r"\[(`[^`]+`)\](\([^)]*\))?", r"\1", comment)
    comment = re.sub(r"\* # (\w+)\n(?: *\*\n)? *\* ", r"* \1: ", comment)
    return re.sub(r"^/\*\*\n *\* (.*)\n *\*/$", r"/** \1 */", comment)


def layout_assertions(declarations: list[Declaration]) -> str:
    models = [Model(declarations, bits) for bits in POINTER_BITS]
    lines = []
    for name in (item.name for item in declarations if item.kind == "struct"):
        narrow, wide = (model.layout(name) for model in models)
        lines.append(f"TENSOR_ASSERT_SIZE_({name}, {narrow.size}, {wide.size});")
        for field, wide_field in zip(narrow.fields[1:], wide.fields[1:], strict=True):
            lines.append(f"TENSOR_ASSERT_OFFSET_({name}, {field.name}, {field.offset}, {wide_field.offset});")
    return "\n".join(lines)


def faults(declarations: list[Declaration]) -> list[str]:
    found = []
    for item in declarations:
        if not has_prefix(item.name):
            found.append(f"{item.name} reaches the header without the prefix tensor_")
        if item.kind in ("function", "hook") and not item.text.startswith("/**"):
            found.append(f"{item.name} has no documentation")
    return found


def main() -> int:
    cbindgen, *options = sys.argv[1:]
    declarations = public_items([item for source in RUST_SOURCES for item in run_cbindgen(cbindgen, source)])
    # Function-like macros have no Rust form, so they are written in C beside the calls that they serve.
    macros = [path.read_text().strip() for path in sorted((ROOT / "src/ffi").rglob("*.h"))]
    body = "\n\n".join([item.text for item in declarations] + macros)
    header = FRAME.read_text().replace("@DECLARATIONS@", body).replace("@LAYOUTS@", layout_assertions(declarations))

    problems = faults(declarations)
    committed = HEADER.read_text() if HEADER.exists() else ""
    if header != committed and "--check" in options:
        sys.stderr.writelines(difflib.unified_diff(committed.splitlines(True), header.splitlines(True), n=1))
        problems.append("include/baretensor.h is out of date; run scripts/header")
    elif header != committed:
        HEADER.write_text(header)
    for problem in problems:
        print(f"header: {problem}", file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
