//! A model file in memory.

use crate::arrays::{self, Given, Returned};
use crate::progress::reporting;
use crate::raise;
use baretensor::exchange::compiler::{CompileOptions, Program, Samples};
use baretensor::exchange::files::{Stored, encode_model};
use baretensor::exchange::{self, Array};
use baretensor::format::Model;
use baretensor::{Tensor, tool};
use pyo3::prelude::*;
use std::collections::HashMap;
use std::path::PathBuf;

#[pyclass(frozen)]
pub struct ModelFile(Array);

/// Its text; each layer's name and error; each output's name, error and share of agreeing samples.
type Report = (String, Vec<(String, f64)>, Vec<(String, f64, Option<f64>)>);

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
        let (model, arrays) = (self.open()?, arrays.collect::<PyResult<HashMap<_, _>>>()?);
        let stored = model
            .tensors()
            .map(|(name, old)| Stored::new(name, arrays.get(name).map_or(old, Array::view), None));
        let stored = stored.collect::<Result<_, _>>().map_err(raise)?;
        encode_model(Some(model), stored, &Default::default())
            .and_then(|file| file.to_array())
            .map(Self)
            .map_err(raise)
    }

    fn quantize(
        &self,
        samples: Vec<Given>,
        keep: Vec<String>,
        progress: Bound<PyAny>,
    ) -> PyResult<(Self, Report)> {
        let (model, given) = (self.open()?, arrays::take_all(&samples)?);
        let options = CompileOptions { without_passes: true, ..CompileOptions::default() };
        let program = Program::compile(&model, &options).map_err(raise)?;
        let (inputs, _) = program.predict_ports().unwrap_or_default();
        let samples = Samples::new(inputs, &arrays::views(&given))
            .and_then(|samples| samples.to_arrays())
            .map_err(raise)?;
        drop(given);
        let keep: Vec<&str> = keep.iter().map(String::as_str).collect();
        let (bytes, report) = reporting(&progress, |progress| {
            exchange::quantize(&model, &arrays::views(&samples), &keep, progress)
        })?;
        let (text, count) = (report.to_string(), report.samples as f64);
        let layers = report.layers.into_iter().map(|layer| (layer.name, layer.error));
        let outputs = report.outputs.into_iter();
        let outputs = outputs.map(|output| {
            (output.name, output.error, output.agreeing.map(|agreeing| agreeing as f64 / count))
        });
        Ok((Self::of(&bytes)?, (text, layers.collect(), outputs.collect())))
    }
}
