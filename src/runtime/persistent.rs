//! The tensors that a compiled program keeps from run to run. The compiler prints their table as a constant.
#![allow(unsafe_code)]

use crate::MAX_RANK;
use crate::error::{Error, Result, require};
use crate::tensor::RawTensor;

/// What an optimiser can keep for a parameter: two moments and a sum of gradients.
pub(crate) const ROLES: usize = 3;
/// The offset of a role that a tensor does not have.
pub(crate) const NO_ROLE: u32 = u32::MAX;

/// Values of `PersistentTensor::kind`.
pub(crate) mod kind {
    /// The optimiser trains it.
    pub const PARAMETER: u32 = 0;
    /// A recurrent state.
    pub const STATE: u32 = 1;
    /// A state that a batch norm moves.
    pub const STATISTIC: u32 = 2;
    /// A state that the compiler has folded away. It takes no RAM, and always has its initial values.
    pub const FIXED: u32 = 3;
}

/// A parameter or a state of a program. It is dense, row-major f32.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct PersistentTensor {
    /// UTF-8, which need not end in a NUL.
    pub name: *const u8,
    /// The length of `name`.
    pub name_bytes: u32,
    /// 0 for a parameter, 1 for a recurrent state, 2 for a batch norm's statistic, 3 if it is fixed.
    pub kind: u32,
    /// The values that it starts with, in flash, aligned for f32.
    pub initial: *const u8,
    /// Bytes from the start of the model's RAM to its values. Unused if it is fixed.
    pub offset: u32,
    /// Likewise for the optimiser's two moments and its sum of gradients, or `u32::MAX` for none.
    pub roles: [u32; ROLES],
    /// The number of axes.
    pub rank: u32,
    /// The length of each axis, at the largest batch. Entries past the rank mean nothing.
    pub shape: [u32; MAX_RANK],
}

/// All that a program keeps, and what tells its checkpoints from another model's.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct PersistentTable {
    /// In the order of the graph's parameters and states. It may be null if `count` is 0.
    pub tensors: *const PersistentTensor,
    /// The number of tensors.
    pub count: usize,
    /// The low and the high half of the graph's identity.
    pub identity: [u32; 2],
    /// Likewise its fingerprint, which checkpoints of release 0.1.0 have. If both are 0, none of those matches.
    pub fingerprint: [u32; 2],
}

/// How far training has got. It lives in the model's RAM.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    /// Updates applied so far.
    pub updates: u32,
    /// Batches accumulated since the last update.
    pub pending: u32,
    /// Runs in training mode so far. Dropout draws its masks from this.
    pub training_runs: u32,
    /// The learning rate of the steps to come, or 0 if there is no optimiser.
    pub learning_rate: f32,
}

/// A program's table over one model's RAM. A tensor is named by its index in the table.
//
// Invariants, which the caller of `new` vouches for during `'a`:
//  P1. The table lists at most 65,535 tensors. Each has a valid rank, shape and name, and no two share a name.
//  P2. The list, the names and the initial values are readable, aligned and unchanging.
//  P3. The values of each tensor that is not fixed, and each of its roles, are aligned, initialised f32 in `ram`.
//      They lie apart from each other and from `progress`, and nothing else uses them.
pub(crate) struct Persistents<'a> {
    table: &'a PersistentTable,
    ram: *mut u8,
    pub progress: &'a mut Progress,
    /// The error of a restore that stopped part-way.
    status: Result<()>,
}

impl<'a> Persistents<'a> {
    /// # Safety
    /// The invariants P1 to P3 hold during `'a`.
    pub unsafe fn new(table: &'a PersistentTable, ram: *mut u8, progress: &'a mut Progress) -> Self {
        Self { table, ram, progress, status: Ok(()) }
    }

