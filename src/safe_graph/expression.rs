//! Operands, and arithmetic on nodes.

use super::{Graph, Sharing};
use crate::Node;
use crate::graph::op::{Attributes, Definition};
use crate::ops::binary::{ADD, DIV, MUL, SUB};
use crate::ops::unary::NEG;
use core::fmt;
use core::ops::{Add, Div, Mul, Neg, Sub};
use sealed::{Record, RecordOptional};

mod sealed {
    use super::{Graph, Node, Sharing};

    pub trait Record {
        fn record_in(self, graph: &Graph<impl Sharing>) -> Node;
    }

    pub trait RecordOptional {
        fn record_if_given(self, graph: &Graph<impl Sharing>) -> Option<Node>;
    }
}

/// What an op takes: a [`Node`], an [`Expression`], or an `f32`, which becomes a [`scalar`](Graph::scalar).
#[diagnostic::on_unimplemented(note = "an operand is a `Node`, an `f32`, or arithmetic on them")]
pub trait Operand: Record {}

impl<T: Record> Operand for T {}

/// An operand that may be left out, such as a bias: an `Option<Node>`, or a bare [`Operand`].
#[diagnostic::on_unimplemented(note = "pass `None`, `Some(node)`, or an operand without `Some`")]
pub trait OptionalOperand: RecordOptional {}

impl<T: RecordOptional> OptionalOperand for T {}

/// Arithmetic on nodes that is not recorded yet: what `+`, `-`, `*` and `/` give. It broadcasts, and an `f32` can be
/// on either side. Each operator is one op, and each number one [`scalar`](Graph::scalar).
///
/// The op that takes it records it, from left to right. It cannot be copied, since it would then be computed twice: to
/// use its value again, make it a node with [`Graph::node`].
///
/// ```
/// # use baretensor::{Graph, Node};
/// fn smoothstep(g: &Graph, x: Node) -> Node {
///     let t = g.clamp((x + 1.0) / 2.0, 0.0, 1.0);
///     g.node(t * t * (3.0 - 2.0 * t))
/// }
/// ```
#[must_use = "an expression records nothing until an op or `Graph::node` takes it"]
pub struct Expression<Operands> {
    op: &'static Definition,
    operands: Operands,
}

impl<Operands: fmt::Debug> fmt::Debug for Expression<Operands> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.op.code.name())?;
        self.operands.fmt(formatter)
    }
}

impl<S: Sharing> Graph<'_, S> {
    /// Records an expression or a number, and gives its node.
    #[must_use]
    pub fn node(&self, value: impl Operand) -> Node {
        value.record_in(self)
    }

    pub(super) fn optional_node(&self, value: impl OptionalOperand) -> Option<Node> {
        value.record_if_given(self)
    }

    fn apply(&self, op: &'static Definition, operands: &[Node]) -> Node {
        self.record(|raw| raw.record(op, operands, Attributes::NONE))
    }
}

impl Record for Node {
    fn record_in(self, _: &Graph<impl Sharing>) -> Node {
        self
    }
}

impl Record for f32 {
    fn record_in(self, graph: &Graph<impl Sharing>) -> Node {
        graph.scalar(self)
    }
}

impl<X: Operand> Record for Expression<(X,)> {
    fn record_in(self, graph: &Graph<impl Sharing>) -> Node {
        graph.apply(self.op, &[graph.node(self.operands.0)])
    }
}

impl<A: Operand, B: Operand> Record for Expression<(A, B)> {
    fn record_in(self, graph: &Graph<impl Sharing>) -> Node {
        let (a, b) = self.operands;
        graph.apply(self.op, &[graph.node(a), graph.node(b)])
    }
}

// It is the only `Option`, so that a bare `None` has a type.
impl RecordOptional for Option<Node> {
    fn record_if_given(self, _: &Graph<impl Sharing>) -> Option<Node> {
        self
    }
}

impl<T: Operand> RecordOptional for T {
    fn record_if_given(self, graph: &Graph<impl Sharing>) -> Option<Node> {
        Some(graph.node(self))
    }
}

macro_rules! operator {
    ($trait:ident, $method:ident, $op:ident) => {
        operator!($trait, $method, $op, [B: Operand] Node, B);
        operator!($trait, $method, $op, [T, B: Operand] Expression<T>, B);
        operator!($trait, $method, $op, [] f32, Node);
        operator!($trait, $method, $op, [T] f32, Expression<T>);
    };
    ($trait:ident, $method:ident, $op:ident, [$($generics:tt)*] $left:ty, $right:ty) => {
        impl<$($generics)*> $trait<$right> for $left {
            type Output = Expression<($left, $right)>;

            fn $method(self, right: $right) -> Self::Output {
                Expression { op: &$op, operands: (self, right) }
            }
        }
    };
}

operator!(Add, add, ADD);
operator!(Sub, sub, SUB);
operator!(Mul, mul, MUL);
operator!(Div, div, DIV);

impl Neg for Node {
    type Output = Expression<(Self,)>;

    fn neg(self) -> Self::Output {
        Expression { op: &NEG, operands: (self,) }
    }
}

impl<T> Neg for Expression<T> {
    type Output = Expression<(Self,)>;

    fn neg(self) -> Self::Output {
        Expression { op: &NEG, operands: (self,) }
    }
}
