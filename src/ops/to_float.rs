//! The graph's cast, which brings sensor data and narrow weights to f32.

use crate::error::{Error, Result, require};
use crate::graph::Code;
use crate::graph::op::{Attributes, Call, Op};
use crate::kernel::cast::Conversion;
use crate::tensor::element::for_dtype;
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
    let x = call.inputs[0];
    // SAFETY: by `Call`'s promises.
    unsafe { for_dtype!(x.desc.dtype(), T => Conversion::typed::<T, f32>()).run(x, call.out) };
    Ok(())
}

impl Graph<'_> {
    /// `x` as f32, from any dtype but f64.
    pub fn cast(&mut self, x: Node) -> Node {
        self.record(&CAST, &[x], Attributes::NONE)
    }
}
