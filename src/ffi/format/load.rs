//! Loading a model's graph.

use super::model::{opened, tensor_model_t};
use super::ops::{resolve, tensor_op_t};
use crate::Node;
use crate::error::status::tensor_status_t;
use crate::error::{Error, Result, require};
use crate::ffi::args::{self, output, status};
use crate::ffi::graph::train::{read_options, tensor_optimizer_options_t};
use crate::ffi::graph::{graph_mut, graph_ref, name, tensor_graph_t, tensor_node_t};
use crate::ffi::options::{init_options, sized_options};
use crate::format::Op;
use crate::format::model::load::{Buffer, require_empty};
use crate::format::model::load_options::{Choices, Settings};
use crate::format::model::persistent::abandon;
use crate::graph::RawGraph;
use crate::graph::device::Device;
use crate::tensor::RawTensor;
use core::ffi::{c_char, c_void};
use core::ptr::null;

/// Loads the whole graph, and copies the parameters so that training can go on where it stopped. Without it,
/// only the named outputs and what they need are loaded, and the weights stay in the file.
pub const TENSOR_LOAD_TRAIN: u32 = 1;

/// How to load a model's graph. Start from `tensor_load_options_init`.
#[repr(C)]
pub struct tensor_load_options_t {
    /// The size of this struct; the init call sets it.
    size: usize,
    /// The ops that the loader may use, such as `{tensor_op_linear, tensor_op_relu}` or `{tensor_op_all}`.
    ops: *const tensor_op_t,
    /// How many there are.
    op_count: usize,
    /// `TENSOR_LOAD_TRAIN`, or 0.
    flags: u32,
    /// Must be 0.
    reserved: u32,
    /// Lowers the largest batch, and with it the arena's size. 0 keeps the file's.
    batch: usize,
    /// Unless NULL, trains only these parameters; the rest stay frozen in the file. "head" also stands for
    /// "head.weight" and any other name that goes on after a dot. A batch norm learns only if its weights or
    /// statistics are named.
    only: *const *const c_char,
    /// How many there are.
    only_count: usize,
    /// Unless NULL, replaces the file's optimiser with a fresh `tensor_op_sgd`, `tensor_op_adam` or
    /// `tensor_op_adamw`, which need not be in `ops`.
    optimizer: tensor_op_t,
    /// Its settings: NULL if and only if `optimizer` is.
    optimizer_options: *const tensor_optimizer_options_t,
    /// Where `tensor_model_load` puts the graph, as for `tensor_graph_set_device`. NULL is the CPU.
    device: *const c_char,
}

struct Chosen<'o> {
    ops: &'o [tensor_op_t],
    only: Option<&'o [*const c_char]>,
    settings: Settings,
    device: Option<&'o str>,
}

impl Choices for Chosen<'_> {
    fn settings(&self) -> &Settings {
        &self.settings
    }

    fn op(&self, index: usize) -> Option<Op> {
        // SAFETY: C's list of ops has the stated length, and holds the library's functions.
        unsafe { resolve(*self.ops.get(index)?) }
    }

    fn is_selective(&self) -> bool {
        self.only.is_some()
    }

    fn trained(&self, index: usize) -> Option<&[u8]> {
        // SAFETY: C's list has the stated length, and holds terminated strings.
        Some(unsafe { name(*self.only?.get(index)?) })
    }
}

#[inline(never)]
unsafe fn choose<'o>(options: *const tensor_load_options_t) -> Result<Chosen<'o>> {
    // SAFETY: C passes null, or options of the size that they state, with lists of the stated lengths.
    unsafe {
        let options = sized_options(options)?;
        require(options.flags & !TENSOR_LOAD_TRAIN == 0 && options.reserved == 0, Error::Flags)?;
        let (ops, only) =
            (args::list(options.ops, options.op_count)?, args::list(options.only, options.only_count)?);
        require(
            ops.iter().all(Option::is_some) && only.iter().all(|name| !name.is_null()),
            Error::NullPointer,
        )?;
        let optimizer = match resolve(options.optimizer) {
            Some(optimizer) => Some((optimizer, read_options(options.optimizer_options)?)),
            None => require(options.optimizer_options.is_null(), Error::NullPointer).map(|()| None)?,
        };
        let batch = (options.batch != 0).then_some(options.batch);
        let settings = Settings { training: options.flags != 0, batch, optimizer };
        let device =
            (!options.device.is_null()).then(|| str::from_utf8(name(options.device)).unwrap_or_default());
        Ok(Chosen { ops, only: (!options.only.is_null()).then_some(only), settings, device })
    }
}

/// Builds the graph where its caller keeps it, and not in a copy beside that.
#[inline(never)]
unsafe fn trial_graph<'a>(scratch: *mut c_void, bytes: usize) -> Result<RawGraph<'a>> {
    // SAFETY: C's scratch is null or has `bytes` bytes, which nothing else uses.
    unsafe { RawGraph::from_raw(scratch.cast(), bytes) }
}

