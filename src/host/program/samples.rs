//! Any number of samples for a routine: checked against its inputs, and taken a run at a time.

use super::{Instance, Port, Program};
use crate::host::Array;
use crate::host::elements::{cast, first_lost};
use crate::host::error::{FileError, Result, refused};
use crate::{Error, Tensor};
use core::ops::{ControlFlow, Deref, Range};
use std::format;
use std::string::String;
use std::vec::Vec;

/// Hears how many samples are done, and how many there are. If it breaks, the work stops with an error.
pub type Progress<'p> = &'p mut dyn FnMut(usize, usize) -> ControlFlow<()>;

/// A tensor for each input.
pub struct Samples<'a> {
    ports: &'a [Port],
    tensors: Vec<Tensor<'a>>,
    /// The samples in all, and in a whole run. `None` if no input has a batch axis.
    count: Option<[usize; 2]>,
}

/// Such as `"x" f32[1, 8], "labels" u8[1]`.
pub fn listed(ports: &[Port]) -> String {
    let each = ports
        .iter()
        .map(|Port { name, layout, .. }| format!("{name:?} {}{:?}", layout.dtype(), layout.shape()));
    if ports.is_empty() { "none".into() } else { each.collect::<Vec<_>>().join(", ") }
}

impl Port {
    /// What is wrong with giving it this tensor.
    pub(crate) fn refuse(&self, kind: Error, given: Tensor, cause: &str) -> FileError {
        let (dtype, shape) = (given.descriptor().dtype(), given.shape());
        FileError::new(kind, format!("the data is {dtype}{shape:?}, and the input {:?} {cause}", self.name))
    }

    /// `given`, with an axis of samples if the input has one. Its floats may round as they are cast to the input's dtype,
    /// and its other values must stay as they are.
    pub(crate) fn fit<'a>(&self, given: Tensor<'a>) -> Result<Tensor<'a>> {
        let (dtype, skipped) = (self.layout.dtype(), usize::from(self.is_batched));
        let each = &self.layout.shape()[skipped..];
        let tensor = if self.is_batched && given.shape() == each { given.unsqueeze(0)? } else { given };
        if tensor.shape().get(skipped..) != Some(each) {
            let cause = match self.is_batched {
                true => format!("takes samples of {dtype}{each:?} along axis 0"),
                false => format!("is {dtype}{each:?}"),
            };
            return Err(self.refuse(Error::ShapeMismatch, given, &cause));
        }
        if tensor.descriptor().dtype() != dtype && first_lost(tensor, dtype)?.is_some() {
            return Err(self.refuse(
                Error::DTypeMismatch,
                given,
                &format!("is {dtype}, which cannot hold its values"),
            ));
        }
        Ok(tensor)
    }
}