    pub fn table(&self) -> &'a PersistentTable {
        self.table
    }

    pub fn tensors(&self) -> &'a [PersistentTensor] {
        // SAFETY: P2.
        unsafe { slice(self.table.tensors, self.table.count) }
    }

    pub fn name(&self, index: usize) -> &'a [u8] {
        let tensor = &self.tensors()[index];
        // SAFETY: P2.
        unsafe { slice(tensor.name, tensor.name_bytes as usize) }
    }

    /// The current values, as a valid tensor. Those of a fixed tensor must not be written.
    #[inline(never)]
    pub fn tensor(&self, index: usize) -> RawTensor {
        let tensor = &self.tensors()[index];
        let mut raw = RawTensor::blank(self.values(tensor).cast(), tensor.len() * size_of::<f32>());
        raw.desc.rank = tensor.rank as u8;
        raw.desc.shape.iter_mut().zip(&tensor.shape).for_each(|(to, &length)| *to = length as usize);
        raw.desc.fill_dense_strides();
        raw
    }

    /// Where the optimiser keeps each role for a tensor.
    pub fn roles(&self, index: usize) -> [Option<*mut f32>; ROLES] {
        self.tensors()[index].roles.map(|offset| (offset != NO_ROLE).then(|| self.in_ram(offset)))
    }

    /// The index of the tensor with this name. The search goes round from `first`, so looking names up in the
    /// table's own order takes one pass in all.
    #[inline(never)]
    pub fn position(&self, name: &[u8], first: usize) -> Option<usize> {
        (first..self.table.count).chain(0..first).find(|&index| self.name(index) == name)
    }

    /// The current values of the tensor with this name.
    pub fn find(&self, name: &[u8]) -> Result<&[f32]> {
        let tensor = &self.tensors()[self.position(name, 0).ok_or(Error::NotFound)?];
        // SAFETY: P2 or P3. Whatever writes the values borrows `self` exclusively.
        Ok(unsafe { slice(self.values(tensor), tensor.len()) })
    }

    /// Gives the state or statistic with this name its initial values again. `None` means every recurrent state.
    pub fn reset(&mut self, name: Option<&[u8]>) -> Result<()> {
        let mut is_found = name.is_none();
        for (index, tensor) in self.tensors().iter().enumerate() {
            let is_chosen = match name {
                None => tensor.kind == kind::STATE,
                Some(name) => {
                    matches!(tensor.kind, kind::STATE | kind::STATISTIC) && self.name(index) == name
                }
            };
            if is_chosen {
                // SAFETY: P2 for the source and P3 for the destination, which is written and so is not the source.
                unsafe { self.values(tensor).copy_from_nonoverlapping(tensor.initial.cast(), tensor.len()) };
                is_found = true;
            }
        }
        require(is_found, Error::NotFound)
    }

    /// Whether a restore stopped part-way, and left the model part old and part new. The RAM keeps no note of
    /// that, so the caller must.
    pub fn is_spoilt(&self) -> bool {
        self.status.is_err()
    }

    /// The error that spoilt the model, if any.
    pub fn status(&self) -> Result<()> {
        self.status
    }

    pub fn spoil(&mut self, error: Error) {
        self.status = Err(error);
    }

    fn values(&self, tensor: &PersistentTensor) -> *mut f32 {
        if tensor.kind == kind::FIXED { tensor.initial.cast_mut().cast() } else { self.in_ram(tensor.offset) }
    }

    fn in_ram(&self, offset: u32) -> *mut f32 {
        self.ram.wrapping_add(offset as usize).cast()
    }
}

impl PersistentTensor {
    /// The number of elements. Only the lengths of an empty tensor can overflow, and 0 absorbs that.
    fn len(&self) -> usize {
        self.shape.iter().take(self.rank as usize).fold(1, |len, &length| len.wrapping_mul(length as usize))
    }
}

/// # Safety
/// Unless `count` is 0, `first` points to that many items, which do not change during `'s`.
unsafe fn slice<'s, T>(first: *const T, count: usize) -> &'s [T] {
    // SAFETY: the pointer is used only if there are items, and then the caller vouches for them.
    if count == 0 { &[] } else { unsafe { core::slice::from_raw_parts(first, count) } }
}
