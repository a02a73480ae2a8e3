//! Models with their inputs and expected outputs, and two ways to run them.

use baretensor::exchange::compiler::{CompileOptions, Instance, Program};
use baretensor::exchange::{Array, FileError, OnnxOptions, convert_onnx, read_safetensors};
use baretensor::format::{LoadOptions, Model, Op};
use baretensor::{DType, Graph, Tensor};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

pub const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/onnx");

pub struct Case {
    pub name: String,
    pub path: PathBuf,
}

/// Every model in a folder, by name.
pub fn cases(folder: impl AsRef<Path>) -> Vec<Case> {
    let paths = folder.as_ref().read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut models: Vec<_> = paths.filter(|path| path.extension().is_some_and(|end| end == "onnx")).collect();
    models.sort();
    models
        .into_iter()
        .map(|path| Case { name: path.file_stem().unwrap().to_str().unwrap().into(), path })
        .collect()
}

impl Case {
    pub fn converted(&self, batch: usize) -> Result<Array, FileError> {
        converted(&std::fs::read(&self.path).unwrap(), self.path.parent(), batch)
    }

    /// Its inputs and its outputs, if they have dtypes that we have.
    pub fn tensors(&self) -> Option<[Vec<Array>; 2]> {
        let mut all =
            read_safetensors(&std::fs::read(self.path.with_extension("safetensors")).ok()?).unwrap();
        Some(
            ["input", "output"]
                .map(|side| (0..).map_while(|index| all.remove(&format!("{side}.{index}"))).collect()),
        )
    }
}

/// A model file, aligned.
pub fn converted(file: &[u8], folder: Option<&Path>, batch: usize) -> Result<Array, FileError> {
    let bytes = convert_onnx(file, &OnnxOptions { folder, batch: NonZeroUsize::new(batch) })?;
    Ok(Array::copy_of(Tensor::from_slice(&bytes, &[bytes.len()])?)?)
}

pub fn floats(values: &[f32], shape: &[usize]) -> Array {
    Array::copy_of(Tensor::from_slice(values, shape).unwrap()).unwrap()
}

pub fn numbers(array: &Array) -> Vec<f64> {
    array.cast(DType::F64).unwrap().view().iter().unwrap().collect()
}

/// The outputs of the compiled model, as `baretensor run` gets them.
pub fn predict(model: &Array, inputs: &[Array]) -> Result<Vec<Array>, FileError> {
    let program = Program::compile(&Model::open(model.as_bytes())?, &CompileOptions::default())?;
    let ports = program.predict_ports().unwrap().0;
    let cast = ports.iter().zip(inputs).map(|(port, input)| input.cast(port.layout.dtype()).unwrap());
    let inputs: Vec<Array> = cast.collect();
    Ok(Instance::new(&program)?.predict(&inputs.iter().map(Array::view).collect::<Vec<_>>())?)
}

/// The first output of the loaded graph, for the first `samples` of its one input.
pub fn run_graph(model: &Array, input: &Array, samples: usize) -> Result<Array, String> {
    let (model, options) = (Model::open(model.as_bytes()).unwrap(), LoadOptions::predict(&[Op::ALL]));
    let bytes = |count: usize| Array::zeros(DType::U8, &[count]).unwrap();
    let mut storage = bytes(model.sizes(&options, &mut []).unwrap().storage_bytes);
    let sizes = model.sizes(&options, storage.as_bytes_mut()).unwrap();
    let (mut weights, mut arena) = (bytes(sizes.weight_bytes), bytes(sizes.arena_bytes.unwrap()));
    let mut graph = Graph::new(storage.as_bytes_mut()).unwrap();
    model.load(&mut graph, &options, weights.as_bytes_mut(), arena.as_bytes_mut()).unwrap();
    let ((name, layout), output) = (model.inputs().next().unwrap(), model.outputs().next().unwrap());
    let (x, y, input) =
        (graph.find(name).unwrap(), graph.find(output).unwrap(), input.cast(layout.dtype()).unwrap());
    let given = [(x, input.view().slice(0, 0, samples as isize, 1).unwrap())];
    let outcome = graph.run(y, samples, &given).and_then(|run| Array::copy_of(run.read(y)?));
    outcome.map_err(|_| graph.error_message().to_string())
}

/// How `found` differs from `expected` by more than `absolute` and `relative` allow, if it does.
pub fn difference(found: &Array, expected: &Array, absolute: f64, relative: f64) -> Option<String> {
    if found.view().shape() != expected.view().shape() {
        return Some(format!("the shape is {:?}, not {:?}", found.view().shape(), expected.view().shape()));
    }
    let agrees = |a: f64, b: f64| {
        a == b
            || (a.is_nan() && b.is_nan())
            || (b.is_finite() && (a - b).abs() <= absolute + relative * b.abs())
    };
    let mut pairs = numbers(found).into_iter().zip(numbers(expected)).enumerate();
    pairs.find(|&(_, (a, b))| !agrees(a, b)).map(|(index, (a, b))| format!("element {index} is {a}, not {b}"))
}
