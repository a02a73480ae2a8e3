//! Seeded random numbers.

use crate::Random;
use crate::error::Result;
use crate::error::status::tensor_status_t;
use crate::ffi::args::{self, output, status};
use crate::tensor::RawTensor;

/// A seeded generator that gives the same numbers on every target. It is not for cryptography.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct tensor_random_t {
    /// Private.
    opaque: [u32; 4],
}

/// Runs `draw`, and keeps the generator's new state only if it succeeds.
#[inline(always)]
unsafe fn with_random<T>(
    random: *mut tensor_random_t,
    draw: impl FnOnce(&mut Random) -> Result<T>,
) -> Result<T> {
    // SAFETY: C passes null, or a generator that one call at a time uses.
    unsafe {
        let mut generator = Random { state: args::input(random)?.opaque };
        let drawn = draw(&mut generator)?;
        random.write(tensor_random_t { opaque: generator.state });
        Ok(drawn)
    }
}

/// Starts a generator.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_random_init(random: *mut tensor_random_t, seed: u32) -> tensor_status_t {
    // SAFETY: C passes null, or a struct that one call at a time uses.
    unsafe { output(random, || Ok(tensor_random_t { opaque: Random::new(seed).state })) }
}

/// Draws an integer in `0..bound`, for shuffling. `bound` must not be 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_random_below(
    random: *mut tensor_random_t,
    bound: u32,
    value: *mut u32,
) -> tensor_status_t {
    // SAFETY: C passes null, or a struct that one call at a time uses and room for each result.
    unsafe { output(value, || with_random(random, |generator| generator.below(bound))) }
}

/// Fills an f32 tensor, in row-major order, with values spread evenly from `low` to `high`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_random_uniform(
    random: *mut tensor_random_t,
    low: f32,
    high: f32,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or a struct that one call at a time uses and tensors over live memory.
    status(|| unsafe { with_random(random, |generator| generator.uniform_raw(low, high, args::input(out)?)) })
}

/// Fills an f32 tensor, in row-major order, with normally distributed values.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_random_normal(
    random: *mut tensor_random_t,
    mean: f32,
    deviation: f32,
    out: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or a struct that one call at a time uses and tensors over live memory.
    status(|| unsafe {
        with_random(random, |generator| generator.normal_raw(mean, deviation, args::input(out)?))
    })
}

/// Gives a linear or convolution layer starting values from PyTorch's default distribution: uniform
/// within `1 / sqrt(inputs to each output)` of 0. `bias` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_random_layer(
    random: *mut tensor_random_t,
    weight: *const RawTensor,
    bias: *const RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or a struct that one call at a time uses and tensors over live memory.
    status(|| unsafe {
        with_random(random, |generator| generator.layer_raw(args::input(weight)?, args::optional(bias)?))
    })
}
