//! What each name in scripts/oracle/graph_op_table.py means here: its graph form, and its eager form if any.

use super::fixture::{float, items, size};
use baretensor::ops::{ConvOptions, PoolOptions};
use baretensor::{Graph, Node, Result, Tensor, TensorMut, ops};
use serde_json::Value;

mod regular;

pub struct Arguments(pub Vec<Value>);

impl Arguments {
    fn float(&self, position: usize) -> f32 {
        float(&self.0[position])
    }

    fn flag(&self, position: usize) -> bool {
        self.0[position].as_bool().unwrap()
    }

    fn int<T: TryFrom<i64>>(&self, position: usize) -> T {
        T::try_from(self.0[position].as_i64().unwrap()).ok().unwrap()
    }

    fn list<T: TryFrom<i64>>(&self, position: usize) -> Vec<T> {
        let list = Self(items(&self.0[position]).to_vec());
        (0..list.0.len()).map(|position| list.int(position)).collect()
    }

    fn lengths<const N: usize>(&self, position: usize) -> [usize; N] {
        self.list(position).try_into().unwrap()
    }

    fn convolution<const N: usize>(&self) -> ConvOptions<N> {
        let [stride, padding, dilation] = [0, 1, 2].map(|position| self.lengths(position));
        ConvOptions::new().stride(stride).padding(padding).dilation(dilation).groups(self.int(3))
    }

    fn pool<const N: usize>(&self) -> PoolOptions<N> {
        PoolOptions::new(self.lengths(0)).stride(self.lengths(1)).padding(self.lengths(2))
    }

    /// A shape in which -1 keeps a length of `operand`, as in PyTorch's `expand`.
    fn expanded(&self, operand: &[usize]) -> Vec<usize> {
        let lengths = items(&self.0[0]);
        let kept = |axis: usize| operand.iter().rev().nth(lengths.len() - 1 - axis).copied().unwrap_or(1);
        lengths
            .iter()
            .enumerate()
            .map(|(axis, length)| if length == -1 { kept(axis) } else { size(length) })
            .collect()
    }
}

/// In the rows, `x` holds the operands and `a` the arguments.
macro_rules! vocabulary {
    (
        |$graph:ident, $x:ident, $a:ident, $out:ident|
        alike { $($alike:ident($($alike_argument:expr),*);)* }
        views { $($view:ident($($view_argument:expr),*);)* }
        others { $($other:ident: $recorded:expr $(, $eager:expr)?;)* }
    ) => {
        pub fn names() -> Vec<&'static str> {
            [regular::NAMES, &[$(stringify!($alike),)* $(stringify!($view),)* $(stringify!($other),)*]].concat()
        }

        pub fn record(name: &str, $graph: &mut Graph, $x: &[Node], $a: &Arguments) -> Node {
            match name {
                $(stringify!($alike) => $graph.$alike($($alike_argument),*),)*
                $(stringify!($view) => $graph.$view($x[0], $($view_argument),*),)*
                $(stringify!($other) => $recorded,)*
                _ => regular::record(name, $graph, $x, $a).unwrap_or_else(|| panic!("no op is called {name}")),
            }
        }

        /// Returns whether the op has an eager form.
        pub fn eager(name: &str, $x: &[Tensor], $a: &Arguments, $out: &mut TensorMut) -> Result<bool> {
            match name {
                $(stringify!($alike) => ops::$alike($($alike_argument,)* $out)?,)*
                $(stringify!($view) => ops::copy($x[0].$view($($view_argument),*)?, $out)?,)*
                $($(stringify!($other) => $eager?,)?)*
                _ => return regular::eager(name, $x, $a, $out).transpose().map(|ran| ran.is_some()),
            }
            Ok(true)
        }
    };
}

