"""Compares include/baretensor.h with the ABI recorded in abi/. Additions pass; anything else is a break."""

import argparse
import re
import sys
from pathlib import Path

from declarations import IDENTIFIER, POINTER_BITS, Declaration, Model, parse_header, value_of

ROOT = Path(__file__).resolve().parents[2]
HEADER = ROOT / "include/baretensor.h"
BASELINE_HEADING = "# The C ABI with {bits}-bit pointers. `make abi` adds to it; no line may change or go.\n"

Facts = dict[str, str]


def baseline_path(bits: int) -> Path:
    return ROOT / f"abi/{bits}-bit.txt"


def without_parameter_names(code: str) -> str:
    return re.sub(r"(?<=[\w*]) ?(?<![\w(])(?<!\(\*)\w+(?=(\[\w*\])?[,)])", "", code)


def facts_of_item(item: Declaration, model: Model) -> Facts:
    key = f"{item.kind} {item.name}"
    if item.kind == "constant":
        number = model.evaluate(value_of(item))
        return {key: model.expand(value_of(item)) if number is None else str(number)}
    if item.kind == "macro":
        return {key: item.code.removeprefix(f"#define {item.name}")}
    if item.kind != "struct":
        return {key: without_parameter_names(item.code)}
    layout = model.layout(item.name)
    facts = {f"size {item.name}": str(layout.size), f"alignment {item.name}": str(layout.alignment)}
    for field in layout.fields:
        code = re.sub(r"(?<=\[).*?(?=\])", lambda length: str(model.evaluate(length[0])), field.code)
        facts[f"field {item.name}.{field.name}"] = f"{field.offset} {without_parameter_names(code)}"
    return facts


def facts_of(header: str, bits: int) -> Facts:
    """Everything in the header that a compiled program depends on. The version is meant to change."""
    declarations = parse_header(header)
    model = Model(declarations, bits)
    facts: Facts = {}
    for item in declarations:
        if IDENTIFIER.fullmatch(item.name) and not (item.kind == "constant" and item.name.startswith("TENSOR_VERSION")):
            facts |= facts_of_item(item, model)
    return facts


def states_its_size(struct: str, recorded: Facts) -> bool:
    return recorded.get(f"field {struct}.size", "").startswith("0 ")


def breaks(recorded: Facts, current: Facts) -> list[str]:
    found = []
    for key, old in recorded.items():
        kind, name = key.split()
        new = current.get(key)
        if new is None:
            found.append(f"{key} was removed")
        elif new != old and not (kind == "size" and states_its_size(name, recorded) and int(new) > int(old)):
            found.append(f"{key} was `{old}` and is now `{new}`")
    # An older program leaves its padding unset, so a new field there would be read as rubbish.
    for key in sorted(current.keys() - recorded.keys()):
        kind, name = key.split()
        old_size = recorded.get(f"size {name.split('.')[0]}")
        if kind == "field" and old_size and int(current[key].split()[0]) < int(old_size):
            found.append(f"{key} is new, but lies inside the {old_size} bytes that older programs pass")
    return found


def read_baseline(bits: int) -> Facts:
    lines = baseline_path(bits).read_text().splitlines()[1:]
    return {key: value for key, _, value in (line.partition(": ") for line in lines)}


def write_baseline(bits: int, facts: Facts) -> None:
    by_name = sorted(facts, key=lambda key: key.split()[::-1])
    lines = "".join(f"{key}: {facts[key]}\n" for key in by_name)
    baseline_path(bits).write_text(BASELINE_HEADING.format(bits=bits) + lines)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--header", type=Path, default=HEADER)
    parser.add_argument("--record", action="store_true", help="add what is new; a break is still refused")
    arguments = parser.parse_args()

    current = {bits: facts_of(arguments.header.read_text(), bits) for bits in POINTER_BITS}
    starting = [bits for bits in POINTER_BITS if arguments.record and not baseline_path(bits).exists()]
    recorded = {bits: {} if bits in starting else read_baseline(bits) for bits in POINTER_BITS}
    problems = [
        f"{bits}-bit ABI break: {text}" for bits in POINTER_BITS for text in breaks(recorded[bits], current[bits])
    ]
    if problems:
        print("\n".join(problems), file=sys.stderr)
        return 1
    for bits in POINTER_BITS:
        added = len(current[bits].keys() - recorded[bits].keys())
        if arguments.record:
            write_baseline(bits, current[bits])
        state = "recorded" if arguments.record else "not yet recorded by `make abi`"
        print(f"{bits}-bit ABI: {len(recorded[bits])} facts hold" + (f"; {added} additions {state}" if added else ""))
    return 0


if __name__ == "__main__":
    sys.exit(main())
