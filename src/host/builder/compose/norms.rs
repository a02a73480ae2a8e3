//! Normalisation. Each `affine` is an optional weight and an optional bias.

use crate::graph::op::{Attributes, Named};
use crate::host::builder::Builder;
use crate::host::error::{Result, malformed};
use crate::ops::attributes::{BatchNorm, LayerNorm, Moments};
use crate::ops::binary::{ADD, DIV, MUL};
use crate::ops::norm::{BATCH_NORM, FROZEN_MOMENTS, LAYER_NORM, MOMENTS};
use crate::ops::reduce::MEAN;
use crate::ops::unary::SQRT;
use std::format;
use std::vec::Vec;

type Affine = [Option<usize>; 2];

impl Builder {
    fn scale_and_shift(&mut self, x: usize, affine: Affine) -> Result<usize> {
        let mut steps = [&MUL, &ADD].into_iter().zip(affine);
        steps.try_fold(x, |x, (op, operand)| operand.map_or(Ok(x), |operand| self.apply(op, &[x, operand])))
    }

    fn scale_and_shift_channels(&mut self, x: usize, mut affine: Affine) -> Result<usize> {
        for vector in affine.iter_mut().flatten() {
            *vector = self.along(*vector, 1, self.rank(x))?;
        }
        self.scale_and_shift(x, affine)
    }

    /// Over the last `axes` axes. The weight and the bias broadcast to `x`.
    pub fn layer_norm(&mut self, x: usize, axes: usize, mut affine: Affine, epsilon: f32) -> Result<usize> {
        let last = &self.shape(x)[self.rank(x).saturating_sub(axes)..];
        let own =
            affine.iter_mut().map_while(|operand| operand.take_if(|&mut node| self.shape(node) == last));
        let operands: Vec<usize> = [x].into_iter().chain(own).collect();
        let normal = self.push(&LAYER_NORM, &operands, LayerNorm { axes, epsilon }.words())?;
        self.scale_and_shift(normal, affine)
    }

    /// Over each group of channels, with a weight and a bias for each channel. An instance norm has a group for each.
    pub fn group_norm(&mut self, x: usize, groups: usize, affine: Affine, epsilon: f32) -> Result<usize> {
        let shape = self.shape(x).to_vec();
        if shape.len() < 2 || !shape[1].is_multiple_of(groups) {
            return Err(malformed(format!("the channels of {shape:?} do not make {groups} groups")));
        }
        let grouped = self.reshape(x, &[shape[0], groups, shape[1..].iter().product::<usize>() / groups])?;
        let normal = self.layer_norm(grouped, 1, [None; 2], epsilon)?;
        let normal = self.reshape(normal, &shape)?;
        self.scale_and_shift_channels(normal, affine)
    }

    /// Over the last `axes` axes.
    pub fn rms_norm(&mut self, x: usize, axes: usize, weight: Option<usize>, epsilon: f32) -> Result<usize> {
        let last: Vec<i32> = (-(axes.clamp(1, crate::MAX_RANK + 1) as i32)..0).collect();
        let squares = self.apply(&MUL, &[x, x])?;
        let mean = self.reduce(&MEAN, squares, &last, true)?;
        let mean = self.with_number(&ADD, mean, epsilon)?;
        let root = self.apply(&SQRT, &[mean])?;
        let normal = self.apply(&DIV, &[x, root])?;
        self.scale_and_shift(normal, [weight, None])
    }

    /// `statistics` are the means and the variances. With a `momentum` they are states, which training moves.
    pub fn batch_norm(
        &mut self,
        x: usize,
        statistics: [usize; 2],
        mut affine: Affine,
        momentum: Option<f32>,
        epsilon: f32,
    ) -> Result<usize> {
        let moments = match momentum {
            Some(momentum) => {
                self.push(&MOMENTS, &[x, statistics[0], statistics[1]], Moments { momentum }.words())
            }
            None => self.push(&FROZEN_MOMENTS, &statistics, Attributes::NONE),
        }?;
        let operands: Vec<usize> =
            [x, moments].into_iter().chain(affine.iter_mut().map_while(Option::take)).collect();
        let normal = self.push(&BATCH_NORM, &operands, BatchNorm { epsilon }.words())?;
        self.scale_and_shift_channels(normal, affine)
    }
}
