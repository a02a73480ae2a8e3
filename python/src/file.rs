//! A model file in memory.

use crate::arrays::{self, Given, Returned};
use crate::raise;
use baretensor::exchange::{self, Array};
use baretensor::format::{Model, ModelWriter};
use baretensor::{Tensor, tool};
use pyo3::prelude::*;
use std::collections::HashMap;
use std::ops::ControlFlow;
use std::path::PathBuf;

#[pyclass(frozen)]
pub struct ModelFile(Array);

/// Its text; each layer's name, whether it is int8 and its error; each output's name, error and agreeing samples.
type Report = (String, Vec<(String, bool, f64)>, Vec<(String, f64, Option<usize>)>);

impl ModelFile {
    pub fn of(bytes: &[u8]) -> PyResult<Self> {
        Tensor::from_slice(bytes, &[bytes.len()]).and_then(Array::copy_of).map(Self).map_err(raise)
    }

    pub fn open(&self) -> PyResult<Model<'_>> {
        Model::open(self.0.as_bytes()).map_err(raise)
    }
}

#[pymethods]
impl ModelFile {
    /// Reads any model that the command reads.
    #[new]
    fn read(path: PathBuf) -> PyResult<Self> {
        tool::read_model(&path).map(Self).map_err(raise)
    }

    /// Writes the whole file or nothing, and never over `source`.
    #[pyo3(signature = (path, source = None))]
    fn save(&self, path: PathBuf, source: Option<PathBuf>) -> PyResult<()> {
        tool::save_model(&path, self.0.as_bytes(), source.as_deref()).map_err(raise)
    }

    fn tensors(&self) -> PyResult<Vec<(String, Returned)>> {
        self.open()?.tensors().map(|(name, tensor)| Ok((name.into(), arrays::give(tensor)?))).collect()
    }

    /// A copy with new values for some tensors, and without the optimiser's state.
    fn replacing(&self, tensors: HashMap<String, Given>) -> PyResult<Self> {
        let arrays = tensors.iter().map(|(name, given)| Ok((name.as_str(), arrays::take(given)?)));
        let arrays: Vec<(&str, Array)> = arrays.collect::<PyResult<_>>()?;
        let views: Vec<_> = arrays.iter().map(|(name, array)| (*name, array.view())).collect();
        let (writer, mut bytes) = (ModelWriter::replacing(self.open()?, &views), Vec::new());
        let mut append = |part: &[u8]| {
            bytes.extend_from_slice(part);
            Ok(())
        };
        writer.and_then(|writer| writer.stream(&mut append)).map_err(raise)?;
        Self::of(&bytes)
    }

    /// `progress` gets the steps done and the steps in all, and may raise.
    fn quantize(
        &self,
        samples: Vec<Given>,
        keep: Vec<String>,
        progress: Bound<PyAny>,
    ) -> PyResult<(Self, Report)> {
        let (samples, mut raised) = (arrays::take_all(&samples)?, Ok(()));
        let samples: Vec<_> = samples.iter().map(Array::view).collect();
        let keep: Vec<&str> = keep.iter().map(String::as_str).collect();
        let outcome = exchange::quantize(&self.open()?, &samples, &keep, |done, all| {
            raised = progress.call1((done, all)).map(drop);
            if raised.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        let (bytes, report) = raised.and(outcome.map_err(raise))?;
        let text = report.to_string();
        let layers = report.layers.into_iter().map(|layer| (layer.name, layer.is_int8, layer.error));
        let outputs = report.outputs.into_iter().map(|output| (output.name, output.error, output.agreeing));
        Ok((Self::of(&bytes)?, (text, layers.collect(), outputs.collect())))
    }
}
