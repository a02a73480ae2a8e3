//! What the graph needs to know about an op. A node points at its `Definition`, so the linker keeps only the
//! kernels that a program records.

use super::backward::Backward;
use super::{Code, Id};
use crate::error::{Error, Result, require};
use crate::kernel::step::{ABSENT, Prepared, Steps};
use crate::kernel::strided::MAX_OPERANDS;
use crate::tensor::RawTensor;
use crate::{DType, Descriptor};

pub(crate) const MAX_INPUTS: usize = 4;

/// An op's settings, as a file holds them. [`Named`] gives them names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Attributes(pub [i32; 6]);

impl Attributes {
    pub const NONE: Self = Self([0; 6]);

    /// The given words, then zeros.
    #[inline(always)]
    pub fn new<const N: usize>(words: [i32; N]) -> Self {
        let mut all = Self::NONE;
        all.0[..N].copy_from_slice(&words);
        all
    }

    /// As a kernel's numbers.
    #[inline(always)]
    pub fn to_numbers(self) -> [isize; 6] {
        self.0.map(|word| word as isize)
    }

    #[inline(always)]
    pub fn from_numbers(numbers: &[isize; 6]) -> Self {
        Self(numbers.map(|word| word as i32))
    }
}

/// An op's attributes as a struct with named fields. `ops::attributes` has one for each op.
pub(crate) trait Named: Sized {
    /// A bit for each word that is a size.
    const SIZES: u8;

    /// A size that is negative comes out above `i32::MAX`.
    fn of(attributes: &Attributes) -> Self;

    fn words(self) -> Attributes;

    /// For a shape rule, which may be given any words: fails if a size is negative.
    #[inline(always)]
    fn checked(attributes: &Attributes) -> Result<Self> {
        let is_valid = |(index, &word): (usize, &i32)| Self::SIZES >> index & 1 == 0 || word >= 0;
        require(attributes.0.iter().enumerate().all(is_valid), Error::Argument).map(|()| Self::of(attributes))
    }
}

/// A float as an attribute.
pub(crate) const fn float_word(value: f32) -> i32 {
    value.to_bits() as i32
}

/// A size as an attribute. One that does not fit becomes negative, which [`Named::checked`] refuses.
pub(crate) fn size_word(value: usize) -> i32 {
    i32::try_from(value).unwrap_or(i32::MIN)
}

/// An index as an attribute. Lengths in a graph fit in an `i32`, so saturating an index changes nothing.
pub(crate) fn index_word(index: isize) -> i32 {
    (index as i64).clamp(i32::MIN.into(), i32::MAX.into()) as i32
}

/// Where a node's value lives.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Storage {
    /// In the caller's memory.
    Leaf,
    /// In its first operand's memory.
    View,
    /// A view if a reshape can give one, else as `Arena`.
    ViewOrArena,
    /// In the arena, dense and row-major for the largest batch, until its last use.
    Arena,
    /// In the arena, zeroed by the plan and kept from run to run.
    Persistent,
    /// Nowhere: the node is there for its effect.
    Nothing,
}

/// One use of an op, to be prepared. The tensors have shapes that the op's shape rule accepts, and `out` overlaps only
/// an identical operand that `Definition::in_place` allows. Any operand may be empty, or have any strides.
pub(crate) struct Call<'a> {
    pub inputs: &'a [&'a RawTensor],
    pub out: &'a RawTensor,
    pub attributes: &'a Attributes,
    pub steps: Steps<'a>,
}

