//! What each op's name in a case means: its graph form and its eager forms.

use super::fixture::{float, items, size};
use baretensor::ops::{Comparison, ConvOptions, InPlace, PoolOptions};
use baretensor::{Graph, Node, Result, Tensor, TensorMut, ops};
use serde_json::Value;

mod recurrent;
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

    fn comparison(&self) -> Comparison {
        match self.0[0].as_str().unwrap() {
            "equal" => Comparison::Equal,
            "not_equal" => Comparison::NotEqual,
            "less" => Comparison::Less,
            "less_equal" => Comparison::LessEqual,
            "greater" => Comparison::Greater,
            "greater_equal" => Comparison::GreaterEqual,
            name => panic!("no comparison is called {name}"),
        }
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

/// A way to call an op eagerly.
#[derive(Clone, Copy, Debug)]
pub enum Form {
    General,
    /// The `_f32` function.
    Twin,
    /// The general function, on an output that starts as the first operand.
    InPlace,
}

/// Gives `out` the values that a call reads from it.
fn holding<'o, 't>(start: Tensor, out: &'o mut TensorMut<'t>) -> Result<&'o mut TensorMut<'t>> {
    ops::copy(start, out).map(|()| out)
}

/// In the rows, `x` holds the operands and `a` the arguments.
macro_rules! vocabulary {
    (
        |$graph:ident, $x:ident, $a:ident, $out:ident|
        alike { $($alike:ident($($alike_argument:expr),*);)* }
        views { $($view:ident($($view_argument:expr),*);)* }
        others { $($other:ident: $recorded:expr, $eager:expr;)* }
        graph_only { $($graph_only:ident: $graph_call:expr;)* }
        eager_only { $($eager_only:ident: $eager_call:expr;)* }
        twins { $($twin:ident: $twin_call:expr;)* }
        in_place { $($in_place:ident($($in_place_argument:expr),*);)* }
    ) => {
        const GRAPH_ONLY: &[&str] = &[$(stringify!($graph_only)),*];
        pub const EAGER_ONLY: &[&str] = &[$(stringify!($eager_only)),*];
        pub const TWINS: &[&str] = &[$(stringify!($twin)),*];
        const IN_PLACE: &[&str] = &[$(stringify!($in_place)),*];

        /// The ops that a graph can record.
        pub fn names() -> Vec<&'static str> {
            let both = [$(stringify!($alike),)* $(stringify!($view),)* $(stringify!($other),)*];
            [regular::NAMES, &both, GRAPH_ONLY].concat()
        }

        pub fn record(name: &str, $graph: &mut Graph, $x: &[Node], $a: &Arguments) -> Node {
            match name {
                $(stringify!($alike) => $graph.$alike($($alike_argument),*),)*
                $(stringify!($view) => $graph.$view($x[0], $($view_argument),*),)*
                $(stringify!($other) => $recorded,)*
                $(stringify!($graph_only) => $graph_call,)*
                _ => regular::record(name, $graph, $x, $a).unwrap_or_else(|| panic!("no op is called {name}")),
            }
        }

        pub fn eager(name: &str, form: Form, $x: &[Tensor], $a: &Arguments, $out: &mut TensorMut) -> Result<()> {
            match (form, name) {
                $((Form::Twin, stringify!($twin)) => $twin_call,)*
                $((Form::InPlace, stringify!($in_place)) => {
                    ops::$in_place(InPlace, $($in_place_argument,)* holding($x[0], $out)?)
                })*
                $((_, stringify!($alike)) => ops::$alike($($alike_argument,)* $out),)*
                $((_, stringify!($view)) => ops::copy($x[0].$view($($view_argument),*)?, $out),)*
                $((_, stringify!($other)) => $eager,)*
                $((_, stringify!($eager_only)) => $eager_call,)*
                _ => regular::eager(name, $x, $a, $out).unwrap_or_else(|| panic!("no op is called {name}")),
            }
        }
    };
}

