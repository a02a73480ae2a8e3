"""What is generated in other languages: the C++ layer's methods, the fuzzers' lists, and the docs' tables."""

import itertools
import textwrap
from collections.abc import Callable, Iterable

from table import NARROW_BITS, RECORDS, Op, Parameter, Table, places

CPP_TYPES = {
    "f32": "float",
    "i32": "int32_t",
    "u32": "uint32_t",
    "usize": "size_t",
    "isize": "ptrdiff_t",
    "bool": "bool",
    "node": "Node",
    "node?": "Node",
    "node*": "List<Node>",
}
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


def cpp_parameter(item: Parameter, operand: str = "Node") -> str:
    if record := RECORDS.get(item.type):
        return record.cpp.format(item.name) + (f" = {item.default}" if item.default else "")
    kind = f"List<{CPP_TYPES[item.element]}>" if item.element else CPP_TYPES[item.type].replace("Node", operand)
    default = "{}" if item.type == "node?" else item.default
    return f"{kind} {item.name}" + (f" = {default}" if default else "")


def cpp_function(head: str, body: str, indent: str) -> str:
    line = f"{indent}{head} {{ {body} }}"
    return line if len(line) <= 120 else f"{indent}{head} {{\n{indent}    {body}\n{indent}}}"


def cpp_methods(table: Table) -> str:
    """The parentheses round a name keep a firmware's macros, such as `min` and `abs`, away from it."""

    def method(op: Op) -> str:
        lists = {"node*": "{0}.size, handles({0})"} | {name: record.from_cpp for name, record in RECORDS.items()}
        passed = (lists.get(item.type, "{0}.size, {0}.data" if item.element else "{0}").format(item.name) for item in op.call)
        head = f"Node({op.name})({', '.join(map(cpp_parameter, op.call))})"
        return cpp_function(head, f"return record(tensor_graph_{op.name}, {', '.join(passed)});", "    ")

    return "\n".join(method(op) for op in table.ops if op.has_wrappers)


def cpp_eager_calls(table: Table) -> str:
    def call(op: Op) -> str:
        declared = ", ".join(cpp_parameter(Parameter(item.name, item.type, None), "In<float>") for item in op.call)
        body = f"return detail::call(tensor_{op.name}, {', '.join(item.name for item in op.call)}, out);"
        return cpp_function(f"inline Status({op.name})({declared}, Out<float> out)", body, "")

    return "\n".join(call(op) for op in table.ops if op.has_eager_call and op.kind == "map")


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
