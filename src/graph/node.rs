//! Nodes, and the handles that name them.

use super::Code;
use super::names::{LEAF_EXTRA, Name};
use super::op::{Attributes, Definition, MAX_INPUTS, Storage};
use crate::tensor::RawTensor;
use bytemuck::{Pod, Zeroable};

/// A node's place in its graph. Operands always come before their users.
pub(crate) type Id = u16;
pub(crate) const NO_ID: Id = Id::MAX;

/// Storage for each node.
pub const NODE_BYTES: usize = 40 + 24 * size_of::<usize>();
const _: () = assert!(size_of::<Slot>() <= NODE_BYTES);
// No padding: the storage is the caller's bytes again when the graph is gone.
const _: () = assert!(size_of::<Slot>() == size_of::<RawTensor>() + 4 * size_of::<usize>() + 40);

/// Names a node of one graph.
//
// Bits 0 to 15 are the id, and bits 32 to 63 tell graphs apart. The handle also says whether a gradient
// flows to the node, so that a graph can count the storage it needs when it has none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(transparent)]
pub struct Node(pub(crate) u64);

impl Node {
    const NEEDS_GRADIENT: u64 = 1 << 16;
    const PRESENT: u64 = 1 << 17;

    pub(crate) fn new(graph_tag: u32, id: Id, needs_gradient: bool) -> Self {
        let gradient = if needs_gradient { Self::NEEDS_GRADIENT } else { 0 };
        Self(u64::from(graph_tag) << 32 | Self::PRESENT | gradient | u64::from(id))
    }

    pub(crate) fn id(self) -> Id {
        self.0 as Id
    }

    /// Another node of the same graph, to which a gradient flows if one does to this.
    pub(crate) fn with_id(self, id: Id) -> Self {
        Self(self.0 & !u64::from(Id::MAX) | u64::from(id))
    }

    pub(crate) fn needs_gradient(self) -> bool {
        self.0 & Self::NEEDS_GRADIENT != 0
    }
}

/// Bits of `Slot::marks`.
pub(crate) mod mark {
    /// A gradient flows through it to a parameter or a differentiable input.
    pub const NEEDS_GRADIENT: u8 = 1;
    /// The caller asked to read it.
    pub const OUTPUT: u8 = 2;
    /// The plan keeps its value to the end of a run.
    pub const KEPT: u8 = 4;
    /// The current entry needs it.
    pub const ACTIVE: u8 = 8;
    /// It cannot follow a smaller batch.
    pub const FULL_BATCH: u8 = 16;
    /// A reverse pass appended it.
    pub const DERIVED: u8 = 32;
    /// Loading to predict keeps it. The model writer works this out.
    pub const PREDICTS: u8 = 64;
    /// An input that is bound to a pinned tensor.
    #[cfg(feature = "gpu")]
    pub const PINNED: u8 = 128;
}

/// A node, or none. It takes no more room than an `Id`, and zeroed memory is none.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct MaybeId(Id);

impl MaybeId {
    pub const NONE: Self = Self(0);

    #[inline(always)]
    pub fn some(id: Id) -> Self {
        Self(id.wrapping_add(1))
    }

    #[inline(always)]
    pub fn get(self) -> Option<Id> {
        self.0.checked_sub(1)
    }
}

/// The last node that needs a value. A longer life compares greater.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub(crate) struct LastUser(Id);

impl LastUser {
    /// No run computes the value. Node 0 has no operands, so its id is free to mean this.
    pub const NOBODY: Self = Self(0);
    /// The value is kept to the end of a run, for the caller to read.
    pub const CALLER: Self = Self(NO_ID);

    #[inline(always)]
    pub fn node(id: Id) -> Self {
        Self(id)
    }

    /// The last node during which the value is live, in a graph that ends with `last`.
    #[cfg(any(feature = "host", feature = "gpu"))]
    pub fn last_live(self, last: Id) -> Option<Id> {
        (self != Self::NOBODY).then_some(self.0.min(last))
    }
}

