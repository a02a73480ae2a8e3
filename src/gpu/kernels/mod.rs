//! The GPU kernels, written once in the part of WGSL that `cuda::translate` can turn into CUDA C++.
//!
//! A kernel is a function `run(group, worker)`. It sees one array of words, `memory`, which holds the whole
//! graph, and its `arguments`. Each back end supplies those two and the elementary functions. WebGPU may
//! launch a few more workgroups than were asked for, which must write nothing.

mod arguments;
mod formula;

pub(crate) use arguments::{Arguments, Control, Fold, MAX_AXES, Windowing};
pub(crate) use formula::{Formula, plain_maps};

use crate::DType;
use crate::kernel::reduce::total::SHRINK;
use core::mem::offset_of;
use std::format;
use std::string::String;

/// Workers in a workgroup. Every WebGPU adapter allows this many.
pub(crate) const WORKERS: usize = 256;
/// The side of a workgroup, seen as a square.
pub(crate) const EDGE: usize = WORKERS.isqrt();
/// The side of the tile that a transposing copy goes through.
pub(crate) const COPY_TILE: usize = 32;
/// The words that one worker of any other copy moves.
pub(crate) const COPIES_PER_WORKER: usize = 4;
/// The workgroup memory that every WebGPU adapter allows. A large product uses three quarters of it.
pub(crate) const WORKGROUP_BYTES: usize = 16 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kernel {
    Map,
    Check,
    Reduce,
    SmallProduct,
    LargeProduct,
    Copy,
    Transpose,
    Repack,
    Convert,
    Scatter,
    Update,
    Cell,
}

impl Kernel {
    /// In the order of their numbers.
    pub const ALL: [Self; 12] = [
        Self::Map,
        Self::Check,
        Self::Reduce,
        Self::SmallProduct,
        Self::LargeProduct,
        Self::Copy,
        Self::Transpose,
        Self::Repack,
        Self::Convert,
        Self::Scatter,
        Self::Update,
        Self::Cell,
    ];

    /// The side of the tile of results that a workgroup of a product computes.
    pub const fn tile(self) -> usize {
        EDGE * if matches!(self, Self::LargeProduct) { 4 } else { 2 }
    }

    pub fn has_formula(self) -> bool {
        matches!(self, Self::Map | Self::Reduce)
    }

    /// What the kernel adds to [`shared_source`], for any formula or `only` one.
    pub fn source(self, only: Option<i32>) -> String {
        match self {
            Self::Map => formula::evaluator(only) + include_str!("map.wgsl"),
            Self::Check => include_str!("check.wgsl").into(),
            Self::Reduce => formula::evaluator(only) + include_str!("reduce.wgsl"),
            Self::SmallProduct | Self::LargeProduct => {
                format!("const SIDE = {};\n{}", self.tile() / EDGE, include_str!("product.wgsl"))
            }
            Self::Copy => include_str!("copy.wgsl").into(),
            Self::Transpose => include_str!("transpose.wgsl").into(),
            Self::Repack => include_str!("repack.wgsl").into(),
            Self::Convert => include_str!("convert.wgsl").into(),
            Self::Scatter => include_str!("scatter.wgsl").into(),
            Self::Update => include_str!("update.wgsl").into(),
            Self::Cell => include_str!("cell.wgsl").into(),
        }
    }
}

/// The host's constants, and the code that all kernels use.
pub(crate) fn shared_source() -> String {
    let constants = [
        ("WORKERS", WORKERS),
        ("EDGE", EDGE),
        ("COPY_TILE", COPY_TILE),
        ("COPIES_PER_WORKER", COPIES_PER_WORKER),
        ("MAX_AXES", MAX_AXES),
        ("SUM", Fold::Sum as usize),
        ("SQUARES", Fold::Squares as usize),
        ("LARGEST", Fold::Largest as usize),
        ("NO_WINDOW", Windowing::None as usize),
        ("SPACED_WINDOW", Windowing::Spaced as usize),
        ("ZERO", offset_of!(Control, zero) / 4),
        ("FAILURE", offset_of!(Control, failure) / 4),
        ("RESTARTS", offset_of!(Control, restarts) / 4),
        ("APPLIES", offset_of!(Control, applies) / 4),
        ("RANDOM_STEP", offset_of!(Control, random_step) / 4),
        ("MAX_GRADIENT_NORM", offset_of!(Control, max_gradient_norm) / 4),
        ("GRADIENT_SCALE", offset_of!(Control, update.gradient_scale) / 4),
        ("WEIGHT_DECAY", offset_of!(Control, update.weight_decay) / 4),
        ("WEIGHT_SCALE", offset_of!(Control, update.weight_scale) / 4),
        ("RATE", offset_of!(Control, update.rate) / 4),
        ("BETA1", offset_of!(Control, update.beta1) / 4),
        ("BETA2", offset_of!(Control, update.beta2) / 4),
        ("EPSILON", offset_of!(Control, update.epsilon) / 4),
    ];
    let dtypes =
        [DType::Bool, DType::I8, DType::I16, DType::I32, DType::I64, DType::F16, DType::BF16, DType::F32];
    let dtypes = dtypes.map(|dtype| format!("const {} = {};\n", dtype.name().to_uppercase(), dtype.code()));
    let constants = constants.map(|(name, value)| format!("const {name} = {value};\n"));
    let shrink = format!("const SHRINK = {SHRINK:e}f;\n");
    constants.concat() + &shrink + &dtypes.concat() + include_str!("common.wgsl")
}
