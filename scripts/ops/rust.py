"""The library's generated Rust: codes, attributes, calls, the loader's entries, and the C ABI's wrappers."""

import itertools
from collections.abc import Iterable

from table import RECORDS, Op, Parameter, Table, places

RUST_TYPES = {"node": "Node", "node?": "Option<Node>"} | {name: record.rust for name, record in RECORDS.items()}
PUBLIC_TYPES = RUST_TYPES | {"node": "impl Operand", "node?": "impl OptionalOperand", "node*": "&[Node]"}
TO_NODE = {"node": "node", "node?": "optional_node"}
RUST_NOTES = {"WindowSize": RECORDS["WindowSize"].note, "Bounds": "`{}` is the lowest and the highest integer in the result."}
FROM_C = {"node": "Node({})", "node?": "optional_node({})"} | {name: record.from_c for name, record in RECORDS.items()}
# For each type of attribute: how to make its word, and how to read one back.
WORDS = {
    "i32": ("{}", "{}"),
    "u32": ("{} as i32", "{} as u32"),
    "f32": ("float_word({})", "f32::from_bits({} as u32)"),
    "usize": ("size_word({})", "{} as usize"),
    "isize": ("index_word({})", "{} as isize"),
    "u16": ("i32::from({})", "{} as u16"),
    "i8": ("i32::from({} as u8)", "{} as i8"),
}


def doc(*texts: str) -> str:
    return "".join(f"/// {line}\n" for text in texts for line in text.splitlines())


def listed(items: Iterable[str]) -> str:
    return ", ".join(items)


def imports(parent: str, ops: list[Op]) -> str:
    def statics(module: str | None) -> str:
        return listed(sorted({op.static for op in ops if op.module == module}))

    return "".join(f"use {parent}::{module}::{{{statics(module)}}};" for module in sorted({op.module or "" for op in ops}))


def codes(table: Table) -> str:
    def operands(op: Op) -> str:
        return f"({listed(item.name + item.type.removeprefix('node') for item in op.operands)})."

    recorded = [f"{doc(operands(op))}{op.code} = {op.number}," for op in table.numbered]
    derived = [f"{doc(text)}{code}," for code, text in table.passes.items()]
    for op in table.ops:
        for code, text in op.gradients.items():
            inputs, _, note = text.partition("; ")
            derived.append(f"{doc(f'({inputs}): {note}.' if note else f'({inputs}).')}{code},")
    names = "".join(f'{op.number} => Some("{op.name}"),' for op in table.numbered)
    plain = [code for op in table.ops if op.kind for code in [op.code, *op.gradients]]
    lines = [" | ".join(f"Code::{code}" for code in plain[start : start + 3]) for start in range(0, len(plain), 3)]
    pattern = "\n            | ".join(lines)
    return f"""//! The number of every op.

/// An op, with its operands in brackets. Those with a stated number are in model files. The reverse pass adds the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(not(feature = "host"), expect(dead_code, reason = "only the compiler makes some"))]
#[repr(u8)]
pub(crate) enum Code {{
{chr(10).join(recorded + derived)}
}}

/// The name of the recorded op with this number.
pub(crate) fn op_name(number: u32) -> Option<&'static str> {{ match number {{ {names} _ => None, }} }}

/// A pattern for the maps, the losses and their gradients.
#[cfg(feature = "host")]
#[rustfmt::skip]
macro_rules! maps_and_losses {{
    () => {{
        {pattern}
    }};
}}
#[cfg(feature = "host")]
pub(crate) use maps_and_losses;
"""


def attributes(table: Table) -> str:
    def read(item: Parameter, word: int, bit: int) -> str:
        return WORDS[item.type][1].format(f"(words[{word}] >> {bit})" if bit else f"words[{word}]")

    def write(item: Parameter, bit: int) -> str:
        value = WORDS[item.type][0].format(f"self.{item.name}")
        return f"({value} << {bit})" if bit else value

    structs = []
    for name, fields in {op.attributes_struct: op.attributes for op in table.ops if op.attributes}.items():
        placed = list(zip(fields, places(fields), strict=True))
        reads = listed(f"{item.name}: {read(item, *place)}" for item, place in placed)
        shared = itertools.groupby(placed, lambda pair: pair[1][0])
        words = listed(" | ".join(write(item, bit) for item, (_, bit) in word) for _, word in shared)
        sizes = sum(1 << word for item, (word, _) in placed if item.type == "usize")
        structs.append(f"""
#[derive(Clone, Copy)]
pub(crate) struct {name} {{ {listed(f"pub {item.name}: {item.type}" for item in fields)} }}

impl Named for {name} {{
    const SIZES: u8 = {sizes:#b};

    #[inline(always)]
    fn of(Attributes(words): &Attributes) -> Self {{ Self {{ {reads} }} }}

    #[inline(always)]
    fn words(self) -> Attributes {{ Attributes::new([{words}]) }}
}}
""")
    return f"""//! Each op's attributes, by name.

use crate::graph::op::{{Attributes, Named, float_word, index_word, size_word}};
{"".join(structs)}"""


