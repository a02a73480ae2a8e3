//! A compiled program with its RAM.

use crate::arrays::{self, Given, Returned};
use crate::file::ModelFile;
use crate::progress::reporting;
use crate::raise;
use baretensor::exchange::compiler::{CompileOptions, Instance, Port, Program, Samples, TrainingOptions};
use clap::ValueEnum;
use pyo3::prelude::*;
use std::sync::Arc;

#[pyclass]
pub struct Runner {
    instance: Instance<Arc<Program>>,
}

/// The options of `baretensor compile` of these names.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Training {
    only: Vec<String>,
    loss: Option<String>,
    loss_on: Option<String>,
    optimizer: Option<String>,
    learning_rate: Option<f32>,
    batch: Option<usize>,
}

/// Its name, dtype and shape, whether axis 0 is the batch, and any scale and zero point.
type PortFacts = (String, &'static str, Vec<usize>, bool, Option<(f32, i32)>);

fn facts(ports: &[Port]) -> Vec<PortFacts> {
    let of = |Port { name, layout, is_batched, quantization, .. }: &Port| {
        let scale = quantization.map(|quantization| (quantization.scale, quantization.zero_point));
        (name.clone(), layout.dtype().name(), layout.shape().into(), *is_batched, scale)
    };
    ports.iter().map(of).collect()
}

fn choice<T: ValueEnum>(name: Option<String>) -> PyResult<Option<T>> {
    let refusal = |name: &str| {
        let all = T::value_variants()
            .iter()
            .filter_map(T::to_possible_value)
            .map(|value| value.get_name().to_string());
        raise(format!("{name:?} is not one of {}", all.collect::<Vec<_>>().join(", ")))
    };
    name.map(|name| T::from_str(&name, false).map_err(|_| refusal(&name))).transpose()
}

#[pymethods]
impl Runner {
    #[new]
    fn new(file: &ModelFile, training: Option<Training>) -> PyResult<Self> {
        let mut options = CompileOptions::default();
        if let Some(Training { only, loss, loss_on, optimizer, learning_rate, batch }) = training {
            let (loss, optimizer) = (choice(loss)?, choice(optimizer)?);
            options.training = Some(TrainingOptions { only, loss, loss_on, optimizer, learning_rate });
            options.batch = batch;
        }
        let program = Arc::new(Program::compile(&file.open()?, &options).map_err(raise)?);
        Ok(Self { instance: Instance::new(program).map_err(raise)? })
    }

    fn predict_ports(&self) -> (Vec<PortFacts>, Vec<PortFacts>) {
        let (inputs, outputs) = self.instance.program().predict_ports().unwrap_or_default();
        (facts(inputs), facts(outputs))
    }

    fn trains(&self) -> bool {
        self.instance.program().train_inputs().is_some()
    }

    fn predict(&mut self, inputs: Vec<Given>, progress: Bound<PyAny>) -> PyResult<Vec<Returned>> {
        let (program, inputs) = (self.instance.program().clone(), arrays::take_all(&inputs)?);
        let outputs = reporting(&progress, |progress| {
            let (ports, _) = program.predict_ports().unwrap_or_default();
            self.instance.predict_all(&Samples::new(ports, &arrays::views(&inputs))?, progress)
        });
        outputs?.into_iter().map(|output| arrays::give(output.view())).collect()
    }

    fn train(&mut self, inputs: Vec<Given>, progress: Bound<PyAny>) -> PyResult<f64> {
        let (program, inputs) = (self.instance.program().clone(), arrays::take_all(&inputs)?);
        reporting(&progress, |progress| {
            let (ports, _) = program.train_inputs().ok_or(baretensor::Error::NoOptimizer)?;
            self.instance.train_all(&Samples::new(ports, &arrays::views(&inputs))?, progress)
        })
    }

    /// The parameters and the states.
    fn tensors(&self) -> PyResult<Vec<(String, Returned)>> {
        self.instance.tensors().map(|(name, tensor)| Ok((name.into(), arrays::give(tensor)?))).collect()
    }

    #[getter]
    fn get_learning_rate(&mut self) -> PyResult<f32> {
        self.instance.learning_rate().map_err(raise)
    }

    #[setter]
    fn set_learning_rate(&mut self, rate: f32) -> PyResult<()> {
        self.instance
            .set_learning_rate(rate)
            .map_err(|_| raise("the learning rate must be a finite number, and at least 0"))
    }

    fn reset_state(&mut self) -> PyResult<()> {
        self.instance.reset_state().map_err(raise)
    }

    fn restore(&mut self, region: &[u8], by_name: bool) -> PyResult<Vec<String>> {
        self.instance.restore(region, by_name).map_err(|error| match error.kind() {
            baretensor::Error::WrongModel if !by_name => raise(format!(
                "{error}; give `load` the options that the firmware was compiled with, such as `only`, or pass by_name=True"
            )),
            _ => raise(error),
        })
    }
}
