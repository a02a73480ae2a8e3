//! Writing a model file.

use super::model::{opened, tensor_model_t};
use super::room;
use crate::error::status::tensor_status_t;
use crate::error::{Error, Result, require};
use crate::ffi::args::{self, status};
use crate::ffi::graph::{graph_mut, name, tensor_graph_t};
use crate::ffi::options::{init_options, sized_options};
use crate::format::model::writer::{Contents, NamedTensors, Source, prepare_graph};
use crate::tensor::{RawTensor, byte_range};
use core::ffi::{c_char, c_void};
use core::ptr::null;

/// Leaves out the optimiser's moments and counters, but not its settings: for a model to ship.
pub const TENSOR_SAVE_NO_OPTIMIZER_STATE: u32 = 1;

/// A tensor, with any strides, and its name.
#[repr(C)]
pub struct tensor_named_t {
    /// NUL-terminated UTF-8, of 1 to `TENSOR_MODEL_MAX_NAME` bytes.
    name: *const c_char,
    /// The tensor.
    tensor: *const RawTensor,
}

/// What to save besides a graph. Start from `tensor_save_options_init`.
#[repr(C)]
pub struct tensor_save_options_t {
    /// The size of this struct; the init call sets it.
    size: usize,
    /// Tensors to add to the graph's own, or to save alone.
    tensors: *const tensor_named_t,
    /// How many there are.
    tensor_count: usize,
    /// Unless NULL, saves a copy of this model instead of a graph, without its optimiser's state. Each of
    /// `tensors` replaces the one that has its name, dtype and shape.
    model: *const tensor_model_t,
    /// `TENSOR_SAVE_NO_OPTIMIZER_STATE`, or 0.
    flags: u32,
    /// Must be 0.
    reserved: u32,
}

const DEFAULTS: tensor_save_options_t = tensor_save_options_t {
    size: size_of::<tensor_save_options_t>(),
    tensors: null(),
    tensor_count: 0,
    model: null(),
    flags: 0,
    reserved: 0,
};

/// Takes the next `bytes` bytes of a file, or returns false to stop with `TENSOR_ERR_IO`.
pub type tensor_write_t =
    Option<unsafe extern "C" fn(context: *mut c_void, data: *const c_void, bytes: usize) -> bool>;

/// A list whose tensors have been validated.
struct Named<'a>(&'a [tensor_named_t]);

impl NamedTensors for Named<'_> {
    fn at(&self, index: usize) -> Option<(&[u8], &RawTensor)> {
        // SAFETY: C passes terminated names, and the pointer has been checked.
        self.0.get(index).map(|named| unsafe { (name(named.name), &*named.tensor) })
    }
}

/// Checks what is to be saved, and hands it to `save` with the file's size.
unsafe fn with_contents(
    graph: *mut tensor_graph_t,
    options: *const tensor_save_options_t,
    save: &mut dyn FnMut(&Contents, usize) -> Result<()>,
) -> Result<()> {
    // SAFETY: C passes a graph that one call at a time uses, and null or options with lists of the stated lengths.
    unsafe {
        let options = if options.is_null() { &DEFAULTS } else { sized_options(options)? };
        require(options.flags & !TENSOR_SAVE_NO_OPTIMIZER_STATE == 0 && options.reserved == 0, Error::Flags)?;
        let tensors = args::list(options.tensors, options.tensor_count)?;
        tensors.iter().try_for_each(|named| args::tensor(named.tensor).map(drop))?;
        let source = match (graph.is_null(), options.model.is_null()) {
            (true, true) => {
                require(!options.tensors.is_null(), Error::NullPointer).map(|()| Source::Nothing)?
            }
            (true, false) => Source::Model(opened(options.model)?),
            (false, true) => {
                let graph = graph_mut(graph)?;
                prepare_graph(graph)?;
                Source::Graph { graph, with_state: options.flags == 0 }
            }
            (false, false) => return Err(Error::Argument),
        };
        let contents = Contents { source, tensors: &Named(tensors) };
        contents.check()?;
        save(&contents, contents.size()?)
    }
}

/// Sets the defaults: no tensors, and the optimiser's state kept. `size` is `sizeof *options`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_save_options_init(
    options: *mut tensor_save_options_t,
    size: usize,
) -> tensor_status_t {
    // SAFETY: C passes null, or room for each result.
    unsafe { init_options(options, size, DEFAULTS) }
}

/// Writes a model file of `graph`, its tensors and, if it is planned, its optimiser's state. Every leaf needs
/// a name of its own; after a failure, `tensor_graph_error_message` names the node. Either `graph` or
/// `options` may be NULL. The bytes are the same on every target.
///
/// `needed`, unless NULL, gets the file's size. A NULL `buffer` with 0 `bytes` only asks. The buffer cannot
/// be the file that the graph was loaded from.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_model_save(
    graph: *mut tensor_graph_t,
    options: *const tensor_save_options_t,
    buffer: *mut c_void,
    bytes: usize,
    needed: *mut usize,
) -> tensor_status_t {
    // SAFETY: C passes null, or a graph that one call at a time uses, whole structs, buffers of the stated sizes, and
    // room for each result. The buffer has room for the file, and holds nothing that goes into it.
    status(|| unsafe {
        with_contents(graph, options, &mut |contents, size| {
            let Some(buffer) = room(buffer, bytes, needed, size)? else { return Ok(()) };
            require(!contents.reads(&byte_range(buffer, size)), Error::Overlap)?;
            contents.fill(core::slice::from_raw_parts_mut(buffer, size)).map(drop)
        })
    })
}

/// As `tensor_model_save`, but hands the file to `write` in small pieces. `write` must not use the graph.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_model_stream(
    graph: *mut tensor_graph_t,
    options: *const tensor_save_options_t,
    write: tensor_write_t,
    context: *mut c_void,
) -> tensor_status_t {
    // SAFETY: C passes null, or a graph that one call at a time uses and whole structs.
    status(|| unsafe {
        let write = write.ok_or(Error::NullPointer)?;
        with_contents(graph, options, &mut |contents, size| {
            contents.stream(size, &mut |bytes| {
                require(write(context, bytes.as_ptr().cast(), bytes.len()), Error::Io)
            })
        })
    })
}