def words(op: Op) -> str:
    values = {name: value for item in op.call for (name, _), value in item.parts.items() if value != name}
    names = listed(f"{item.name}: {values[item.name]}" if item.name in values else item.name for item in op.attributes)
    return f"attributes::{op.attributes_struct} {{ {names} }}.words()" if names else "Attributes::NONE"


def method(op: Op) -> str:
    arguments = listed(f"{item.name}: {RUST_TYPES.get(item.type, item.type)}" for item in op.call)
    operands = f"&[{listed(item.name for item in op.operands)}]"
    if op.operands and op.operands[-1].type == "node?":
        *required, last = op.operands
        first = op.operands[0].name
        nodes = listed([*(item.name for item in required), f"{last.name}.unwrap_or({first})"])
        operands = f"&[{nodes}][..{len(required)} + usize::from({last.name}.is_some())]"
    body = f"self.record(&{op.static}, {operands}, {words(op)})"
    return f"pub fn {op.rust_name}(&mut self, {arguments}) -> Node {{ {body} }}\n"


def public_method(op: Op) -> str:
    def declared(item: Parameter) -> str:
        kind = f"&{item.type}" if item.element else PUBLIC_TYPES.get(item.type, item.type)
        return f"{item.name}: {kind}"

    operands = [item for item in op.call if item.type in TO_NODE]
    nodes = "".join(f"let {item.name} = self.{TO_NODE[item.type]}({item.name});" for item in operands)
    notes = [RUST_NOTES[item.type].format(item.name) for item in op.call if item.type in RUST_NOTES]
    # A carry is recorded for its effect.
    must_use = "" if op.name == "carry" else "#[must_use]"
    return f"""{doc(op.doc, *notes)}{must_use} pub fn {op.rust_name}(&self, {listed(map(declared, op.call))}) -> Node {{
    {nodes} self.record(|raw| raw.{op.rust_name}({listed(item.name for item in op.call)}))
}}
"""


def public_methods(table: Table) -> str:
    return f"""//! The ops, with operands that nest.

use super::{{Graph, Operand, OptionalOperand, Sharing}};
use crate::Node;
use crate::ops::{{Quantization, QuantizedLayer, QuantizedWindow}};

#[expect(clippy::too_many_arguments, reason = "they are those of the C calls")]
impl<S: Sharing> Graph<'_, S> {{
{chr(10).join(public_method(op) for op in table.ops if op.has_wrappers)}
}}
"""


def eager_doc(op: Op) -> str:
    which = "`x`" if len(op.operands) == 1 else "an operand"
    return doc(op.doc, f"On f32; `out` may be {which}." if op.kind == "map" else "`out` has rank 0.")


def eager_call(op: Op) -> str:
    kind, operand = ("impl Input", "out.operand(&{})") if op.kind == "map" else ("Tensor", "&{}.raw")
    arguments = listed(f"{item.name}: {kind if item.is_operand else item.type}" for item in op.call)
    operands = listed(operand.format(item.name) for item in op.operands)
    return f"""{eager_doc(op)}pub fn {op.rust_name}({arguments}, out: &mut TensorMut) -> Result<()> {{
    // SAFETY: the views borrow their elements.
    unsafe {{ eager(&{op.static}, &[{operands}], {words(op)}, &out.raw) }}
}}
"""


def calls(table: Table) -> str:
    methods, eager = [op for op in table.ops if op.has_method], [op for op in table.ops if op.has_eager_call]
    return f"""//! The graph methods and eager calls that only pass their arguments on.

use super::eager::eager;
use super::{{Input, Quantization, attributes}};
{imports("super", methods + eager)}
use crate::graph::op::{{Attributes, Named}};
use crate::graph::RawGraph;
use crate::{{Node, Result, Tensor, TensorMut}};

impl RawGraph<'_> {{
{chr(10).join(map(method, methods))}
}}

{chr(10).join(map(eager_call, eager))}"""


def loader_doc(op: Op, other: str) -> str:
    also = [f"It also stands for `{other}`."] if op.stands_for else []
    return doc(f"The op `{op.name}` and its gradient, for a loader.", *also)


def loader_entries(table: Table) -> str:
    def entry(op: Op) -> str:
        other = table.named(op.stands_for or op.name)
        kind = f"Moments(&{op.static}, &{other.static})" if op.stands_for else f"Forward(&{op.static})"
        return f"{loader_doc(op, other.static)}pub const {op.static}: Self = Self(Kind::{kind});\n"

    every = listed(f"Self::{op.static}" for op in table.loadable)
    return f"""//! The forward ops that a loader may use.

use super::op::{{Kind, Op}};
{imports("crate::ops", table.loadable)}

impl Op {{
{"".join(map(entry, table.loadable))}
/// Every op and optimiser.
pub const ALL: Self = Self(Kind::Several(&[{every}, Self::BACKWARD, Self::SGD, Self::ADAM, Self::ADAMW]));
}}
"""


def count_name(item: Parameter, op: Op) -> str:
    """What C calls a list's length."""
    return "rank" if item.name == "shape" or op.name == "permute" else "count"


