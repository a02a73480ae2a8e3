//! Turns the kernels' WGSL into CUDA C++, a line at a time.
//!
//! The two languages share their expressions and control flow, given `prelude.cuh`, so only declarations
//! change. A line may hold one, at its start or as a loop's counter, and a function's closing brace starts
//! its line. Functions become methods, which see `memory` and `arguments` as members.

use crate::gpu::kernels::{Arguments, Kernel, shared_source};
use std::format;
use std::string::String;
use std::vec::Vec;

/// `name: Type` as `Type name`.
fn typed(declaration: &str) -> Option<String> {
    declaration.split_once(": ").map(|(name, kind)| format!("{kind} {name}"))
}

/// `name(a: A, b: B) -> R {`
fn signature(head: &str) -> Option<String> {
    let (name, rest) = head.split_once('(')?;
    let (parameters, rest) = rest.split_once(')')?;
    let result = rest.strip_suffix(" {")?.strip_prefix(" -> ").unwrap_or("void");
    let parameters: Vec<_> = parameters.split(", ").filter_map(typed).collect();
    Some(format!("FUNCTION {result} {name}({}) {{", parameters.join(", ")))
}

/// `counter = start; condition; step) {`. A loop over constants is unrolled, so that the arrays that it
/// indexes can stay in registers.
fn counted_loop(head: &str) -> Option<String> {
    let (_, bound) = head.split("; ").nth(1)?.split_once(" < ").unwrap_or(("", "variable"));
    let pragma = if bound.contains(char::is_lowercase) { "" } else { "#pragma unroll\n" };
    Some(format!("{pragma}for (auto {head}"))
}

fn declaration(line: &str) -> Option<String> {
    let (keyword, rest) = line.split_once(' ')?;
    match keyword {
        "fn" => signature(rest),
        "for" => counted_loop(rest.strip_prefix("(var ")?),
        "const" => Some(format!("constexpr auto {rest}")),
        "let" => Some(format!("const auto {rest}")),
        "var" if rest.contains(" = ") => Some(format!("auto {rest}")),
        "var" => Some(typed(rest.strip_suffix(';')?)? + " = {};"),
        "var<workgroup>" => Some(format!("__shared__ {};", typed(rest.strip_suffix(';')?)?)),
        _ if keyword.ends_with(':') => Some(typed(line.strip_suffix(',')?)? + ";"),
        _ => None,
    }
}

/// The declarations outside functions, and the functions.
fn translate(wgsl: &str) -> (String, String) {
    let (mut outside, mut functions, mut in_function) = (String::new(), String::new(), false);
    for line in wgsl.lines() {
        in_function |= line.starts_with("fn ");
        let target = if in_function { &mut functions } else { &mut outside };
        *target += declaration(line.trim()).as_deref().unwrap_or(line.trim());
        *target += if line == "}" && !in_function { ";\n" } else { "\n" };
        in_function &= line != "}";
    }
    (outside, functions)
}

pub(super) fn entry_point(kernel: Kernel) -> String {
    format!("launch_{kernel:?}")
}

/// Every kernel, as one program.
pub(super) fn program() -> String {
    let (prelude, (outside, functions)) = (include_str!("prelude.cuh"), translate(&shared_source()));
    let size = size_of::<Arguments>();
    let mut source = format!(
        "{prelude}
namespace wgsl {{
{outside}
static_assert(sizeof(Arguments) == {size}, \"the host's arguments have another size\");
struct Shared {{
u32 *memory;
const Arguments &arguments;
{functions}}};
"
    );
    for kernel in Kernel::ALL {
        let (name, (outside, functions)) = (entry_point(kernel), translate(&kernel.source(None)));
        source += &format!(
            "namespace kernel_{kernel:?} {{
{outside}
struct Worker : Shared {{
{functions}}};
extern \"C\" __global__ void __launch_bounds__(WORKERS) {name}(u32 *memory, const IN_PLACE Arguments arguments) {{
Worker{{{{memory, arguments}}}}.run(blockIdx.x, threadIdx.x);
}}
}}
"
        );
    }
    source + "}\n"
}
