//! The graph's cast, which brings sensor data and narrow weights to f32.

use super::elementwise::each_row;
use crate::error::{Error, Result, require};
use crate::graph::Code;
use crate::graph::op::{Attributes, Call, Op};
use crate::kernel::map;
use crate::{DType, Descriptor, Graph, Node};

pub(crate) static CAST: Op = Op {
    in_place: 1,
    gradient_nodes: [1, 0, 0, 0],
    shape,
    run: Some(kernel),
    gradient: Some(|pass, _| pass.gradient),
    ..Op::new(Code::Cast)
};

/// A finite f64 can overflow f32, which would slip past the check of the inputs.
fn shape(inputs: &[&Descriptor], _: &Attributes) -> Result<Descriptor> {
    require(inputs[0].dtype() != DType::F64, Error::UnsupportedDType(DType::F64))?;
    Ok(Descriptor { dtype: DType::F32.code(), ..*inputs[0] })
}

unsafe fn kernel(call: &Call) -> Result<()> {
    // SAFETY: by `Call`'s promises, these are rows of the types named.
    each_row(call, &mut |row| unsafe {
        match call.inputs[0].desc.dtype() {
            DType::Bool => map::unary(row, |x: u8| f32::from(x != 0)),
            DType::I8 => map::unary(row, |x: i8| f32::from(x)),
            DType::I16 => map::unary(row, |x: i16| f32::from(x)),
            DType::I32 => map::unary(row, |x: i32| x as f32),
            DType::I64 => map::unary(row, |x: i64| x as f32),
            DType::U8 => map::unary(row, |x: u8| f32::from(x)),
            DType::U16 => map::unary(row, |x: u16| f32::from(x)),
            DType::U32 => map::unary(row, |x: u32| x as f32),
            DType::U64 => map::unary(row, |x: u64| x as f32),
            DType::F16 => map::unary(row, half::f16::to_f32_const),
            DType::BF16 => map::unary(row, half::bf16::to_f32_const),
            DType::F32 | DType::F64 => map::unary(row, |x: f32| x),
        }
    })
}

impl Graph<'_> {
    /// `x` as f32, from any dtype but f64.
    pub fn cast(&mut self, x: Node) -> Node {
        self.record(&CAST, &[x], Attributes::NONE)
    }
}
