//! Checkpoints on NOR flash that C callbacks drive.

use crate::error::status::tensor_status_t;
use crate::error::{Error, Result, require};
use crate::ffi::args::{self, output, status};
use crate::ffi::graph::{graph_mut, graph_ref, tensor_graph_t};
use crate::ffi::options::{init_options, sized_options};
use crate::format::checkpoint::flash::{Geometry, Medium};
use crate::format::{Checkpoints, MAX_NAME, Skipped};
use core::ffi::{c_char, c_void};

/// A region of NOR flash that checkpoints go round. Start from `tensor_flash_init`. Each callback
/// finishes its work before it returns, gives false if that failed, and must not use the graph.
#[repr(C)]
pub struct tensor_flash_t {
    /// The size of this struct; the init call sets it.
    size: usize,
    /// Passed to each callback.
    context: *mut c_void,
    /// Reads up to 64 bytes. Where a power cut has left an ECC error, it may fail or give any bytes.
    read: Option<
        unsafe extern "C" fn(context: *mut c_void, offset: u32, data: *mut c_void, bytes: usize) -> bool,
    >,
    /// Programs erased bytes, once each. A call stays within one page of 256 bytes, or of `program_bytes` if
    /// that is more.
    program: Option<
        unsafe extern "C" fn(context: *mut c_void, offset: u32, data: *const c_void, bytes: usize) -> bool,
    >,
    /// Erases one block.
    erase: Option<unsafe extern "C" fn(context: *mut c_void, offset: u32, bytes: usize) -> bool>,
    /// Where the region starts, as the callbacks count: a multiple of `erase_bytes`.
    offset: u32,
    /// The region's size: a multiple of `erase_bytes`.
    bytes: u32,
    /// Reads start and end on multiples of this, a power of two up to 64; 1 by default.
    read_bytes: u32,
    /// Programs start and end on multiples of this, a power of two up to 512; 1 by default.
    program_bytes: u32,
    /// The size of an erase block; 4096 by default.
    erase_bytes: u32,
    /// Must be 0.
    reserved: u32,
}

/// Hears of a tensor that a restore by name left alone: its name, valid during the call, and a
/// `TENSOR_SKIPPED_` number. It must not use the graph.
pub type tensor_skipped_t =
    Option<unsafe extern "C" fn(context: *mut c_void, name: *const c_char, reason: u32)>;

pub(crate) struct Callbacks<'a>(&'a tensor_flash_t);

impl Medium for Callbacks<'_> {
    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> bool {
        // SAFETY: C's callback writes only the bytes that it is given.
        self.0.read.is_some_and(|read| unsafe {
            read(self.0.context, offset, bytes.as_mut_ptr().cast(), bytes.len())
        })
    }

    fn program(&mut self, offset: u32, bytes: &[u8]) -> bool {
        // SAFETY: C's callback reads only the bytes that it is given.
        self.0.program.is_some_and(|program| unsafe {
            program(self.0.context, offset, bytes.as_ptr().cast(), bytes.len())
        })
    }

    fn erase(&mut self, offset: u32, bytes: u32) -> bool {
        // SAFETY: C's callback takes the context that came with it.
        self.0.erase.is_some_and(|erase| unsafe { erase(self.0.context, offset, bytes as usize) })
    }
}

/// Checks the flash's description. A program that only restores needs no more than `read`.
///
/// # Safety
/// `flash` is null or readable during `'a`, and its callbacks may be called with its context.
pub(crate) unsafe fn checked<'a>(
    flash: *const tensor_flash_t,
    writes: bool,
) -> Result<(Callbacks<'a>, Geometry)> {
    // SAFETY: C passes null, or a struct of the size that it states.
    let flash = unsafe { sized_options(flash) }?;
    require(
        flash.read.is_some() && (!writes || (flash.program.is_some() && flash.erase.is_some())),
        Error::NullPointer,
    )?;
    require(flash.reserved == 0, Error::Flags)?;
    let region = flash.offset..flash.offset.checked_add(flash.bytes).ok_or(Error::Overflow)?;
    let [read, program, erase] =
        [flash.read_bytes, flash.program_bytes, flash.erase_bytes].map(|size| size as usize);
    Ok((Callbacks(flash), Geometry::new(region, read, program, erase)?))
}

/// Lends `name` as C spells it.
#[inline(never)]
fn with_nul(name: &str, borrow: &dyn Fn(*const c_char)) {
    let mut terminated = [0; MAX_NAME + 1];
    terminated[..MAX_NAME].iter_mut().zip(name.bytes()).for_each(|(copy, byte)| *copy = byte);
    borrow(terminated.as_ptr().cast());
}

/// C's callback for skipped tensors, as a restore by name takes it.
///
/// # Safety
/// `skipped` may be called with `context` for as long as the result lives.
pub(crate) unsafe fn hear_skipped(
    skipped: tensor_skipped_t,
    context: *mut c_void,
) -> impl FnMut(&str, Skipped) {
    move |name, reason| {
        if let Some(skipped) = skipped {
            // SAFETY: the caller vouches for the context, and the name ends in a NUL and outlives the call.
            with_nul(name, &|name| unsafe { skipped(context, name, reason as u32) });
        }
    }
}

