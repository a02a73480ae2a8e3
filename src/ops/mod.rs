//! Eager operations. Each validates its operands, then writes into an `out` that has the result's shape.
//
// One file holds an op family whole: shape rule, kernel, gradient rule, graph method and eager call.
// Kernels are unsafe because they rely on what `graph::op::Call` promises.
#![allow(unsafe_code)]

pub(crate) mod activations;
pub(crate) mod binary;
pub(crate) mod carry;
pub(crate) mod classify;
pub(crate) mod custom;
pub(crate) mod eager;
mod elementwise;
pub(crate) mod general;
mod input;
pub(crate) mod join;
pub(crate) mod lookup;
pub(crate) mod loss;
pub(crate) mod mask;
pub(crate) mod matmul;
pub(crate) mod random;
pub(crate) mod reduce;
pub(crate) mod reshape;
pub(crate) mod softmax;
pub(crate) mod spatial;
pub(crate) mod to_float;
pub(crate) mod unary;
pub(crate) mod views;

pub use activations::{gelu, leaky_relu, relu, relu6, sigmoid, silu, tanh};
pub use binary::{div, pow};
pub use classify::{cross_entropy, soft_cross_entropy};
pub use general::*;
pub use input::{InPlace, Input};
pub use loss::{bce_with_logits, huber_loss, l1_loss, mse_loss};
pub use matmul::{linear, matmul};
pub use reduce::{max, mean, min, variance};
pub use softmax::{log_softmax, softmax};
pub use spatial::*;
pub use unary::{abs, cos, exp, log, neg, sin, sqrt};