/// Sets the defaults: to predict on the CPU, with no ops. `size` is `sizeof *options`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_load_options_init(
    options: *mut tensor_load_options_t,
    size: usize,
) -> tensor_status_t {
    let defaults = tensor_load_options_t {
        size,
        ops: null(),
        op_count: 0,
        flags: 0,
        reserved: 0,
        batch: 0,
        only: null(),
        only_count: 0,
        optimizer: None,
        optimizer_options: null(),
        device: null(),
    };
    // SAFETY: C passes null, or room for each result.
    unsafe { init_options(options, size, defaults) }
}

/// The sizes of the node storage, the weights and the arena that `tensor_model_load` needs; each pointer may
/// be NULL. The arena's size takes a trial recording in `scratch`, which must then be as large and as aligned
/// as the node storage. For the other two, `scratch` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_model_sizes(
    model: *const tensor_model_t,
    options: *const tensor_load_options_t,
    scratch: *mut c_void,
    scratch_bytes: usize,
    storage_bytes: *mut usize,
    weight_bytes: *mut usize,
    arena_bytes: *mut usize,
) -> tensor_status_t {
    // SAFETY: C passes null, or a model whose file is live, whole structs, buffers of the stated sizes, and room for
    // each result; all three pointers are checked before any is written.
    status(|| unsafe {
        require(
            [storage_bytes, weight_bytes, arena_bytes].iter().all(|size| size.is_aligned()),
            Error::Misaligned,
        )?;
        // Borrowing each where it was returned spares the stack a second copy.
        let model = opened(model);
        let mut graph = trial_graph(scratch, scratch_bytes);
        let chosen = choose(options);
        let sizes = model
            .as_ref()
            .map_err(|&error| error)?
            .measure(graph.as_mut().map_err(|error| *error)?, chosen.as_ref().map_err(|&error| error)?)?;
        require(arena_bytes.is_null() || sizes.arena_bytes.is_some(), Error::GraphFull)?;
        args::report(storage_bytes, sizes.storage_bytes)?;
        args::report(weight_bytes, sizes.weight_bytes)?;
        args::report(arena_bytes, sizes.arena_bytes.unwrap_or(0))
    })
}

#[inline(always)]
unsafe fn load(
    model: *const tensor_model_t,
    options: *const tensor_load_options_t,
    graph: *mut tensor_graph_t,
    weights: Buffer,
    arena: Option<Buffer>,
) -> Result<()> {
    // SAFETY: C passes an open model, a graph that one call at a time uses, and buffers that outlive it.
    unsafe {
        let graph = graph_mut(graph)?;
        require_empty(graph)?;
        let model = opened(model);
        let chosen = choose(options);
        let model = model.as_ref().map_err(|&error| abandon(graph, error, "the model", 0))?;
        let chosen = chosen.as_ref().map_err(|&error| abandon(graph, error, "the options", 0))?;
        let device = chosen.device.map(Device::open).transpose();
        let device = device.map_err(|error| abandon(graph, error, "the device", 0))?;
        model.load_raw(graph, chosen, weights, arena, device.as_ref())
    }
}

/// Records the model's graph in `graph`, which is fresh from `tensor_graph_init`, copies what runs will
/// change into `weights`, plans in `arena`, and gives the optimiser its saved state. Both buffers must be
/// aligned to `TENSOR_MODEL_ALIGN` and outlive the graph; one that needs 0 bytes may be NULL.
///
/// A failure sticks in the graph, whose `tensor_graph_error_message` names the node, the missing op or the
/// size needed. Unless it is the device that fails, it leaves both buffers alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_model_load(
    model: *const tensor_model_t,
    options: *const tensor_load_options_t,
    graph: *mut tensor_graph_t,
    weights: *mut c_void,
    weight_bytes: usize,
    arena: *mut c_void,
    arena_bytes: usize,
) -> tensor_status_t {
    // SAFETY: C passes null, or a model whose file is live, whole structs, a graph that one call at a time uses, and
    // buffers of the stated sizes.
    status(|| unsafe {
        load(model, options, graph, (weights.cast(), weight_bytes), Some((arena.cast(), arena_bytes)))
    })
}

/// As `tensor_model_load`, but stops before planning, so that more nodes can be recorded. An optimiser then
/// starts afresh, and the options cannot name a device. Without `TENSOR_LOAD_TRAIN`, batch norms are frozen as the
/// weights are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_model_record(
    model: *const tensor_model_t,
    options: *const tensor_load_options_t,
    graph: *mut tensor_graph_t,
    weights: *mut c_void,
    weight_bytes: usize,
) -> tensor_status_t {
    // SAFETY: C passes null, or a model whose file is live, whole structs, a graph that one call at a time uses, and
    // buffers of the stated sizes.
    status(|| unsafe { load(model, options, graph, (weights.cast(), weight_bytes), None) })
}

/// The tensor of a parameter or a state, such as one that loading made: to read it, or to share it with
/// another graph. After runs on a GPU, call `tensor_graph_download` before reading it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_shared(
    graph: *const tensor_graph_t,
    node: tensor_node_t,
    view: *mut RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or a graph that one call at a time uses and room for each result.
    unsafe { output(view, || graph_ref(graph)?.written_tensor(Node(node))) }
}