/// The buffer that a restore puts the note in.
///
/// # Safety
/// `note` is null, or valid for writing `bytes` bytes that nothing else uses during `'a`.
pub(crate) unsafe fn note_buffer<'a>(note: *mut c_void, bytes: usize) -> Result<&'a mut [u8]> {
    // SAFETY: the caller vouches for the bytes, and `list` refuses a null pointer to any.
    unsafe {
        Ok(match args::list(note.cast::<u8>(), bytes)?.len() {
            0 => &mut [],
            bytes => core::slice::from_raw_parts_mut(note.cast(), bytes),
        })
    }
}

/// Sets the defaults, with no callbacks and no region. `size` is `sizeof *flash`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_flash_init(flash: *mut tensor_flash_t, size: usize) -> tensor_status_t {
    let defaults = tensor_flash_t {
        size,
        context: core::ptr::null_mut(),
        read: None,
        program: None,
        erase: None,
        offset: 0,
        bytes: 0,
        read_bytes: 1,
        program_bytes: 1,
        erase_bytes: 4096,
        reserved: 0,
    };
    // SAFETY: C passes null, or room for each result.
    unsafe { init_options(flash, size, defaults) }
}

/// The size of every checkpoint of `graph` with a note this long. Half of the region's erase blocks must
/// hold it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_checkpoint_bytes(
    graph: *const tensor_graph_t,
    note_bytes: usize,
    bytes: *mut usize,
) -> tensor_status_t {
    // SAFETY: C passes null, or a graph that one call at a time uses and room for each result.
    unsafe { output(bytes, || Checkpoints::size_for(graph_ref(graph)?, note_bytes)) }
}

/// Saves a planned graph's parameters, states, optimiser state and learning rate, with `note`: the program's
/// own place in its training, which may be NULL and 0. Each parameter and state needs a name of its own.
/// A power cut at any moment leaves the checkpoint before, or the new one.
///
/// `TENSOR_ERR_NOT_FINITE` means that a parameter or the optimiser's state is not finite, or that a state holds
/// NaN. `TENSOR_ERR_IO` means that no place in the region took the checkpoint. Any failure leaves the checkpoint
/// before intact.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_checkpoint_save(
    flash: *const tensor_flash_t,
    graph: *mut tensor_graph_t,
    note: *const c_void,
    note_bytes: usize,
) -> tensor_status_t {
    // SAFETY: C passes null, or working flash callbacks, a graph that one call at a time uses, and buffers of the
    // stated sizes.
    status(|| unsafe {
        let (mut medium, geometry) = checked(flash, true)?;
        Checkpoints::over(&mut medium, geometry)
            .save_from(graph_mut(graph)?, args::list(note.cast(), note_bytes)?)
    })
}

/// Restores the newest checkpoint into a planned graph, so that training goes on bit for bit. Its note goes
/// to `note`, unless `note_bytes` is 0, and the note's size to `saved_note_bytes`, unless that is NULL.
///
/// `TENSOR_ERR_NO_CHECKPOINT` means that there is none, and `TENSOR_ERR_WRONG_MODEL` that it was saved by another
/// graph, with other frozen weights, or after loading a model file with other weights. A failure leaves the
/// graph as it was, unless the flash keeps failing during the copy: then the error sticks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_checkpoint_restore(
    flash: *const tensor_flash_t,
    graph: *mut tensor_graph_t,
    note: *mut c_void,
    note_bytes: usize,
    saved_note_bytes: *mut usize,
) -> tensor_status_t {
    // SAFETY: C passes null, or working flash callbacks, a graph that one call at a time uses, buffers of the stated
    // sizes, and room for each result; the pointers are checked before anything changes.
    status(|| unsafe {
        let (mut medium, geometry) = checked(flash, false)?;
        require(saved_note_bytes.is_aligned(), Error::Misaligned)?;
        let note = note_buffer(note, note_bytes)?;
        args::report(
            saved_note_bytes,
            Checkpoints::over(&mut medium, geometry).restore_into(graph_mut(graph)?, note)?,
        )
    })
}

/// For a field update: restores each parameter and state that the newest checkpoint holds under the same name
/// and shape, whatever model saved it. `restored` gets how many, and `skipped` hears of all the others; either
/// may be NULL. The optimiser's state stays as it is. Failures are as for `tensor_checkpoint_restore`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_checkpoint_restore_by_name(
    flash: *const tensor_flash_t,
    graph: *mut tensor_graph_t,
    skipped: tensor_skipped_t,
    context: *mut c_void,
    restored: *mut usize,
) -> tensor_status_t {
    // SAFETY: C passes null, or working flash callbacks, a graph that one call at a time uses, and room for each
    // result; the pointers are checked before anything changes.
    status(|| unsafe {
        let (mut medium, geometry) = checked(flash, false)?;
        require(restored.is_aligned(), Error::Misaligned)?;
        let mut checkpoints = Checkpoints::over(&mut medium, geometry);
        let count = checkpoints.restore_by_name_into(
            graph_mut(graph)?,
            &mut [],
            &mut hear_skipped(skipped, context),
        )?;
        args::report(restored, count)
    })
}

/// Erases every checkpoint, the newest last, so that a failure never brings an older one back. On flash that can
/// no longer be read, it erases every block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tensor_checkpoint_clear(flash: *const tensor_flash_t) -> tensor_status_t {
    // SAFETY: C passes null, or working flash callbacks.
    status(|| unsafe {
        let (mut medium, geometry) = checked(flash, true)?;
        Checkpoints::over(&mut medium, geometry).clear()
    })
}
