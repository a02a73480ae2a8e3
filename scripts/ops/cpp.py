"""The C++ layer's generated parts: the graph's methods, the eager calls and the views."""

import itertools
from collections.abc import Iterator

from table import TABLE, Op, Parameter, Table, parameters

NUMBERS = {
    "f32": "float",
    "i8": "int8_t",
    "i32": "int32_t",
    "u32": "uint32_t",
    "usize": "size_t",
    "isize": "ptrdiff_t",
    "bool": "bool",
    "Comparison": "tensor_comparison_t",
}
# What C takes by pointer: how C++ declares it, and how it is passed on. `{}` is the parameter's name.
POINTED = {
    "Quantization": ("const Quantization &{}", "&{}"),
    "QuantizedLayer": ("const QuantizedLayer &{}", "&{}"),
    "QuantizedWindow": ("const QuantizedWindow &{}", "&{}"),
    "ConvOptions": ("const ConvOptions &{}", "&{}"),
    "WindowSize": ("const uint16_t (&{})[2]", "&{}[0]"),
    "Pair": ("const size_t (&{})[2]", "&{}[0]"),
    "Bounds": ("const int8_t (&{})[2]", "&{}[0]"),
}
IMPLIED_DEFAULTS = {"node?": "{}", "Bounds": "unbounded"}
# Second names, NumPy's, for the ops that Arduino's macros hide.
ALIASES = {"abs": "absolute", "max": "amax", "min": "amin"}
# The element types of the operands that do not share the op's.
OPERAND_TYPES = {"condition": "bool", "indices": "Index", "labels": "Index"}
VIEWS = {"view": "T", "read-only view": "const T"}
LINE = 120


def names(op: Op) -> list[str]:
    return [op.name, ALIASES[op.name]] if op.name in ALIASES else [op.name]


def graph_parameters(op: Op) -> list[Parameter]:
    if not op.has_wrappers and op.c_call is None:
        raise SystemExit(f"{TABLE}: `{op.name}` needs a `c_call`, from which its C++ forms are written")
    return op.call if op.c_call is None else parameters(op.c_call)


def eager_parameters(op: Op) -> list[Parameter]:
    return graph_parameters(op) if op.c_eager is None else parameters(op.c_eager)


def may_be_numbers(op: Op) -> list[str]:
    """The operands that broadcast, so that a number can stand for them."""
    pair = [item.name for item in op.operands if item.name in ("a", "b")]
    return pair if op.kind == "map" or op.name in ("where", "compare") else []


def default(item: Parameter) -> str | None:
    return item.default or IMPLIED_DEFAULTS.get(item.type)


def declare(item: Parameter) -> str:
    """A parameter that is no operand, without its default."""
    if item.type in POINTED:
        return POINTED[item.type][0].format(item.name)
    return f"List<{NUMBERS[item.element]}> {item.name}" if item.element else f"{NUMBERS[item.type]} {item.name}"


def with_default(declaration: str, item: Parameter) -> str:
    return f"{declaration} = {default(item)}" if default(item) else declaration


def pass_on(item: Parameter) -> str:
    if item.element:
        return f"{item.name}.size, {item.name}.data"
    return POINTED[item.type][1].format(item.name) if item.type in POINTED else item.name


def per_axis(items: list[Parameter]) -> list[str]:
    """Where a call has several lists, each has an item for every axis, and C takes at most one length."""
    lists = [item.name for item in items if item.element]
    return lists if len(lists) > 1 else []


def function(template: list[str], head: str, body: list[str], indent: str = "") -> str:
    lines = [f"template <{', '.join(template)}>"] if template else []
    whole = f"{head} {{ {' '.join(body)} }}"
    fits = len(body) == 1 and len(indent + whole) <= LINE
    lines += [whole] if fits else [f"{head} {{", *(f"    {line}" for line in body), "}"]
    return "\n".join(indent + line for line in lines)


def method(op: Op, name: str) -> str:
    items, numbers = graph_parameters(op), may_be_numbers(op)
    lists = per_axis(items)
    kinds = dict(zip(numbers, ["Left", "Right"], strict=False))
    declared, passed = [], ["c()"]
    for item in items:
        if item.type == "node*":
            declared.append(f"List<Node> {item.name}")
            passed.append("count, handles")
        elif item.is_operand:
            declared.append(with_default(f"{kinds.get(item.name, 'Node')} {item.name}", item))
            passed.append(f"{item.name}_handle" if item.name in numbers else f"{item.name}.handle")
        else:
            declared.append(with_default(declare(item), item))
            passed.append(f"{item.name}.data" if item.name in lists[1:] else pass_on(item))
    call = f"tensor_graph_{op.name}({', '.join(passed)})"
    # Statements of their own, since the order of a call's arguments is the compiler's, and scalars are nodes.
    body = [f"tensor_node_t {number}_handle = operand(c(), {number});" for number in numbers]
    body += [f"if ({other}.size != {lists[0]}.size) return stick(TENSOR_ERR_AXIS);" for other in lists[1:]]
    if several := next((item.name for item in items if item.type == "node*"), None):
        body.append(f"return chain({several}, [&](size_t count, const tensor_node_t *handles) {{ return {call}; }});")
    else:
        body.append(f"return node({call});")
    return function([f"class {kind} = Node" for kind in kinds.values()], f"Node {name}({', '.join(declared)})", body, "    ")


