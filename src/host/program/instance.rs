//! Running a program on the host, with the runtime and the kernels that firmware links.
#![allow(unsafe_code)]

use super::{CompiledRoutine, Port, Program};
use crate::error::{Error, Result, require};
use crate::host::Array;
use crate::runtime::model::{Initial, Ram};
use crate::runtime::routine::Routine;
use crate::{DType, Descriptor, Tensor, TensorMut, ops};
use std::vec::Vec;

/// A program with its RAM.
pub struct Instance<'p> {
    program: &'p Program,
    ram: Array,
}

impl<'p> Instance<'p> {
    /// The model as it was compiled.
    pub fn new(program: &'p Program) -> Result<Self> {
        let mut instance = Self { program, ram: Array::zeros(DType::U8, &[program.ram_bytes()])? };
        // A chip's RAM may hold anything. This reads as NaN, so a step that relied on it would show.
        instance.ram.as_bytes_mut().fill(0xff);
        let start = &program.start;
        let values = program.constants.as_ptr().wrapping_byte_add(start.values).cast();
        let initial = Initial {
            values,
            offset: start.offset,
            count: start.count,
            zeros: start.zeros,
            progress: start.progress,
        };
        // SAFETY: it is this program's.
        unsafe { instance.ram().init(&initial) };
        Ok(instance)
    }

    fn ram(&mut self) -> Ram {
        // SAFETY: the array is aligned, has the program's size, and is borrowed for each use.
        unsafe { Ram::of(self.ram.as_bytes_mut().as_mut_ptr()) }
    }

    /// The outputs for these inputs, which have the dtypes and shapes of [`Program::predict_ports`], and any strides.
    pub fn predict(&mut self, inputs: &[Tensor]) -> Result<Vec<Array>> {
        self.run(self.program.predict.as_ref().ok_or(Error::NotAnOutput)?, 1, inputs)
    }

    /// Takes one step on inputs that hold this many samples, and gives the loss.
    pub fn train(&mut self, samples: usize, inputs: &[Tensor]) -> Result<f32> {
        let outputs = self.run(self.program.train.as_ref().ok_or(Error::NoOptimizer)?, samples, inputs)?;
        Ok(bytemuck::pod_read_unaligned(outputs[0].as_bytes()))
    }

    /// Makes the call of this name, such as `train_head`, on inputs that hold this many samples.
    pub fn call(&mut self, name: &str, samples: usize, inputs: &[Tensor]) -> Result<Vec<Array>> {
        let (_, routine) =
            self.program.named_routines().find(|&(own, _)| own == name).ok_or(Error::NotFound)?;
        self.run(routine, samples, inputs)
    }

    /// Sets the learning rate of the steps to come.
    pub fn set_learning_rate(&mut self, learning_rate: f32) -> Result<()> {
        self.ram().set_learning_rate(learning_rate)
    }

    /// The values of a parameter or a state.
    pub fn read(&self, name: &str) -> Result<Tensor<'_>> {
        let found =
            self.program.persistents.iter().find(|tensor| tensor.name == name).ok_or(Error::NotFound)?;
        let bytes = match found.is_fixed() {
            true => &bytemuck::cast_slice(&self.program.constants)[found.initial..],
            false => &self.ram.as_bytes()[found.offset..],
        };
        Tensor::wrap(bytes, found.layout)
    }

    fn run(&mut self, compiled: &CompiledRoutine, samples: usize, inputs: &[Tensor]) -> Result<Vec<Array>> {
        require((compiled.header.fewest..=compiled.header.most).contains(&samples), Error::Batch)?;
        require(inputs.len() == compiled.inputs.len(), Error::Unbound)?;
        let varies = compiled.header.most > 1;
        let laid_out = compiled
            .inputs
            .iter()
            .zip(inputs)
            .map(|(port, input)| port.lay_out(*input, varies.then_some(samples)));
        self.run_on_bytes(compiled, samples, &laid_out.collect::<Result<Vec<_>>>()?)
    }

    /// Each input holds the buffer of its port's layout for these samples.
    pub(super) fn run_on_bytes(
        &mut self,
        compiled: &CompiledRoutine,
        samples: usize,
        inputs: &[Array],
    ) -> Result<Vec<Array>> {
        let kernels: Vec<*const ()> = compiled.kernels.iter().map(|kernel| kernel.execute as _).collect();
        let routine = Routine {
            kernels: kernels.as_ptr(),
            words: compiled.words.as_ptr(),
            constants: self.program.constants.as_ptr().cast(),
            optimizer: compiled
                .optimizer
                .as_ref()
                .map_or(core::ptr::null(), |&(_, coefficients)| coefficients as _),
        };
        let address = |index: usize, _: &_| {
            inputs.get(index).map_or(core::ptr::null_mut(), |input| input.as_bytes().as_ptr().cast_mut())
        };
        let ram = self.ram();
        // SAFETY: the routine is this program's, each input has its port's size, and the run ends before either does.
        unsafe { ram.start(&routine, samples, address) }.and_then(|()| ram.advance(usize::MAX, None))?;
        let output =
            |port: &Port| Array::copy_of(Tensor::wrap(&self.ram.as_bytes()[port.room..], port.layout)?);
        compiled.outputs.iter().map(output).collect()
    }
}

impl Port {
    /// Its layout for this many samples, or for a whole run.
    pub(super) fn layout_for(&self, samples: Option<usize>) -> Descriptor {
        let mut layout = self.layout;
        if let Some(samples) = samples.filter(|_| self.is_batched && layout.shape[0] > 1) {
            layout.shape[0] = layout.shape[0].min(samples);
        }
        layout
    }

    /// The bytes that firmware would pass for `input`.
    fn lay_out(&self, input: Tensor, samples: Option<usize>) -> Result<Array> {
        let (layout, mut bytes) =
            (self.layout_for(samples), Array::zeros(DType::U8, &[self.layout.required_bytes()])?);
        require(input.descriptor().dtype() == layout.dtype(), Error::DTypeMismatch)?;
        require(input.shape() == layout.shape(), Error::ShapeMismatch)?;
        if layout.may_alias() {
            let (dense, size) = (Array::copy_of(input)?, layout.dtype().size());
            for (offset, value) in layout.offsets().zip(dense.as_bytes().chunks(size)) {
                bytes.as_bytes_mut()[offset * size..][..size].copy_from_slice(value);
            }
        } else {
            ops::copy(input, &mut TensorMut::wrap(bytes.as_bytes_mut(), layout)?)?;
        }
        Ok(bytes)
    }
}
