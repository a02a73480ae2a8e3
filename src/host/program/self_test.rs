//! The built-in inputs of a self-test, and what the host makes of them.

use super::{CompiledRoutine, Instance, Port, Program};
use crate::error::Result;
use crate::host::{Array, FileError};
use crate::{DType, Error, Random};
use std::format;
use std::vec::Vec;

/// `runtime::self_test::Trial`, with bytes into the test's data in place of addresses.
pub(crate) struct Trial {
    pub trains: bool,
    pub inputs: usize,
    pub expected: usize,
    pub samples: usize,
}

/// It predicts, takes a training step and predicts again, as far as the program can.
pub(crate) struct SelfTest {
    pub trials: Vec<Trial>,
    pub data: Vec<u64>,
}

/// The integers that inputs are drawn below, until a run accepts them: pixels, then labels and indices.
const INTEGER_LIMITS: [f32; 3] = [100.0, 2.0, 1.0];

/// More than a microcontroller's flash has to spare.
const MOST_BYTES: usize = 1 << 24;

fn trial_samples(routine: &CompiledRoutine) -> usize {
    routine.header.fewest.max(routine.header.most.min(2))
}

fn trial_bytes(routine: &CompiledRoutine) -> usize {
    let samples = (routine.header.most > 1).then(|| trial_samples(routine));
    routine.inputs.iter().chain(&routine.outputs).map(|port| port.layout_for(samples).required_bytes()).sum()
}

impl SelfTest {
    pub fn new(program: &Program) -> Result<Self, FileError> {
        let bytes: usize = program.predict.iter().chain(&program.train).map(trial_bytes).sum();
        if bytes > MOST_BYTES {
            let cause = format!(
                "the self-test's inputs and results would take {bytes} bytes, and its limit is {MOST_BYTES}"
            );
            return Err(FileError::new(Error::Overflow, cause));
        }
        let mut outcomes = INTEGER_LIMITS.iter().map(|&limit| Self::with_integers_below(program, limit));
        let first = outcomes.by_ref().take(INTEGER_LIMITS.len() - 1).find(Result::is_ok);
        first.or_else(|| outcomes.next()).expect("there is a limit").map_err(|error| {
            FileError::new(
                error,
                format!("the self-test's made-up input does not run on this model: {error}"),
            )
        })
    }

    fn with_integers_below(program: &Program, limit: f32) -> Result<Self> {
        let (mut instance, mut random) = (Instance::new(program)?, Random::new(1));
        let (mut test, mut before) = (Self { trials: Vec::new(), data: Vec::new() }, None);
        let again = program.predict.as_ref().filter(|_| program.train.is_some());
        for routine in program.predict.iter().chain(&program.train).chain(again) {
            let (trains, samples) = (routine.optimizer.is_some(), trial_samples(routine));
            let (inputs, offset) = match before.take_if(|_| !trains) {
                Some(earlier) => earlier,
                None => test.draw_inputs(routine, samples, limit, &mut random)?,
            };
            let expected = size_of_val(&test.data[..]);
            for output in instance.run_on_bytes(routine, samples, &inputs)? {
                test.data.extend(aligned(output.as_bytes()));
            }
            test.trials.push(Trial { trains, inputs: offset, expected, samples });
            if !trains {
                before = Some((inputs, offset));
            }
        }
        Ok(test)
    }

    /// Adds inputs to the data, and gives them and their offset.
    fn draw_inputs(
        &mut self,
        routine: &CompiledRoutine,
        samples: usize,
        limit: f32,
        random: &mut Random,
    ) -> Result<(Vec<Array>, usize)> {
        let (offset, samples) = (size_of_val(&self.data[..]), (routine.header.most > 1).then_some(samples));
        let mut draw = |port: &Port| {
            // It fills the buffer, which may hold far fewer values than the shape.
            let layout = port.layout_for(samples);
            let mut values = Array::zeros(DType::F32, &[layout.required_bytes() / layout.dtype().size()])?;
            // Floats are above 0, which suits a logarithm, a root and a probability.
            let (low, high) = match layout.dtype() {
                DType::I8 if limit == INTEGER_LIMITS[0] => (-128.99, 127.99),
                dtype if dtype.is_integer() => (0.0, limit - 0.01),
                _ => (0.05, 1.0),
            };
            random.uniform(low, high, &mut values.view_mut())?;
            let values = values.cast(layout.dtype())?;
            self.data.extend(aligned(values.as_bytes()));
            Ok(values)
        };
        Ok((routine.inputs.iter().map(&mut draw).collect::<Result<_>>()?, offset))
    }
}

/// The bytes, padded with zeros, in memory that suits any element.
fn aligned(bytes: &[u8]) -> Vec<u64> {
    let mut words = std::vec![0; bytes.len().div_ceil(size_of::<u64>())];
    bytemuck::cast_slice_mut(&mut words)[..bytes.len()].copy_from_slice(bytes);
    words
}
