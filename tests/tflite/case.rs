//! A model, with its inputs and what TFLite Micro gives for them.

use baretensor::exchange::compiler::{Board, CompileOptions, Instance, Program};
use baretensor::exchange::{Array, convert_tflite};
use baretensor::format::Model;
use baretensor::{DType, Tensor};
use serde_json::Value;
use std::io::Write;
use std::path::Path;

const FIXTURES: &str = "tests/fixtures/tflite";
pub const BOARDS: [(&str, Board); 5] =
    [("host", Board::Host), ("m0", Board::M0), ("m4", Board::M4), ("m55", Board::M55), ("rv32", Board::Rv32)];

#[derive(Clone)]
pub struct Case {
    pub name: String,
    pub file: Vec<u8>,
    /// A seed, or the integers.
    inputs: Value,
    pub outputs: Vec<Value>,
    layers: Vec<Value>,
    /// How often it runs on the same inputs. The outputs are of the last run.
    runs: u64,
}

pub fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{FIXTURES}/{name}.tflite")).unwrap()
}

/// One of the public models, which the project does not hold.
pub fn public_file(name: &str) -> Option<Vec<u8>> {
    let Some(folder) = std::env::var_os("BARETENSOR_MODELS") else {
        // The test harness would hide `eprintln`.
        let notice = format!("skipped {name}.tflite: BARETENSOR_MODELS is not set\n");
        std::io::stderr().write_all(notice.as_bytes()).unwrap();
        return None;
    };
    Some(std::fs::read(Path::new(&folder).join(format!("{name}.tflite"))).expect(name))
}

fn cases(list: &str, read: fn(&str) -> Option<Vec<u8>>) -> Vec<Case> {
    let case = |line: &str| {
        let line: Value = serde_json::from_str(line).unwrap();
        let name = line["name"].as_str().unwrap();
        let [outputs, layers] = ["outputs", "layers"].map(|key| line[key].as_array().unwrap().clone());
        let (inputs, runs) = (line["inputs"].clone(), line["runs"].as_u64().unwrap_or(1));
        Some(Case { name: name.into(), file: read(name)?, inputs, outputs, layers, runs })
    };
    std::fs::read_to_string(format!("{FIXTURES}/{list}")).unwrap().lines().filter_map(case).collect()
}

pub fn fixtures() -> Vec<Case> {
    cases("expected.jsonl", |name| Some(fixture(name)))
}

pub fn public() -> Vec<Case> {
    cases("public.jsonl", public_file)
}

/// The model file for a `.tflite` file, aligned.
pub fn converted(file: &[u8]) -> Result<Array, baretensor::exchange::FileError> {
    let bytes = convert_tflite(file)?;
    Ok(Array::copy_of(Tensor::from_slice(&bytes, &[bytes.len()])?)?)
}

fn shape(result: &Value) -> Vec<usize> {
    serde_json::from_value(result["shape"].clone()).unwrap()
}

/// The file, with other tensors as its outputs.
fn with_outputs(file: &[u8], results: &[Value]) -> Vec<u8> {
    let word = |at: usize| i32::from_le_bytes(file[at..at + 4].try_into().unwrap()) as isize;
    let follow = |at: usize| at + word(at) as usize;
    let field = |table: usize, number: usize| {
        let entry = (table as isize - word(table)) as usize + 4 + 2 * number;
        table + usize::from(u16::from_le_bytes([file[entry], file[entry + 1]]))
    };
    let subgraph = follow(follow(field(follow(0), 2)) + 4);
    let (offset, end) = (field(subgraph, 2), file.len().next_multiple_of(4));
    let mut changed = file.to_vec();
    changed.resize(end, 0);
    changed[offset..offset + 4].copy_from_slice(&((end - offset) as u32).to_le_bytes());
    changed.extend((results.len() as u32).to_le_bytes());
    changed
        .extend(results.iter().flat_map(|result| (result["tensor"].as_u64().unwrap() as u32).to_le_bytes()));
    changed
}

impl Case {
    /// Whether it computes in integers, and so must give the same bytes.
    pub fn is_exact(&self) -> bool {
        !self.layers.is_empty()
    }

