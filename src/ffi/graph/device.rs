//! The C calls that put a graph on a device.

use super::{graph_mut, graph_ref, name, tensor_graph_t};
use crate::error::status::tensor_status_t;
use crate::ffi::args;
use crate::ffi::args::status;
use core::ffi::c_char;

/// A device's NUL-terminated name; null is the CPU. No device has a name that is not UTF-8.
pub(crate) unsafe fn device_name<'a>(device: *const c_char) -> &'a str {
    // SAFETY: C passes a terminated string.
    if device.is_null() { "cpu" } else { str::from_utf8(unsafe { name(device) }).unwrap_or_default() }
}

/// Moves a planned graph to a device, with its parameters, states and optimiser state. `device` is "cpu"
/// or NULL; "gpu", the best GPU; "best", a hardware GPU or else the CPU; "webgpu" or "cuda"; or a name from
/// `tensor_device_list`, such as "cuda:0". GPUs need the feature `std`. If it fails, the graph stays where
/// it was. Runs on a GPU change only its copy of the tensors, until `tensor_graph_download` or
/// `tensor_graph_deinit`, which also releases the device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_set_device(
    graph: *mut tensor_graph_t,
    device: *const c_char,
) -> tensor_status_t {
    // SAFETY: C passes null, or a graph that one call at a time uses and terminated strings.
    status(|| unsafe { graph_mut(graph)?.set_device_named(device_name(device)) })
}

/// Brings the parameters, states and optimiser state that runs on a GPU have changed back to the caller's
/// memory. On the CPU it does nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_download(graph: *mut tensor_graph_t) -> tensor_status_t {
    // SAFETY: C passes null, or a graph that one call at a time uses.
    status(|| unsafe { graph_ref(graph) }?.download())
}

/// Sends parameters, states, frozen tensors and optimiser state from the caller's memory to the GPU again,
/// in place of what it holds. On the CPU it does nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_graph_upload(graph: *mut tensor_graph_t) -> tensor_status_t {
    // SAFETY: C passes null, or a graph that one call at a time uses.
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
    // SAFETY: C passes null, or a graph that one call at a time uses, buffers of the stated sizes, and room for each
    // result.
    status(|| unsafe {
        let graph = graph_ref(graph)?;
        args::text(buffer, bytes, needed, &|text| text.put(graph.device_name()))
    })
}

/// Writes a line for each device, as NUL-terminated text: its name, a tab, and its description. The CPU
/// comes first, then the GPUs, the best first. `needed`, unless NULL, gets the bytes that it takes. A NULL
/// `buffer` with 0 `bytes` only asks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_device_list(
    buffer: *mut c_char,
    bytes: usize,
    needed: *mut usize,
) -> tensor_status_t {
    #[cfg(feature = "gpu")]
    let lines: &std::string::String = &crate::graph::device::Device::list()
        .iter()
        .map(|info| std::format!("{}\t{}\n", info.name, info.description))
        .collect();
    #[cfg(not(feature = "gpu"))]
    let lines = "cpu\tCPU\n";
    // SAFETY: C passes null, or buffers of the stated sizes and room for each result.
    status(|| unsafe { args::text(buffer, bytes, needed, &|text| text.put(lines)) })
}
