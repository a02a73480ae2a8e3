//! What the graph needs to know about an op. A node points at its `Definition`, so the linker keeps only the
//! kernels that a program records.

use super::backward::Backward;
use super::{Code, Id};
use crate::error::{Error, Result, require};
use crate::kernel::arguments::update::Update;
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

/// What a run tells its kernels.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Context {
    pub training: bool,
    /// The run changes persistent state, so values that are not finite must stop it.
    pub guarded: bool,
    /// This batch is the first since the last update.
    pub restarts: bool,
    /// This batch completes an update.
    pub applies: bool,
    /// Training runs so far; it varies dropout's masks.
    pub random_step: u32,
    pub max_gradient_norm: f32,
    pub update: Update,
}

impl Context {
    pub const PREDICTING: Self = Self {
        training: false,
        guarded: false,
        restarts: false,
        applies: false,
        random_step: 0,
        max_gradient_norm: 0.0,
        update: Update {
            gradient_scale: 0.0,
            weight_decay: 0.0,
            weight_scale: 0.0,
            rate: 0.0,
            beta1: 0.0,
            beta2: 0.0,
            epsilon: 0.0,
        },
    };
}

/// A kernel's arguments. Whoever builds one vouches that the tensors are valid and live, with shapes
/// that the op's shape rule accepts, and that `out` is writable and overlaps only an identical operand
/// that `Definition::in_place` allows. Any operand may be empty, or have any strides.
pub(crate) struct Call<'a> {
    pub inputs: &'a [&'a RawTensor],
    pub out: &'a RawTensor,
    pub attributes: &'a Attributes,
    pub context: &'a Context,
}

/// Checks operands and attributes, which may come from a file, and gives the result's dtype and shape.
/// For a view it gives the whole layout.
pub(crate) type ShapeRule = fn(&[&Descriptor], &Attributes) -> Result<Descriptor>;
/// Unsafe because it relies on what [`Call`] promises.
pub(crate) type Kernel = unsafe fn(&Call) -> Result<()>;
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
    /// Checks the values of operand 1, such as labels, before `run` may rely on them.
    pub check: Option<Kernel>,
    /// In a recorded op it fails before any persistent state has changed. An update may fail part-way.
    pub run: Option<Kernel>,
    /// Runs after the whole run has succeeded. Only `out`, the states and what the last nodes read still
    /// hold their values.
    pub commit: Option<Kernel>,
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
            run: None,
            commit: None,
            gradient: None,
            batch: None,
        }
    }

    /// An op that only gradient rules append. They give it its shape.
    pub const fn derived(code: Code, in_place: u8, run: Kernel) -> Self {
        Self { in_place, run: Some(run), ..Self::new(code) }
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
