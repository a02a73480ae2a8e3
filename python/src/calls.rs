//! The calls that `_trace.py` makes of an exported graph.

use crate::file::ModelFile;
use crate::{NeedsWholeBatches, arrays, raise};
use baretensor::exchange::torch::{self, Argument, Call};
use pyo3::prelude::*;

/// The first of these that fits is taken.
#[derive(FromPyObject)]
pub enum Given {
    Number(f64),
    Text(String),
    Value { index: usize, position: usize },
    Array(arrays::Given),
    List(Vec<Option<Given>>),
}

fn argument(given: Option<Given>) -> PyResult<Argument> {
    Ok(match given {
        None => Argument::None,
        Some(Given::Number(value)) => Argument::Number(value),
        Some(Given::Text(text)) => Argument::Text(text),
        Some(Given::Value { index, position }) => Argument::Value(index, position),
        Some(Given::Array(array)) => Argument::Array(arrays::take(&array)?),
        Some(Given::List(items)) => Argument::List(items.into_iter().map(argument).collect::<PyResult<_>>()?),
    })
}

type GivenCall = (String, String, Vec<(String, Option<Given>)>, Vec<Option<(String, Vec<usize>)>>);

#[pyfunction]
pub fn convert_torch(calls: Vec<GivenCall>, batch: usize) -> PyResult<ModelFile> {
    let call = |(op, place, arguments, results): GivenCall| {
        let arguments = arguments.into_iter().map(|(name, given)| Ok((name, argument(given)?)));
        Ok(Call { op, place, arguments: arguments.collect::<PyResult<_>>()?, results })
    };
    let calls: Vec<Call> = calls.into_iter().map(call).collect::<PyResult<_>>()?;
    let bytes = torch::convert_torch(&calls, batch).map_err(|error| match error.kind() {
        baretensor::Error::Batch => NeedsWholeBatches::new_err(format!(
            "{error}, and the chip predicts on one sample. Export with an example of one, and give `compile` the batch"
        )),
        _ => raise(error),
    });
    ModelFile::of(&bytes?)
}
