//! The graphs of `torch.export`. The Python package turns one into a list of [`Call`]s that write nothing in place,
//! with all that needs no input or parameter worked out already.

mod arithmetic;
mod layers;
mod leaves;
mod losses;
mod operators;
mod recurrent;
mod shapes;
mod signal;
mod site;

use crate::Error;
use crate::host::builder::Builder;
use crate::host::error::{Result, unsupported};
use crate::host::{Array, FileError};
use site::Site;
use std::collections::BTreeMap;
use std::format;
use std::string::{String, ToString};
use std::vec::Vec;

/// What a call is given.
#[derive(Clone, Debug)]
pub enum Argument {
    /// Python's `None`.
    None,
    /// A float, an integer or a bool.
    Number(f64),
    /// A string.
    Text(String),
    /// A result of an earlier call, by that call's place in the list and its own among the results.
    Value(usize, usize),
    /// A list or a tuple.
    List(Vec<Argument>),
    /// The values of a leaf.
    Array(Array),
}

/// The dtype, as PyTorch names it, and the shape of a result.
pub type ResultType = (String, Vec<usize>);

/// One use of an ATen op, or one of the package's own calls for leaves, outputs and training.
#[derive(Clone, Debug)]
pub struct Call {
    /// Without its namespace and overload, such as `conv2d`.
    pub op: String,
    /// The path of the module that makes the call.
    pub place: String,
    /// By name, in the order of the op's schema.
    pub arguments: Vec<(String, Argument)>,
    /// `None` for one that nothing reads.
    pub results: Vec<Option<ResultType>>,
}

/// Gives the bytes of a model file, whose largest batch is `batch`. If some calls cannot be converted, the error is
/// [`Error::MissingOp`], and its text lists them all. If one keeps the model from predicting on fewer samples, it is
/// [`Error::Batch`].
pub fn convert_torch(calls: &[Call], batch: usize) -> Result<Vec<u8>> {
    let arrays = calls.iter().flat_map(|call| &call.arguments).map(|(_, argument)| match argument {
        Argument::Array(array) => array.as_bytes().len(),
        _ => 0,
    });
    let (mut builder, mut values) = (Builder::new(arrays.sum(), batch), Vec::new());
    let mut lacking = BTreeMap::<String, Vec<&str>>::new();
    let mut starts = Vec::new();
    for call in calls {
        starts.push(builder.node_count());
        let mut site = Site { to: &mut builder, call, calls, values: &values, others: Vec::new() };
        let results = site.convert().unwrap_or_else(|error| {
            // An operand is not found only if the call that makes it is listed already.
            if error.kind() != Error::NotFound {
                let cause = error.to_string();
                let what = if cause.is_empty() { call.op.clone() } else { format!("{}: {cause}", call.op) };
                lacking.entry(what).or_default().push(&call.place);
            }
            site.stand_ins()
        });
        values.push(results);
    }
    if lacking.is_empty() {
        let Some(node) = builder.first_with_whole_batch()?.filter(|_| batch > 1) else {
            return builder.finish();
        };
        let Call { op, place, .. } = &calls[starts.partition_point(|&start| start <= node) - 1];
        return Err(FileError::new(
            Error::Batch,
            format!("{op}, in {place}, works only on a whole batch of {batch}"),
        ));
    }
    let mut message = String::from("the module needs what baretensor lacks:");
    for (what, mut places) in lacking {
        places.dedup();
        message += &format!("\n  {what}, in {}", places.join(", "));
    }
    Err(unsupported(message))
}
