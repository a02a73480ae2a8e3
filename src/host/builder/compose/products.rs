//! Linear layers and attention.

use crate::graph::Code;
use crate::graph::op::{Attributes, Named};
use crate::host::builder::Builder;
use crate::host::error::{Result, malformed};
use crate::ops::Comparison;
use crate::ops::attributes::Axis;
use crate::ops::binary::{ADD, MUL};
use crate::ops::matmul::{LINEAR, MATMUL};
use crate::ops::reduce::MAX;
use crate::ops::softmax::SOFTMAX;
use crate::{DType, MAX_RANK};
use std::format;
use std::vec::Vec;

pub(crate) struct Attention {
    /// Bools that say which keys a query sees, or f32 values to add to the scores.
    pub mask: Option<usize>,
    /// Each query sees only the keys up to its own place.
    pub is_causal: bool,
    /// By default, 1 over the root of a query's length.
    pub scale: Option<f32>,
    pub dropout: f32,
}

impl Builder {
    /// `tensors` are the weights, `[outputs, inputs]`, and any bias. Rows that a reshape has merged from several axes are
    /// taken on those axes, since `[time x batch, width]` cannot follow the batch.
    pub fn linear(&mut self, x: usize, tensors: &[usize]) -> Result<usize> {
        let (mut shape, mut rows) = (self.shape(x).to_vec(), x);
        if let (Code::Reshape, &[_, depth]) = (self.node(x).code(), &shape[..]) {
            let source = self.shape(self.node(x).operands[0]);
            // The rows may end within an axis, as in `[time, batch x heads, width / heads]`.
            let after = |at: usize| source[at..].iter().product::<usize>();
            if let Some(at) = (1..source.len()).rfind(|&at| after(at).is_multiple_of(depth)) {
                let rest = Some(after(at) / depth).filter(|&rest| rest > 1);
                let leading: Vec<usize> = source[..at].iter().copied().chain(rest).collect();
                if leading.len() < MAX_RANK && leading.iter().filter(|&&length| length > 1).count() > 1 {
                    rows = self.reshape(x, &[&leading[..], &[depth]].concat())?;
                }
            }
        }
        let result = self.push(&LINEAR, &[&[rows], tensors].concat(), Attributes::NONE)?;
        shape.splice(shape.len() - 1.., self.shape(tensors[0]).first().copied());
        self.reshape(result, &shape)
    }

    /// NumPy's `matmul`.
    pub fn matmul(&mut self, a: usize, b: usize) -> Result<usize> {
        let whole = self.push(&MATMUL, &[a, b], Attributes::NONE)?;
        let keeps_matrices = |operand: usize| {
            let source = self.unrepeated(operand);
            if self.shape(source).last_chunk::<2>() == self.shape(operand).last_chunk() {
                source
            } else {
                operand
            }
        };
        let sources = [a, b].map(keeps_matrices);
        if sources == [a, b] || self.rank(a).min(self.rank(b)) < 2 {
            return Ok(whole);
        }
        let (result, shape) = (self.push(&MATMUL, &sources, Attributes::NONE)?, self.shape(whole).to_vec());
        self.broadcast(result, &shape)
    }

    /// Scaled dot-product attention on `[..., places, width]`. A query that sees no key gives zeros, as in PyTorch.
    pub fn attention(&mut self, [query, key, value]: [usize; 3], options: &Attention) -> Result<usize> {
        let (Some(&[queries, width]), Some(&[keys, _])) =
            (self.shape(query).last_chunk(), self.shape(key).last_chunk())
        else {
            return Err(malformed(format!("attention needs matrices, and has {:?}", self.shape(query))));
        };
        let query =
            self.with_number(&MUL, query, options.scale.unwrap_or(1.0 / libm::sqrtf(width as f32)))?;
        let turned = self.transpose(key, [-1, -2])?;
        let mut scores = self.matmul(query, turned)?;

        let mut bias = options.mask;
        if let Some(mask) = bias.filter(|&mask| self.dtype(mask) == DType::Bool) {
            let zero = self.number(0.0)?;
            bias = Some(self.or_number(mask, zero, f32::NEG_INFINITY)?);
        }
        if options.is_causal {
            let hidden = |at: usize| if at % keys > at / keys { f32::NEG_INFINITY } else { 0.0 };
            let causal = self.table("causal", &[queries, keys], hidden)?;
            bias = Some(bias.map_or(Ok(causal), |bias| self.apply(&ADD, &[bias, causal]))?);
        }
        let mut sees_some = None;
        if let Some(mut bias) = bias {
            if options.mask.is_some() {
                let peak = self.reduce(&MAX, self.unrepeated(bias), &[-1], true)?;
                let is_open =
                    *sees_some.insert(self.compare_with(peak, Comparison::NotEqual, f32::NEG_INFINITY)?);
                bias = self.or_number(is_open, bias, 0.0)?;
            }
            scores = self.apply(&ADD, &[scores, bias])?;
        }
        let weights = self.push(&SOFTMAX, &[scores], Axis { axis: -1 }.words())?;
        let weights = self.dropout(weights, options.dropout)?;
        let result = self.matmul(weights, value)?;
        sees_some.map_or(Ok(result), |is_open| self.or_number(is_open, result, 0.0))
    }
}
