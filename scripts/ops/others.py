"""What is generated in other languages: the fuzzers' lists and the docs' tables."""

import itertools
import textwrap
from collections.abc import Callable, Iterable

from table import NARROW_BITS, Op, Parameter, Table, places

# The fuzzers' names for the signatures that several ops share.
SIGNATURES = {
    "UNARY": "node",
    "BINARY": "node, node",
    "UNARY_WITH_FLOAT": "node, f32",
    "BINARY_WITH_FLOAT": "node, node, f32",
    "ALONG_AXIS": "node, i32",
    "SCALED": "node, Quantization",
    "RESCALED": "node, Quantization, Quantization",
    "QUANTIZED_PAIR": "node, Quantization, node, Quantization, Quantization, Bounds",
}


def fuzz_lists(table: Table) -> str:
    def lists(form: str, prefix: str, ops: list[Op]) -> Iterable[str]:
        for name, signature in SIGNATURES.items():
            calls = ", ".join(prefix + op.name for op in ops if op.signature == signature)
            if calls:
                yield " \\\n    ".join([f"#define {form}_{name}", *textwrap.wrap(calls, 112)])

    graph = lists("GRAPH", "tensor_graph_", [op for op in table.ops if op.has_wrappers])
    eager = lists("EAGER", "tensor_", [op for op in table.ops if op.has_eager_call])
    return "/* The calls that share a signature. */\n\n" + "\n".join([*graph, *eager]) + "\n"


def rows(ops: Iterable[Op], names: Callable[[list[Op]], list[str]], cells: Callable[[Op], list[str]]) -> str:
    """A Markdown row for each run of ops whose other cells are the same."""
    runs = itertools.groupby(ops, cells)
    return "\n".join("|" + "".join(f" {cell} |" if cell else " |" for cell in names(list(run)) + shared) for shared, run in runs)


def ops_table(table: Table) -> str:
    def name(op: Op) -> str:
        return f"`{op.rust_name}`" + (f" (C: `{op.name}`)" if op.rust_name != op.name else "")

    def dtypes(op: Op) -> list[str]:
        return [op.graph, op.eager or (op.graph if op.kind else "")]

    ops = [op for op in table.ops if not op.internal]
    order = [dtypes(op) for op in ops]
    ops.sort(key=lambda op: order.index(dtypes(op)))
    return "| Ops | In a graph | Eager |\n|---|---|---|\n" + rows(ops, lambda run: [", ".join(map(name, run))], dtypes)


def format_table(table: Table) -> str:
    def word(fields: list[Parameter]) -> str:
        names, kind = ", ".join(item.name for item in fields), fields[0].type
        return f"{kind}({names})" if kind in NARROW_BITS else f"*{names}*" if kind == "f32" else names

    def cells(op: Op) -> list[str]:
        forms = {"node": "{}", "node?": "[{}]", "node*": "1 to 4 nodes"}
        operands = ", ".join(forms[item.type].format(item.name.replace("_", " ")) for item in op.operands)
        shared = itertools.groupby(zip(op.attributes, places(op.attributes), strict=True), lambda pair: pair[1][0])
        words = ", ".join(word([item for item, _ in group]) for _, group in shared)
        return [operands, ". ".join(filter(None, [words, op.stored]))]

    def names(run: list[Op]) -> list[str]:
        return [", ".join(str(op.number) for op in run), ", ".join(f"`{op.name}`" for op in run)]

    ops = (op for op in table.numbered if op.name != "custom")
    return "| Number | Op | Operands | Attributes |\n|---|---|---|---|\n" + rows(ops, names, cells)
