//! Running a program on the host, with the runtime and the kernels that firmware links.
#![allow(unsafe_code)]

use super::{CompiledRoutine, Persistent, Port, Program, dump};
use crate::error::{Error, Result, require};
use crate::host::{Array, FileError};
use crate::runtime::model::{Initial, Ram};
use crate::runtime::persistent::{PersistentTable, PersistentTensor, Persistents};
use crate::runtime::routine::Routine;
use crate::{DType, Descriptor, Tensor, TensorMut, ops};
use core::ops::Deref;
use std::string::String;
use std::vec::Vec;

/// A program with its RAM. `P` is a reference to it, or an `Arc`.
pub struct Instance<P> {
    program: P,
    ram: Array,
}

impl<P: Deref<Target = Program> + Clone> Instance<P> {
    /// The model as it was compiled.
    pub fn new(program: P) -> Result<Self> {
        let mut instance =
            Self { program: program.clone(), ram: Array::zeros(DType::U8, &[program.ram_bytes()])? };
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

    /// What it runs.
    pub fn program(&self) -> &P {
        &self.program
    }

    fn ram(&mut self) -> Ram {
        // SAFETY: the array is aligned, has the program's size, and is borrowed for each use.
        unsafe { Ram::of(self.ram.as_bytes_mut().as_mut_ptr()) }
    }

    /// The outputs for these inputs, which have the dtypes and shapes of [`Program::predict_ports`], and any strides.
    pub fn predict(&mut self, inputs: &[Tensor]) -> Result<Vec<Array>> {
        self.run(self.program.clone().predict.as_ref().ok_or(Error::NotAnOutput)?, 1, inputs)
    }

    /// Takes one step on inputs that hold this many samples, and gives the loss.
    pub fn train(&mut self, samples: usize, inputs: &[Tensor]) -> Result<f32> {
        let outputs =
            self.run(self.program.clone().train.as_ref().ok_or(Error::NoOptimizer)?, samples, inputs)?;
        Ok(bytemuck::pod_read_unaligned(outputs[0].as_bytes()))
    }

    /// Makes the call of this name, such as `train_head`, on inputs that hold this many samples.
    pub fn call(&mut self, name: &str, samples: usize, inputs: &[Tensor]) -> Result<Vec<Array>> {
        let program = self.program.clone();
        let (_, routine) = program.named_routines().find(|&(own, _)| own == name).ok_or(Error::NotFound)?;
        self.run(routine, samples, inputs)
    }

    /// Sets the learning rate of the steps to come.
    pub fn set_learning_rate(&mut self, learning_rate: f32) -> Result<()> {
        self.ram().set_learning_rate(learning_rate)
    }

    /// The values of a parameter or a state.
    pub fn read(&self, name: &str) -> Result<Tensor<'_>> {
        self.values(
            self.program.persistents.iter().find(|tensor| tensor.name == name).ok_or(Error::NotFound)?,
        )
    }

    /// Each parameter and state, with its name.
    pub fn tensors(&self) -> impl Iterator<Item = (&str, Tensor<'_>)> {
        self.program.persistents.iter().filter_map(|tensor| Some((&*tensor.name, self.values(tensor).ok()?)))
    }

    fn values(&self, tensor: &Persistent) -> Result<Tensor<'_>> {
        let bytes = match tensor.is_fixed() {
            true => &bytemuck::cast_slice(&self.program.constants)[tensor.initial..],
            false => &self.ram.as_bytes()[tensor.offset..],
        };
        Tensor::wrap(bytes, tensor.layout)
    }

    /// The learning rate of the steps to come.
    pub fn learning_rate(&mut self) -> Result<f32> {
        self.with_persistents(|tensors| Ok(tensors.progress.learning_rate))
    }

    /// Zeroes the recurrent states.
    pub fn reset_state(&mut self) -> Result<()> {
        self.with_persistents(|tensors| tensors.reset(None))
    }

    /// Restores the newest checkpoint in a copy of a device's checkpoint region, and gives the tensors that did not fit.
    pub fn restore(&mut self, region: &[u8], by_name: bool) -> core::result::Result<Vec<String>, FileError> {
        self.with_persistents(|tensors| Ok(dump::restore(tensors, region, by_name)))?
    }

    fn with_persistents<T>(&mut self, visit: impl FnOnce(&mut Persistents) -> Result<T>) -> Result<T> {
        let program = self.program.clone();
        let entry = |tensor: &Persistent| PersistentTensor {
            name: tensor.name.as_ptr(),
            name_bytes: tensor.name.len() as u32,
            kind: tensor.kind,
            initial: program.constants.as_ptr().wrapping_byte_add(tensor.initial).cast(),
            offset: tensor.offset as u32,
            roles: tensor.roles,
            rank: tensor.layout.rank() as u32,
            shape: tensor.layout.shape.map(|length| length as u32),
        };
        let tensors: Vec<PersistentTensor> = program.persistents.iter().map(entry).collect();
        let [identity, fingerprint] = program.identity.map(|whole| [whole as u32, (whole >> 32) as u32]);
        let table =
            PersistentTable { tensors: tensors.as_ptr(), count: tensors.len(), identity, fingerprint };
        // SAFETY: the table is this program's, and `self` is borrowed, so `visit` has no other way to the RAM.
        unsafe { self.ram().with_persistents(&table, visit) }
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