def graph_wrapper(op: Op) -> str:
    declared, passed, notes, checked = [], [], [], None
    for item in op.call:
        if item.element or item.type == "node*":
            count = count_name(item, op)
            declared += [f"{count}: usize", f"{item.name}: *const {item.element or 'tensor_node_t'}"]
            pointer = f"per_axis({item.name}" if item.element else f"list({item.name}.cast::<Node>()"
            checked = (f"args::{pointer}, {count})", item.name)
            notes.append(f"`{item.name}` has `{count}` items.")
        elif record := RECORDS.get(item.type):
            declared.append(f"{item.name}: *const {record.pointee}")
            notes.append(record.note.format(item.name))
        else:
            declared.append(f"{item.name}: {'tensor_node_t' if item.is_operand else item.type}")
        passed.append(FROM_C.get(item.type, "{}").format(item.name))
    if optional := [f"`{item.name}`" for item in op.call if item.type == "node?"]:
        notes.append(f"{' and '.join(optional)} may be `TENSOR_NO_NODE`.")
    call = f"graph.{op.rust_name}({listed(passed)})"
    body = f"record_with(graph, {checked[0]}, |graph, {checked[1]}| {call})" if checked else f"record(graph, |graph| {call})"
    promise = ", and a list of the stated length" if checked else ""
    if any(item.type in RECORDS for item in op.call):
        first = f"let {checked[1]} = {checked[0]}?;" if checked else ""
        body, promise = f"try_record(graph, |graph| {{ {first} Ok({call}) }})", ", and pointers that are null or valid"
    return f"""{doc(op.doc, *notes)}#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_{op.name}(graph: *mut tensor_graph_t, {listed(declared)}) -> tensor_node_t {{
    // SAFETY: C passes a graph that one call at a time uses{promise}.
    unsafe {{ {body} }}
}}
"""


def graph_wrappers(table: Table) -> str:
    return f"""//! The calls that record an op. A negative axis counts from the end.

use crate::Node;
use crate::ffi::args;
use crate::ffi::graph::{{optional_node, record, record_with, tensor_graph_t, tensor_node_t, try_record}};
use crate::ffi::ops::quantized::{{self, tensor_quantized_layer_t}};
use crate::ops::{{Quantization, QuantizedWindow}};

{chr(10).join(graph_wrapper(op) for op in table.ops if op.has_wrappers)}"""


def eager_wrappers(table: Table) -> str:
    def wrapper(op: Op) -> str:
        declared = listed(f"{item.name}: {'*const RawTensor' if item.is_operand else item.type}" for item in op.call)
        return f"""{eager_doc(op)}#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_{op.name}({declared}, out: *const RawTensor) -> tensor_status_t {{
    // SAFETY: C passes null, or tensors over live memory.
    unsafe {{ run_eager(&{op.static}, [{listed(item.name for item in op.operands)}], {words(op)}, out) }}
}}
"""

    ops = [op for op in table.ops if op.has_eager_call]
    return f"""//! The eager forms of the maps and the losses.

use crate::error::status::tensor_status_t;
use crate::ffi::args::run_eager;
use crate::graph::op::{{Attributes, Named}};
use crate::ops::attributes;
{imports("crate::ops", ops)}
use crate::tensor::RawTensor;

{chr(10).join(map(wrapper, ops))}"""


def loader_wrappers(table: Table) -> str:
    def wrapper(op: Op) -> str:
        return f"""{loader_doc(op, f"tensor_op_{op.stands_for}")}#[unsafe(no_mangle)]
pub extern "C" fn tensor_op_{op.name}() -> *const c_void {{ handle(&Op::{op.static}) }}
"""

    return f"""//! A function for each forward op that a loader may use. Naming one is what links the op's kernels.

use crate::ffi::format::ops::handle;
use crate::format::Op;
use core::ffi::c_void;

{chr(10).join(map(wrapper, table.loadable))}"""


def test_vocabulary(table: Table) -> str:
    def arguments(op: Op) -> str:
        positions = {item.name: at for group in (op.operands, op.attributes) for at, item in enumerate(group)}
        forms = {"node": "x[{}]", "f32": "a.float({})"}
        return listed(forms.get(item.type, "a.int({})").format(positions[item.name]) for item in op.call)

    ops = [op for op in table.ops if op.kind]
    recorded = "".join(f'"{op.name}" => graph.{op.name}({arguments(op)}),' for op in ops)
    eager = "".join(f'"{op.name}" => ops::{op.name}({arguments(op)}, out),' for op in ops)
    return f"""//! The part of the vocabulary that has the maps and the losses. `x` holds the operands and `a` the arguments.

use super::Arguments;
use baretensor::{{Graph, Node, Result, Tensor, TensorMut, ops}};

pub const NAMES: &[&str] = &[{listed(f'"{op.name}"' for op in ops)}];

pub fn record(name: &str, graph: &Graph, x: &[Node], a: &Arguments) -> Option<Node> {{
    Some(match name {{ {recorded} _ => return None, }})
}}

pub fn eager(name: &str, x: &[Tensor], a: &Arguments, out: &mut TensorMut) -> Option<Result<()>> {{
    Some(match name {{ {eager} _ => return None, }})
}}
"""