/// What a leaf keeps in place of attributes.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Leaf {
    /// Its one attribute: an input's flags, or whether a state has a batch axis.
    pub flags: i32,
    /// For an input: the first number of rows that the bound tensor does not cover. 0 if none is bound.
    pub uncovered_rows: u32,
    pub first_user: MaybeId,
    /// For a parameter: the node that updates it.
    pub update: MaybeId,
    /// Its gradient in the latest reverse pass.
    pub gradient: MaybeId,
    /// The last two of its gradients that the caller asked for, the later first.
    pub asked: [MaybeId; 2],
    /// A name that is too long for `Slot::name` starts here.
    name: [u8; LEAF_EXTRA],
}

#[allow(unsafe_code)]
// SAFETY: `repr(C)`, and made of integers with no padding between them, so any bits are valid.
unsafe impl Zeroable for Leaf {}
#[allow(unsafe_code)]
// SAFETY: as above.
unsafe impl Pod for Leaf {}
const _: () = assert!(size_of::<Leaf>() == size_of::<Attributes>());

/// The attributes of the `End` node that closes a reverse pass.
#[derive(Clone, Copy)]
pub(crate) struct ReversePass {
    /// Its first node, the seed.
    pub first: Id,
    /// Whether dropout and batch statistics are on.
    pub training: bool,
    /// Whether it takes an optimiser's step.
    pub optimizes: bool,
}

impl ReversePass {
    #[inline(always)]
    pub fn words(self) -> Attributes {
        Attributes::new([self.first.into(), self.training.into(), self.optimizes.into()])
    }
}

/// Small fields come first, where Thumb's short instructions reach them.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Slot {
    pub marks: u8,
    /// A bit for each axis whose length is proportional to the batch.
    pub batch_axes: u8,
    /// The node whose memory holds the value: itself, unless it is a view.
    pub base: Id,
    /// The plan works it out.
    pub(super) last_user: LastUser,
    /// The leaf whose axis 0 is the largest batch, if there are batch axes.
    pub(super) batch_leaf: Id,
    /// Ends at the first `NO_ID`.
    pub operands: [Id; MAX_INPUTS],
    /// The value. During a run, its shape follows the batch; its strides never do.
    pub tensor: RawTensor,
    pub op: &'static Definition,
    pub attributes: Attributes,
    pub(super) name: Name,
}

impl Slot {
    #[inline(never)]
    pub fn inputs(&self) -> &[Id] {
        self.operands.split(|&id| id == NO_ID).next().unwrap_or_default()
    }

    #[inline(always)]
    pub fn has(&self, mark: u8) -> bool {
        self.marks & mark != 0
    }

    #[inline(always)]
    pub fn code(&self) -> Code {
        self.op.code
    }

    #[inline(always)]
    pub fn is_leaf(&self) -> bool {
        self.op.storage == Storage::Leaf
    }

    /// For a leaf.
    #[inline(always)]
    pub fn leaf(&self) -> &Leaf {
        bytemuck::cast_ref(&self.attributes.0)
    }

    #[inline(always)]
    pub fn leaf_mut(&mut self) -> &mut Leaf {
        bytemuck::cast_mut(&mut self.attributes.0)
    }

    /// The pass that it ends, if it is an `End` node.
    #[inline(always)]
    pub fn ended_pass(&self) -> Option<ReversePass> {
        let [first, training, optimizes, ..] = self.attributes.0;
        let pass = ReversePass { first: first as Id, training: training != 0, optimizes: optimizes != 0 };
        (self.code() == Code::End).then_some(pass)
    }

    pub fn has_name(&self) -> bool {
        !self.name().is_empty()
    }

    /// Whether a run may write to this leaf.
    pub fn is_written_leaf(&self) -> bool {
        matches!(self.code(), Code::Parameter | Code::State)
    }

    /// Whether it is a derived node that runs for what it changes or checks, and not for a user.
    pub fn is_effect(&self) -> bool {
        self.has(mark::DERIVED) && matches!(self.op.storage, Storage::Persistent | Storage::Nothing)
    }
}