impl<'a> Samples<'a> {
    /// Fails unless each tensor suits its input, and those with samples have as many as each other.
    pub fn new(ports: &'a [Port], given: &[Tensor<'a>]) -> Result<Self> {
        if given.len() != ports.len() {
            return Err(refused(format!(
                "{} inputs are given, and the model's are: {}",
                given.len(),
                listed(ports)
            )));
        }
        let tensors = ports.iter().zip(given).map(|(port, &tensor)| port.fit(tensor));
        Self::of_fitted(ports, tensors.collect::<Result<_>>()?)
    }

    /// Each tensor is from its port's `fit`.
    pub(crate) fn of_fitted(ports: &'a [Port], tensors: Vec<Tensor<'a>>) -> Result<Self> {
        // An input that has fewer rows in a run than the others has fewer in all, in proportion.
        let batched = || ports.iter().zip(&tensors).filter(|(port, _)| port.is_batched);
        let lengths = |(port, tensor): (&Port, &Tensor)| [tensor.shape()[0], port.layout.shape[0]];
        if let Some([first, batch]) = batched().next().map(lengths) {
            for input @ (Port { name, .. }, _) in batched() {
                let [own, rows] = lengths(input);
                if own as u128 * batch as u128 != first as u128 * rows as u128 {
                    let expected = first.saturating_mul(rows) / batch.max(1);
                    return Err(refused(format!(
                        "{name:?} has {own} samples, and the inputs before it have {expected}"
                    )));
                }
            }
        }
        Ok(Self { count: batched().map(lengths).max(), ports, tensors })
    }

    /// All of each input, in its own dtype.
    pub fn to_arrays(&self) -> Result<Vec<Array>> {
        self.rows(0..self.count.map_or(0, |[count, _]| count))
    }

    /// An input that has no batch axis is given whole.
    fn rows(&self, Range { start, end }: Range<usize>) -> Result<Vec<Array>> {
        let batch = self.count.map_or(1, |[_, batch]| batch.max(1));
        let part = |(port, &all): (&Port, &Tensor)| {
            let row = |sample: usize| (sample * port.layout.shape[0] / batch) as isize;
            let rows = if port.is_batched { all.slice(0, row(start), row(end), 1)? } else { all };
            Ok(cast(rows, port.layout.dtype())?)
        };
        self.ports.iter().zip(&self.tensors).map(part).collect()
    }

    /// Gives `run` the inputs for each `batch` of `count` samples, with their range. A failure starts with `place` and its
    /// first sample.
    fn each_batch(
        &self,
        [count, batch]: [usize; 2],
        place: &str,
        progress: Progress,
        mut run: impl FnMut(Range<usize>, &[Tensor]) -> crate::Result<()>,
    ) -> Result<()> {
        (0..count).step_by(batch).try_for_each(|start| {
            let end = count.min(start + batch);
            let inputs = self.rows(start..end)?;
            run(start..end, &inputs.iter().map(Array::view).collect::<Vec<_>>())
                .map_err(|error| FileError::from(error).within(&format!("{place} {start}")))?;
            progress(end, count).continue_value().ok_or_else(|| refused("the work was stopped"))
        })
    }
}

impl<P: Deref<Target = Program> + Clone> Instance<P> {
    /// Each output for all the samples, which are taken in order. One with no batch axis gets a new axis 0, unless no
    /// input has one either.
    pub fn predict_all(&mut self, samples: &Samples, progress: Progress) -> Result<Vec<Array>> {
        let [count, batch] = samples.count.unwrap_or([1, 1]);
        if count.checked_rem(batch) != Some(0) {
            return Err(refused(format!(
                "the model needs whole batches of {batch}, and there are {count} samples"
            )));
        }
        let room = |port: &Port| {
            let mut shape = port.layout.shape().to_vec();
            match samples.count {
                Some(_) if port.is_batched => shape[0] *= count / batch,
                Some(_) => shape.insert(0, count / batch),
                None => {}
            }
            let room = Array::zeros(port.layout.dtype(), &shape);
            room.map_err(|error| FileError::from(error).within(&format!("the output {:?}", port.name)))
        };
        let (_, outputs) =
            self.program().predict_ports().ok_or_else(|| refused("the model has no named output"))?;
        let mut results: Vec<Array> = outputs.iter().map(room).collect::<Result<_>>()?;
        samples.each_batch([count, batch], "sample", progress, |rows, inputs| {
            for (result, found) in results.iter_mut().zip(self.predict(inputs)?) {
                let bytes = found.as_bytes();
                result.as_bytes_mut()[rows.start / batch * bytes.len()..][..bytes.len()]
                    .copy_from_slice(bytes);
            }
            Ok(())
        })?;
        Ok(results)
    }

    /// Takes a step on each batch of the samples, in order, and gives their mean loss. The last batch may be short. If a
    /// step fails, those before it stand.
    pub fn train_all(&mut self, samples: &Samples, progress: Progress) -> Result<f64> {
        let (fewest, most) = self.program().train_inputs().ok_or(Error::NoOptimizer)?.1.into_inner();
        let (count, mut total) = (samples.count.map_or(most, |[count, _]| count), 0.0);
        if count == 0 || (1..fewest).contains(&(count % most)) {
            let last = count % most;
            return Err(refused(format!(
                "a step takes {fewest} to {most} samples, and the last would have {last}"
            )));
        }
        samples.each_batch([count, most], "the step from sample", progress, |rows, inputs| {
            self.train(rows.len(), inputs).map(|loss| total += rows.len() as f64 * f64::from(loss))
        })?;
        Ok(total / count as f64)
    }
}
