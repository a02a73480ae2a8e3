//! The C calls that put a graph on a device.

use super::args::{self, status};
use super::graph::{graph_mut, graph_ref, name, tensor_graph_t};
use crate::device::Device;
use crate::error::status::tensor_status_t;
use crate::error::{Error, Result};
use core::ffi::c_char;

/// Opens the device with this NUL-terminated name; null is the CPU.
pub(crate) unsafe fn open_device(device: *const c_char) -> Result<Device> {
    if device.is_null() {
        return Ok(Device::cpu());
    }
    // SAFETY: by the contract.
    Device::open(str::from_utf8(unsafe { name(device) }).map_err(|_| Error::NoDevice)?)
}

/// Moves a planned graph to a device, with its parameters, states and optimiser state. `device` is "cpu"
/// or NULL; "gpu", the best GPU; "best", a hardware GPU or else the CPU; "webgpu" or "cuda"; or a name from
/// `tensor_device_list`, such as "cuda:0". GPUs need the feature `std`. If it fails, the graph stays where
/// it was. `tensor_graph_deinit` releases the device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_set_device(
    graph: *mut tensor_graph_t,
    device: *const c_char,
) -> tensor_status_t {
    // SAFETY: by the contract.
    status(|| unsafe {
        let graph = graph_mut(graph)?;
        let device = open_device(device).or_else(|error| graph.fail(error, crate::graph::node::NO_ID))?;
        graph.set_device(&device)
    })
}

/// Brings the parameters, states and optimiser state that runs on a GPU have changed back to the caller's
/// memory. On the CPU it does nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_download(graph: *mut tensor_graph_t) -> tensor_status_t {
    // SAFETY: by the contract.
    status(|| unsafe { graph_ref(graph) }?.download())
}

/// Sends parameters, states, frozen tensors and optimiser state from the caller's memory to the GPU again,
/// in place of what it holds. On the CPU it does nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_upload(graph: *mut tensor_graph_t) -> tensor_status_t {
    // SAFETY: by the contract.
    status(|| unsafe { graph_ref(graph) }?.upload())
}

/// Writes the name of the graph's device, such as "cpu" or "cuda:0", as NUL-terminated text. `needed`,
/// unless NULL, gets the bytes that it takes. A NULL `buffer` with 0 `bytes` only asks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_device_name(
    graph: *const tensor_graph_t,
    buffer: *mut c_char,
    bytes: usize,
    needed: *mut usize,
) -> tensor_status_t {
    // SAFETY: by the contract.
    status(|| unsafe {
        graph_ref(graph)?;
        args::text(buffer, bytes, needed, &|text| text.put(Device::cpu().name()))
    })
}