impl Call<'_> {
    /// The first operand, which every op with a kernel has. Indexing would link a panic for each use.
    #[inline(always)]
    pub fn first(&self) -> &RawTensor {
        self.inputs.first().unwrap_or(&self.out)
    }

    /// An operand, or `ABSENT` if it is left out.
    #[inline(always)]
    pub fn optional(&self, position: usize) -> &RawTensor {
        self.inputs.get(position).unwrap_or(&ABSENT)
    }

    /// A step whose rows are of the result and then up to three operands. They may run along any axis.
    #[inline(never)]
    pub fn map(&self, prepared: Prepared) -> Result<()> {
        let input = |position: usize| *self.inputs.get(position).unwrap_or(&self.out);
        let tensors: [_; MAX_OPERANDS] = [self.out, input(0), input(1), input(2)];
        self.steps.walk_in_any_order(prepared, &tensors[..MAX_OPERANDS.min(1 + self.inputs.len())])
    }
}

/// Checks operands and attributes, which may come from a file, and gives the result's dtype and shape.
/// For a view it gives the whole layout.
pub(crate) type ShapeRule = fn(&[&Descriptor], &Attributes) -> Result<Descriptor>;
/// Gives a call's steps to `Call::steps`. It reads no element.
pub(crate) type Prepare = fn(&Call) -> Result<()>;
/// Appends nodes for the gradient of one operand, in its shape or one that it broadcasts to.
pub(crate) type GradientRule = fn(&mut Backward, usize) -> Id;
/// Given an operand's layout and batch axes, a result and the largest batch: the result's batch axes,
/// or `None` if it needs a full batch.
pub(crate) type BatchRule = fn(&Descriptor, u8, &Descriptor, usize) -> Option<u8>;

#[repr(C)]
pub(crate) struct Definition {
    pub code: Code,
    pub storage: Storage,
    /// The fewest and the most operands.
    pub arity: [u8; 2],
    /// A bit for each operand that the kernel can write over.
    pub in_place: u8,
    /// A bit for each operand that `commit` writes; it must be a state.
    pub writes: u8,
    /// For each operand, the most nodes that its gradient takes, the sum that undoes a broadcast
    /// included. 0 if no gradient flows to it. Raising one raises the storage that programs need.
    pub gradient_nodes: [u8; MAX_INPUTS],
    pub shape: ShapeRule,
    /// Checks the values of operand 1, such as labels, before the steps of `prepare` may rely on them.
    pub check: Option<Prepare>,
    /// In a recorded op its steps fail before any persistent state has changed. An update may fail part-way.
    pub prepare: Option<Prepare>,
    /// Runs after the whole run has succeeded. Only `out`, the states and what the last nodes read still
    /// hold their values.
    pub commit: Option<Prepare>,
    pub gradient: Option<GradientRule>,
    /// Only for ops whose attributes spell out a shape; the rest follow from `shape`.
    pub batch: Option<BatchRule>,
}

impl Definition {
    /// The defaults: one operand, whose shape the result has, and no kernel or gradient.
    pub const fn new(code: Code) -> Self {
        Self {
            code,
            storage: Storage::Arena,
            arity: [1, 1],
            in_place: 0,
            writes: 0,
            gradient_nodes: [0; MAX_INPUTS],
            shape: same_f32,
            check: None,
            prepare: None,
            commit: None,
            gradient: None,
            batch: None,
        }
    }

    /// An op that only gradient rules append. They give it its shape.
    pub const fn derived(code: Code, in_place: u8, prepare: Prepare) -> Self {
        Self { in_place, prepare: Some(prepare), ..Self::new(code) }
    }
}

/// Fails unless every operand is f32.
#[inline(never)]
pub(crate) fn all_f32(inputs: &[&Descriptor]) -> Result<()> {
    inputs.iter().try_for_each(|input| input.require_dtype(DType::F32))
}

/// The shape rule of an op whose operands and result are f32 with one shape.
pub(crate) fn same_f32(inputs: &[&Descriptor], _: &Attributes) -> Result<Descriptor> {
    all_f32(inputs)?;
    let first = inputs.first().ok_or(Error::Argument)?;
    require(inputs.iter().all(|input| input.same_shape(first)), Error::ShapeMismatch)?;
    Ok(**first)
}
