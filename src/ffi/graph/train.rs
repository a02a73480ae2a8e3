//! Gradients and optimisers.

use super::{graph_mut, graph_ref, optional_node, record, record_with, tensor_graph_t, tensor_node_t};
use crate::error::status::tensor_status_t;
use crate::error::{Error, Result, require};
use crate::ffi::args::{self, status};
use crate::ffi::options::{init_options, sized_options};
use crate::{Node, OptimizerOptions};

/// Makes a step all or nothing. No step stores a value that is not finite, but without this, one that stops may
/// have updated some weights. It keeps all gradients in the arena at once.
pub const TENSOR_GUARD_GRADIENTS: u32 = 1;

/// An optimiser's settings, with PyTorch's meanings. Start from `tensor_optimizer_options_init`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct tensor_optimizer_options_t {
    /// The size of this struct; the init call sets it.
    size: usize,
    /// 0.001 by default.
    learning_rate: f32,
    /// SGD only; 0 by default. Any other value costs one f32 of arena for each weight.
    momentum: f32,
    /// Adam's decay of the mean gradient; 0.9 by default.
    beta1: f32,
    /// Adam's decay of the mean square; 0.999 by default.
    beta2: f32,
    /// Adam's guard against dividing by 0; 1e-8 by default.
    epsilon: f32,
    /// 0 by default, for AdamW too.
    weight_decay: f32,
    /// Scales the gradients down to this L2 norm over all of them; 0, the default, turns that off.
    /// Clipping keeps all gradients in the arena at once.
    max_gradient_norm: f32,
    /// Updates once in this many runs, with the mean of their gradients; 1 by default. More costs one
    /// f32 of arena for each weight.
    accumulation_steps: u32,
    /// `TENSOR_GUARD_GRADIENTS`, or 0.
    flags: u32,
    /// Must be 0.
    reserved: u32,
}

/// Sets the defaults. `size` is `sizeof *options`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_optimizer_options_init(
    options: *mut tensor_optimizer_options_t,
    size: usize,
) -> tensor_status_t {
    let OptimizerOptions {
        learning_rate,
        momentum,
        beta1,
        beta2,
        epsilon,
        weight_decay,
        max_gradient_norm,
        accumulation_steps,
        ..
    } = OptimizerOptions::new(0.001);
    let defaults = tensor_optimizer_options_t {
        size,
        learning_rate,
        momentum,
        beta1,
        beta2,
        epsilon,
        weight_decay,
        max_gradient_norm,
        accumulation_steps,
        flags: 0,
        reserved: 0,
    };
    // SAFETY: C passes null, or room for each result.
    unsafe { init_options(options, size, defaults) }
}

pub(crate) unsafe fn read_options(options: *const tensor_optimizer_options_t) -> Result<OptimizerOptions> {
    // SAFETY: C passes null, or options of the size that they state.
    let tensor_optimizer_options_t {
        learning_rate,
        momentum,
        beta1,
        beta2,
        epsilon,
        weight_decay,
        max_gradient_norm,
        accumulation_steps,
        flags,
        reserved,
        ..
    } = *unsafe { sized_options(options) }?;
    require(flags & !TENSOR_GUARD_GRADIENTS == 0 && reserved == 0, Error::Flags)?;
    Ok(OptimizerOptions {
        learning_rate,
        momentum,
        beta1,
        beta2,
        epsilon,
        weight_decay,
        max_gradient_norm,
        accumulation_steps,
        guard_gradients: flags != 0,
    })
}

/// Records stochastic gradient descent on `loss`, and returns the entry that takes one step.
/// A graph has one optimiser.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_sgd(
    graph: *mut tensor_graph_t,
    loss: tensor_node_t,
    options: *const tensor_optimizer_options_t,
) -> tensor_node_t {
    // SAFETY: C passes null, or a graph that one call at a time uses and whole structs.
    unsafe { record_with(graph, read_options(options), |graph, options| graph.sgd(Node(loss), &options)) }
}

/// As `tensor_graph_sgd`, with Adam. It keeps two f32 in the arena for each weight.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_adam(
    graph: *mut tensor_graph_t,
    loss: tensor_node_t,
    options: *const tensor_optimizer_options_t,
) -> tensor_node_t {
    // SAFETY: C passes null, or a graph that one call at a time uses and whole structs.
    unsafe { record_with(graph, read_options(options), |graph, options| graph.adam(Node(loss), &options)) }
}

/// As `tensor_graph_adam`, with the weight decay applied to the weights and not the gradients.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_adamw(
    graph: *mut tensor_graph_t,
    loss: tensor_node_t,
    options: *const tensor_optimizer_options_t,
) -> tensor_node_t {
    // SAFETY: C passes null, or a graph that one call at a time uses and whole structs.
    unsafe { record_with(graph, read_options(options), |graph, options| graph.adamw(Node(loss), &options)) }
}

/// Sets the learning rate of the steps to come.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_set_learning_rate(
    graph: *mut tensor_graph_t,
    learning_rate: f32,
) -> tensor_status_t {
    // SAFETY: C passes null, or a graph that one call at a time uses.
    status(|| unsafe { graph_mut(graph) }?.set_learning_rate(learning_rate))
}

/// Gives the entry that takes one optimiser step, and its loss: for a graph that was loaded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_step_and_loss(
    graph: *const tensor_graph_t,
    step: *mut tensor_node_t,
    loss: *mut tensor_node_t,
) -> tensor_status_t {
    // SAFETY: C passes null, or a graph that one call at a time uses and room for each result; both pointers are
    // checked before either is written.
    status(|| unsafe {
        args::check_pointer(step).and(args::check_pointer(loss))?;
        let nodes = graph_ref(graph)?.step_and_loss()?;
        step.write(nodes.0.0);
        loss.write(nodes.1.0);
        Ok(())
    })
}

/// Records the gradients of `output`, and returns the entry that computes those that
/// `tensor_graph_gradient` then asks for. If `output_gradient` is `TENSOR_NO_NODE`, `output` must hold one
/// element. `training` turns dropout and batch statistics on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_backward(
    graph: *mut tensor_graph_t,
    output: tensor_node_t,
    output_gradient: tensor_node_t,
    training: bool,
) -> tensor_node_t {
    // SAFETY: C passes null, or a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.backward(Node(output), optional_node(output_gradient), training)) }
}

/// The gradient of a parameter or differentiable input in the latest reverse pass or optimiser, as an output.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_gradient(
    graph: *mut tensor_graph_t,
    leaf: tensor_node_t,
) -> tensor_node_t {
    // SAFETY: C passes null, or a graph that one call at a time uses.
    unsafe { record(graph, |graph| graph.gradient(Node(leaf))) }
}