vocabulary! {
    |graph, x, a, out|
    alike {
        select_where(x[0], x[1], x[2]);
        cast(x[0]);
        concat(x, a.int(0));
        pad(x[0], &a.list(0), &a.list(1), a.float(2));
        index_select(x[0], a.int(0), x[1]);
        gather(x[0], a.int(0), x[1]);
        matmul(x[0], x[1]);
        linear(x[0], x[1], x.get(2).copied());
        conv1d(x[0], x[1], x.get(2).copied(), a.convolution());
        conv2d(x[0], x[1], x.get(2).copied(), a.convolution());
        max_pool1d(x[0], a.pool());
        max_pool2d(x[0], a.pool());
        avg_pool1d(x[0], a.pool());
        avg_pool2d(x[0], a.pool());
        layer_norm(x[0], a.int(0), x.get(1).copied(), x.get(2).copied(), a.float(1));
        frozen_batch_norm(x[0], x[1], x[2], x.get(3).copied(), x.get(4).copied(), a.float(0));
    }
    views {
        transpose(a.int(0), a.int(1));
        permute(&a.list(0));
        flip(a.int(0));
        slice(a.int(0), a.int(1), a.int(2), a.int(3));
        select(a.int(0), a.int(1));
        windows(a.int(0), a.int(1), a.int(2));
    }
    others {
        reshape: graph.reshape(x[0], &a.list(0)), ops::reshape_copy(x[0], out);
        reshape_gradient: graph.reshape_gradient(x[0], x[1]), ops::reshape_gradient(x[0], out);
        broadcast: {
            let operand = graph.descriptor(x[0]).map_or(Vec::new(), |layout| layout.shape().to_vec());
            graph.broadcast(x[0], &a.expanded(&operand))
        }, ops::copy(x[0].broadcast(&a.expanded(x[0].shape()))?, out);
        batch_norm:
            graph.batch_norm(x[0], x[1], x[2], x.get(3).copied(), x.get(4).copied(), a.float(0), a.float(1));
        select_where_not_zero: graph.select_where(x[0], x[1], x[2]);
        stop_gradient: graph.stop_gradient(x[0]);
        sum: graph.sum(x[0], &a.list(0), a.flag(1)), ops::sum(x[0], &a.list(0), out);
        mean: graph.mean(x[0], &a.list(0), a.flag(1)), ops::mean(x[0], &a.list(0), out);
        max: graph.max(x[0], &a.list(0), a.flag(1)), ops::max(x[0], &a.list(0), out);
        min: graph.min(x[0], &a.list(0), a.flag(1)), ops::min(x[0], &a.list(0), out);
        variance: graph.variance(x[0], &a.list(0), a.int(1), a.flag(2)),
            ops::variance(x[0], &a.list(0), a.int(1), out);
        sum_of_product: {
            let product = graph.mul(x[0], x[1]);
            graph.sum(product, &[], false)
        };
        used_twice: {
            let shared = graph.exp(x[0]);
            let spread = graph.add(shared, x[1]);
            let total = graph.sum(spread, &[], false);
            graph.add(shared, total)
        };
        square: graph.mul(x[0], x[0]);
        times_own_transpose: {
            let transposed = graph.transpose(x[0], -1, -2);
            let product = graph.matmul(x[0], transposed);
            graph.add(product, x[0])
        };
        plus_own_flip: {
            let shared = graph.tanh(x[0]);
            let flipped = graph.flip(shared, -1);
            graph.add(shared, flipped)
        };
        times_stopped_self: {
            let stopped = graph.stop_gradient(x[0]);
            graph.mul(x[0], stopped)
        };
        concat_with_self: {
            let grown = graph.exp(x[0]);
            graph.concat(&[x[0], grown, x[0]], -1)
        };
        scaled: {
            let factor = graph.scalar(a.float(0));
            graph.mul(x[0], factor)
        };
        reversed_axes_flattened: {
            let reversed = graph.permute(x[0], &[2, 1, 0]);
            graph.reshape(reversed, &[-1])
        };
    }
}
