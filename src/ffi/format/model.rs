//! Opening a model file, and reading its tensors in place.

use crate::error::status::tensor_status_t;
use crate::error::{Error, Result, require};
use crate::ffi::args::{self, output, status};
use crate::ffi::graph;
use crate::format::Model;
use crate::tensor::RawTensor;
use core::ffi::{c_char, c_void};

/// An opened model file. It points into the file, can be copied, and needs no closing.
#[repr(C)]
pub struct tensor_model_t {
    /// Private.
    opaque: [usize; 24],
}

/// What a `tensor_model_t` holds.
#[repr(C)]
struct Tagged {
    tag: usize,
    model: Model<'static>,
}

const OPENED: usize = 0x6d6f_646c;
const _: () = assert!(
    size_of::<Tagged>() <= size_of::<tensor_model_t>()
        && align_of::<Tagged>() <= align_of::<tensor_model_t>()
);

pub(super) unsafe fn opened(model: *const tensor_model_t) -> Result<Model<'static>> {
    args::check_pointer(model)?;
    let tagged = model.cast::<Tagged>();
    // SAFETY: valid by the contract, and only `tensor_model_open` writes the tag.
    unsafe { require((*tagged).tag == OPENED, Error::Uninitialized).map(|()| (*tagged).model) }
}

/// The list of a model's tensors.
pub const TENSOR_MODEL_TENSORS: u32 = 1;
/// The list of its graph's inputs.
pub const TENSOR_MODEL_INPUTS: u32 = 2;
/// The list of its graph's named outputs that loading to predict keeps.
pub const TENSOR_MODEL_OUTPUTS: u32 = 3;
/// The list of the ops that loading to predict needs, each as its name after `tensor_op_`.
pub const TENSOR_MODEL_PREDICT_OPS: u32 = 4;
/// The list of the ops that loading to train needs.
pub const TENSOR_MODEL_TRAIN_OPS: u32 = 5;

fn with_names<T>(
    model: &Model<'static>,
    list: u32,
    read: impl FnOnce(&mut dyn Iterator<Item = &'static str>) -> T,
) -> Result<T> {
    Ok(match list {
        TENSOR_MODEL_TENSORS => read(&mut model.tensor_names()),
        TENSOR_MODEL_INPUTS => read(&mut model.inputs().map(|(name, _)| name)),
        TENSOR_MODEL_OUTPUTS => read(&mut model.outputs()),
        TENSOR_MODEL_PREDICT_OPS | TENSOR_MODEL_TRAIN_OPS => {
            read(&mut model.ops(list == TENSOR_MODEL_TRAIN_OPS))
        }
        _ => return Err(Error::Argument),
    })
}

/// Checks the CRC and the structure of the model file at `data`, which must be aligned to
/// `TENSOR_MODEL_ALIGN` and may lie in flash. `bytes` may reach past its end. The file must stay unchanged
/// while the model, its tensors or a graph loaded from it are in use.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_model_open(
    model: *mut tensor_model_t,
    data: *const c_void,
    bytes: usize,
) -> tensor_status_t {
    // SAFETY: C passes null, or room for each result and buffers of the stated sizes; the struct has room for what is
    // written.
    unsafe {
        output(model.cast::<Tagged>(), || {
            Ok(Tagged { tag: OPENED, model: Model::open(args::list(data.cast(), bytes)?)? })
        })
    }
}

/// The size of the file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_model_bytes(
    model: *const tensor_model_t,
    bytes: *mut usize,
) -> tensor_status_t {
    // SAFETY: C passes null, or a model whose file is live and room for each result.
    unsafe { output(bytes, || Ok(opened(model)?.as_bytes().len())) }
}

/// Whether the file holds a graph.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_model_has_graph(
    model: *const tensor_model_t,
    has_graph: *mut bool,
) -> tensor_status_t {
    // SAFETY: C passes null, or a model whose file is live and room for each result.
    unsafe { output(has_graph, || Ok(opened(model)?.has_graph())) }
}

/// The largest batch of the graph as it was saved.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_model_largest_batch(
    model: *const tensor_model_t,
    batch: *mut usize,
) -> tensor_status_t {
    // SAFETY: C passes null, or a model whose file is live and room for each result.
    unsafe { output(batch, || Ok(opened(model)?.largest_batch())) }
}

/// The length of `list`, which is `TENSOR_MODEL_TENSORS` or one of the numbers after it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_model_count(
    model: *const tensor_model_t,
    list: u32,
    count: *mut usize,
) -> tensor_status_t {
    // SAFETY: C passes null, or a model whose file is live and room for each result.
    unsafe { output(count, || with_names(&opened(model)?, list, |names| names.count())) }
}

/// Writes the name at `index` in `list`, NUL-terminated; it is at most `TENSOR_MODEL_MAX_NAME` bytes long.
/// `needed`, unless NULL, gets the bytes that this takes. A NULL `buffer` with 0 `bytes` only asks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_model_name(
    model: *const tensor_model_t,
    list: u32,
    index: usize,
    buffer: *mut c_char,
    bytes: usize,
    needed: *mut usize,
) -> tensor_status_t {
    // SAFETY: C passes null, or a model whose file is live, buffers of the stated sizes, and room for each result.
    status(|| unsafe {
        let name = with_names(&opened(model)?, list, |names| names.nth(index))?.ok_or(Error::Index)?;
        args::text(buffer, bytes, needed, &|text| text.put(name))
    })
}

/// A read-only, dense view of the tensor at `index`, where it lies in the file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_model_tensor(
    model: *const tensor_model_t,
    index: usize,
    view: *mut RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or a model whose file is live and room for each result.
    unsafe { output(view, || Ok(opened(model)?.tensors().nth(index).ok_or(Error::Index)?.1.raw)) }
}

/// A read-only, dense view of the tensor with this name, where it lies in the file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_model_find(
    model: *const tensor_model_t,
    name: *const c_char,
    view: *mut RawTensor,
) -> tensor_status_t {
    // SAFETY: C passes null, or a model whose file is live, terminated strings, and room for each result.
    unsafe {
        output(view, || {
            args::check_pointer(name)?;
            Ok(opened(model)?.find_bytes(graph::name(name))?.raw)
        })
    }
}