/// The eager forms that an op has.
pub fn forms(name: &str) -> impl Iterator<Item = Form> {
    let general = (!GRAPH_ONLY.contains(&name)).then_some(Form::General);
    let twin = TWINS.contains(&name).then_some(Form::Twin);
    [general, twin, IN_PLACE.contains(&name).then_some(Form::InPlace)].into_iter().flatten()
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
        conv_transpose2d(x[0], x[1], x.get(2).copied(), a.convolution(), a.lengths(4));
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
        sum: graph.sum(x[0], &a.list(0), a.flag(1)), ops::sum(x[0], &a.list(0), out);
        mean: graph.mean(x[0], &a.list(0), a.flag(1)), ops::mean(x[0], &a.list(0), out);
        max: graph.max(x[0], &a.list(0), a.flag(1)), ops::max(x[0], &a.list(0), out);
        min: graph.min(x[0], &a.list(0), a.flag(1)), ops::min(x[0], &a.list(0), out);
        variance: graph.variance(x[0], &a.list(0), a.int(1), a.flag(2)),
            ops::variance(x[0], &a.list(0), a.int(1), out);
    }
    graph_only {
        batch_norm:
            graph.batch_norm(x[0], x[1], x[2], x.get(3).copied(), x.get(4).copied(), a.float(0), a.float(1));
        select_where_not_zero: graph.select_where(x[0], x[1], x[2]);
        where_compared: {
            let holds = graph.compare(x[0], a.comparison(), x[1]);
            graph.select_where(holds, x[0], x[1])
        };
        compared: {
            let holds = graph.compare(x[0], a.comparison(), x[1]);
            graph.cast(holds)
        };
        argmax_as_float: {
            let places = graph.argmax(x[0], a.int(0), a.flag(1));
            graph.cast(places)
        };
        recurrent: recurrent::record(graph, x, a);
        stop_gradient: graph.stop_gradient(x[0]);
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
    eager_only {
        copy: ops::copy(x[0], out);
        fill: ops::fill(a.float(0), out);
        ring_copy: ops::ring_copy(x[0], a.int(0), a.int(1), out);
        cast_scaled: ops::cast_scaled(x[0], a.float(0), a.float(1), out);
        compare: ops::compare(x[0], a.comparison(), x[1], out);
        argmax: ops::argmax(x[0], a.int(0), out);
        dot: ops::dot(x[0], x[1], out);
        scatter_add: ops::scatter_add(x[0], a.int(0), x[1], holding(x[2], out)?);
    }
    twins {
        add: ops::add_f32(x[0], x[1], out);
        sub: ops::sub_f32(x[0], x[1], out);
        mul: ops::mul_f32(x[0], x[1], out);
        minimum: ops::minimum_f32(x[0], x[1], out);
        maximum: ops::maximum_f32(x[0], x[1], out);
        clamp: ops::clamp_f32(x[0], a.float(0), a.float(1), out);
        sum: ops::sum_f32(x[0], &a.list(0), out);
        pad: ops::pad_f32(x[0], &a.list(0), &a.list(1), a.float(2), out);
        fill: ops::fill_f32(a.float(0), out);
        compare: ops::compare_f32(x[0], a.comparison(), x[1], out);
        argmax: ops::argmax_f32(x[0], a.int(0), out);
        dot: ops::dot_f32(x[0], x[1], out);
        scatter_add: ops::scatter_add_f32(x[0], a.int(0), x[1], holding(x[2], out)?);
    }
    in_place {
        add(x[1]);
        sub(x[1]);
        mul(x[1]);
        minimum(x[1]);
        maximum(x[1]);
        clamp(a.float(0), a.float(1));
        layer_norm(a.int(0), x.get(1).copied(), x.get(2).copied(), a.float(1));
        frozen_batch_norm(x[1], x[2], x.get(3).copied(), x.get(4).copied(), a.float(0));
    }
}