    /// Models whose outputs, between them, are every layer's result. Each has few enough to fit on any board.
    pub fn by_layers(&self) -> Vec<Self> {
        const MOST_ELEMENTS: usize = 100_000;
        let (mut groups, mut total) = (Vec::<Vec<Value>>::new(), usize::MAX);
        for layer in &self.layers {
            let count = shape(layer).iter().product();
            total = total.saturating_add(count);
            if total > MOST_ELEMENTS {
                groups.push(Vec::new());
                total = count;
            }
            groups.last_mut().unwrap().push(layer.clone());
        }
        let case =
            |outputs: Vec<Value>| Self { file: with_outputs(&self.file, &outputs), outputs, ..self.clone() };
        groups.into_iter().map(case).collect()
    }

    pub fn compile(&self, board: Board, without_passes: bool) -> Program {
        let options = CompileOptions { board, without_passes, ..Default::default() };
        let compiled =
            converted(&self.file).and_then(|file| Program::compile(&Model::open(file.as_bytes())?, &options));
        compiled.unwrap_or_else(|error| panic!("{}: {error}", self.name))
    }

    /// How many calls of `program` take the file's batch.
    pub fn samples(&self, program: &Program) -> usize {
        shape(&self.outputs[0]).iter().product::<usize>() / program.predict_ports().unwrap().1[0].layout.len()
    }

    /// For each input, the bytes of all its samples.
    pub fn inputs(&self, program: &Program) -> Vec<Vec<u8>> {
        let (mut state, mut given) =
            (self.inputs.as_u64().unwrap_or(0) as u32, self.inputs.as_array().into_iter().flatten());
        let mut next = |dtype| {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            let value = given.next().map_or(i64::from(state >> 24) - 128, |value| value.as_i64().unwrap());
            if dtype == DType::F32 { (value as f32 / 64.0).to_le_bytes().to_vec() } else { vec![value as u8] }
        };
        let layouts = program.predict_ports().unwrap().0.iter().map(|port| port.layout);
        layouts
            .map(|layout| {
                (0..self.samples(program) * layout.len()).flat_map(|_| next(layout.dtype())).collect()
            })
            .collect()
    }

    /// What differs from TFLite Micro, when the host runs a board's program.
    pub fn faults(&self, board: Board, without_passes: bool) -> Vec<String> {
        let program = self.compile(board, without_passes);
        let ((input_ports, output_ports), inputs) = (program.predict_ports().unwrap(), self.inputs(&program));
        assert_eq!(output_ports.len(), self.outputs.len(), "{}", self.name);
        let (mut instance, mut outputs) =
            (Instance::new(&program).unwrap(), vec![Vec::new(); self.outputs.len()]);
        for sample in 0..self.samples(&program) {
            let arrays = input_ports.iter().zip(&inputs).map(|(port, bytes)| {
                let mut array = Array::zeros(port.layout.dtype(), port.layout.shape()).unwrap();
                let size = array.as_bytes().len();
                array.as_bytes_mut().copy_from_slice(&bytes[sample * size..][..size]);
                array
            });
            let arrays: Vec<Array> = arrays.collect();
            let views: Vec<_> = arrays.iter().map(Array::view).collect();
            (1..self.runs).for_each(|_| drop(instance.predict(&views).unwrap()));
            let results = instance.predict(&views).unwrap();
            outputs
                .iter_mut()
                .zip(results)
                .for_each(|(all, result)| all.extend_from_slice(result.as_bytes()));
        }
        let results = self.outputs.iter().zip(output_ports).zip(outputs);
        let wrong = results.filter(|((expected, port), bytes)| {
            port.layout.shape()[1..] != shape(expected)[1..] || !is_expected(bytes, expected)
        });
        let passes = if without_passes { "off" } else { "on" };
        wrong
            .map(|((expected, _), _)| {
                format!("{}, tensor {}: {board:?}, passes {passes}", self.name, expected["tensor"])
            })
            .collect()
    }
}

fn is_expected(bytes: &[u8], expected: &Value) -> bool {
    let Some(values) = expected["values"].as_array() else {
        return expected["crc"] == crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC).checksum(bytes);
    };
    let is_near = |(actual, wanted): (&[u8], &Value)| {
        (f64::from(f32::from_le_bytes(actual.try_into().unwrap())) - wanted.as_f64().unwrap()).abs() <= 1e-4
    };
    bytes.len() == 4 * values.len() && bytes.chunks(4).zip(values).all(is_near)
}