def header(name: str, purpose: str, includes: list[str], namespace: str, body: str) -> str:
    guard = f"TENSOR_BARETENSOR_{name.upper()}_HPP"
    included = "".join(f'#include "../{include}.hpp"\n' for include in includes)
    return f"""// {purpose}
#ifndef {guard}
#define {guard}

{included}
namespace {namespace} {{

{body}

}} // namespace {namespace}

#endif
"""


def graph_ops(table: Table) -> str:
    methods = "\n".join(method(op, name) for op in table.ops if not op.internal for name in names(op))
    purpose = "The methods of `Graph` that record an op. A `Left` or a `Right` is a `Node` or a number."
    body = f"class GraphOps : public Recorder {{\n  public:\n{methods}\n}};"
    return header("graph_ops", purpose, ["recorder"], "baretensor::detail", body)


class EagerCall:
    """An op's overloads. T is its element type, unless that can only be float, and U that of another `out`."""

    def __init__(self, op: Op) -> None:
        self.op, self.items = op, eager_parameters(op)
        self.element = "float" if op.eager in (None, "f32") else "T"
        self.out = {None: self.element, "bool": "bool", "any": "U"}[op.eager_out]

    def c_function(self) -> str:
        name = f"tensor_{self.op.name}"
        if self.op.name == "cast":
            return "detail::typed_cast<T, U>()"
        # A call that only moves bytes has no twin, unless it takes a constant to cast.
        has_twin = self.op.eager == "Numbers" or any(item.type == "f32" for item in self.items)
        return f"detail::twin<T, {name}, {name}_f32>()" if self.element == "T" and has_twin else name

    def overload(self, name: str, count: int, numbers: tuple[str, ...] = ()) -> str:
        """With the first `count` parameters, and numbers for the operands that `numbers` names."""
        declared, passed, is_deduced = [], [], self.out == "T"
        for item in self.items[:count]:
            kind = OPERAND_TYPES.get(item.name, self.element)
            if item.name in numbers:
                declared.append(f"Scalar<{kind}> {item.name}")
            elif item.type == "node" and (kind == "Index" or (kind == "T" and not is_deduced)):
                declared.append(f"const Tensor<{kind}> &{item.name}")
                is_deduced |= kind == "T"
            elif item.is_operand:
                holder = {"node": f"In<{kind}>", "node?": "OptionalIn", "node*": f"Parts<{kind}>"}[item.type]
                declared.append(f"{holder} {item.name}")
            else:
                declared.append(f"Constant<T> {item.name}" if (item.type, kind) == ("f32", "T") else declare(item))
            passed.append(f"{item.name}.tensor()" if item.name in numbers else item.name)
        if numbers or count < len(self.items):
            call = f"{name}({', '.join([*passed, *(default(item) or '' for item in self.items[count:])])}, out)"
        else:
            call = f"detail::call({', '.join([self.c_function(), *map(self.argument, self.items)])}, out)"
        used = {self.element, self.out, *(OPERAND_TYPES.get(item.name) for item in self.items)}
        template = [f"class {kind}" for kind in ("T", "U", "Index") if kind in used]
        result = f"IfWritable<{self.out}>" if self.out in ("T", "U") else "Status" if template else "inline Status"
        return function(template, f"{result} {name}({', '.join(declared)}, Out<{self.out}> out)", [f"return {call};"])

    def argument(self, item: Parameter) -> str:
        if item.name in per_axis(self.items):
            return f"detail::PerAxis{{{item.name}, {self.items[0].name}.rank()}}"
        return f"{item.name}.size, {item.name}" if item.type == "node*" else pass_on(item)

    def overloads(self, name: str) -> Iterator[str]:
        count, pair = len(self.items), may_be_numbers(self.op)
        yield self.overload(name, count)
        # Both may be numbers only where another operand gives the result its shape.
        for size in range(1, min(len(pair), len(self.op.operands) - 1) + 1):
            yield from (self.overload(name, count, numbers) for numbers in itertools.combinations(pair, size))
        # `out` comes last, so overloads do the work of defaults.
        while count > 1 and default(self.items[count - 1]):
            count -= 1
            yield self.overload(name, count)


def eager_ops(table: Table) -> str:
    ops = [op for op in table.ops if (op.eager or op.kind) and op.eager_out not in VIEWS]
    body = "\n\n".join("\n".join(EagerCall(op).overloads(name)) for op in ops for name in names(op))
    return header("eager_ops", "The eager form of each op.", ["operands", "options"], "baretensor", body)


def views(table: Table) -> str:
    def view(op: Op, kind: str) -> str:
        items = eager_parameters(op)[1:]
        declared = ", ".join(with_default(declare(item), item) for item in items)
        body = f"return view<{kind}>(tensor_{op.name}, {', '.join(map(pass_on, items))});"
        return function([], f"Tensor<{kind}> {op.name}({declared}) const", [body], "    ")

    return "\n".join(view(op, VIEWS[op.eager_out]) for op in table.ops if op.eager_out in VIEWS)
