//! The ops that a loader may use. Naming them is what links their kernels.

use crate::graph::code::op_name;
use crate::graph::{self, Code, RawGraph};
use crate::{Node, OptimizerOptions};

/// The numbers in a file of the calls that add derived nodes. Forward ops have those of `Code`.
pub(crate) mod number {
    pub const BACKWARD: u32 = 1000;
    pub const SGD: u32 = 1001;
    pub const ADAM: u32 = 1002;
    pub const ADAMW: u32 = 1003;
    pub const GRADIENT: u32 = 1004;
}

pub(crate) fn name(op: u32) -> Option<&'static str> {
    match op {
        number::BACKWARD => Some("backward"),
        number::SGD => Some("sgd"),
        number::ADAM => Some("adam"),
        number::ADAMW => Some("adamw"),
        number::GRADIENT => Some("gradient"),
        _ => op_name(op),
    }
}

/// Whether a loader must be given this op. The rest have no kernel.
pub(crate) fn is_chosen(op: u32) -> bool {
    op > Code::State as u32 && op != Code::Group as u32 && op != number::GRADIENT
}

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Forward(&'static graph::op::Definition),
    /// `moments`, and the `frozen_moments` that loading may record in its place.
    Moments(&'static graph::op::Definition, &'static graph::op::Definition),
    Optimizer(u32, fn(&mut RawGraph, Node, &OptimizerOptions) -> Node),
    Backward(fn(&mut RawGraph, Node, Option<Node>, bool) -> Node),
    Several(&'static [Op]),
}

/// An op or an optimiser that a loader may use. A program links only those that it names;
/// [`Model::ops`](super::Model::ops) lists the ones that a file needs.
#[derive(Clone, Copy)]
pub struct Op(pub(crate) Kind);

impl Op {
    /// A reverse pass that [`Graph::backward`](crate::Graph::backward) recorded.
    pub const BACKWARD: Self =
        Self(Kind::Backward(|graph, output, gradient, training| graph.backward(output, gradient, training)));
    /// [`Graph::sgd`](crate::Graph::sgd).
    pub const SGD: Self = Self(Kind::Optimizer(number::SGD, |graph, loss, options| graph.sgd(loss, options)));
    /// [`Graph::adam`](crate::Graph::adam).
    pub const ADAM: Self =
        Self(Kind::Optimizer(number::ADAM, |graph, loss, options| graph.adam(loss, options)));
    /// [`Graph::adamw`](crate::Graph::adamw).
    pub const ADAMW: Self =
        Self(Kind::Optimizer(number::ADAMW, |graph, loss, options| graph.adamw(loss, options)));

    fn number(&self) -> u32 {
        match self.0 {
            Kind::Forward(op) | Kind::Moments(op, _) => op.code as u32,
            Kind::Optimizer(number, _) => number,
            Kind::Backward(_) => number::BACKWARD,
            Kind::Several(_) => 0,
        }
    }

    /// This op, or one of these, if it has that number.
    pub(crate) fn find(self, number: u32) -> Option<Kind> {
        let ops = if let Kind::Several(ops) = self.0 { ops } else { core::slice::from_ref(&self) };
        ops.iter().find_map(|op| match op.0 {
            Kind::Moments(_, frozen) if frozen.code as u32 == number => Some(Kind::Forward(frozen)),
            kind => (op.number() == number).then_some(kind),
        })
    }
}

impl core::fmt::Debug for Op {
    fn fmt(&self, formatter: &mut core::fmt::Formatter) -> core::fmt::Result {
        formatter.write_str(name(self.number()).unwrap_or("all"))
    }
}
