//! The calls that generated C makes. They are in no header and outside the ABI lock, and their symbols carry the
//! version of the compiler that they suit.
//!
//! Beyond the contract of every call: `model` is the RAM of the compiled model whose constants are passed.

use super::args::{self, status};
use super::format::checkpoint::{checked, hear_skipped, note_buffer, tensor_flash_t, tensor_skipped_t};
use crate::error::status::tensor_status_t;
use crate::error::{Error, require};
use crate::format::Checkpoints;
use crate::kernel::step::symbol;
use crate::runtime::model::{Initial, Ram, State};
use crate::runtime::persistent::PersistentTable;
use crate::runtime::routine::Routine;
use crate::runtime::self_test::Trial;
use core::ffi::{CStr, c_char, c_void};

type Hook = Option<unsafe extern "C" fn(context: *mut c_void, layer: usize, after: bool)>;

/// Exports calls whose bodies get the model's RAM, and give a `Result`.
macro_rules! calls {
    ($($(#[$doc:meta])* fn $name:ident($ram:ident $(, $argument:ident: $type:ty)*) $body:block)*) => {$(
        $(#[$doc])*
        #[unsafe(export_name = symbol!(stringify!($name)))]
        unsafe extern "C" fn $name(model: *mut u8 $(, $argument: $type)*) -> tensor_status_t {
            // SAFETY: generated code passes its model's own constants, and its caller vouches for the rest.
            status(|| unsafe {
                args::check_pointer(model.cast::<State>())?;
                let $ram = Ram::of(model);
                $body
            })
        }
    )*};
}

calls! {
    fn init(ram, initial: &Initial) {
        ram.init(initial);
        Ok(())
    }

    /// `ports` has the address of each input and then each output.
    fn start(ram, routine: &Routine, samples: usize, ports: *const *mut u8) {
        ram.start(routine, samples, |index, _| *ports.add(index))
    }

    /// `finished` may be null.
    fn advance(ram, steps: usize, finished: *mut bool) {
        let outcome = ram.hook().and_then(|[hook, context]| {
            let hook = core::mem::transmute::<*mut (), Hook>(hook);
            let mut hear = hook.map(|hook| move |layer, after| hook(context.cast(), layer, after));
            ram.advance(steps, hear.as_mut().map(|hear| hear as _))
        });
        if let Some(finished) = finished.as_mut() {
            *finished = outcome != Ok(false);
        }
        outcome.map(drop)
    }

    fn set_hook(ram, hook: Hook, context: *mut c_void) {
        ram.set_hook([core::mem::transmute::<Hook, *mut ()>(hook), context.cast()])
    }

    fn set_learning_rate(ram, learning_rate: f32) {
        ram.set_learning_rate(learning_rate)
    }

    /// `count` may be null.
    fn read(ram, table: &PersistentTable, name: *const c_char, values: *mut *const f32, count: *mut usize) {
        args::check_pointer(values)?;
        require(count.is_aligned(), Error::Misaligned)?;
        let name = optional_name(name).ok_or(Error::NullPointer)?;
        ram.with_persistents(table, |tensors| {
            let found = tensors.find(name)?;
            values.write(found.as_ptr());
            args::report(count, found.len())
        })
    }

    fn reset(ram, table: &PersistentTable, name: *const c_char) {
        ram.with_persistents(table, |tensors| tensors.reset(optional_name(name)))
    }

    fn checkpoint_bytes(ram, table: &PersistentTable, note_bytes: usize, bytes: *mut usize) {
        args::check_pointer(bytes)?;
        args::report(bytes, ram.with_persistents(table, |tensors| Checkpoints::size_for(tensors, note_bytes))?)
    }

    fn save(ram, table: &PersistentTable, flash: *const tensor_flash_t, note: *const u8, note_bytes: usize) {
        let ((mut medium, geometry), note) = (checked(flash, true)?, args::list(note, note_bytes)?);
        ram.with_persistents(table, |tensors| Checkpoints::over(&mut medium, geometry).save_from(tensors, note))
    }

    fn restore(
        ram, table: &PersistentTable, flash: *const tensor_flash_t, note: *mut c_void, note_bytes: usize,
        saved_note_bytes: *mut usize
    ) {
        let ((mut medium, geometry), note) = (checked(flash, false)?, note_buffer(note, note_bytes)?);
        require(saved_note_bytes.is_aligned(), Error::Misaligned)?;
        let mut checkpoints = Checkpoints::over(&mut medium, geometry);
        args::report(saved_note_bytes, ram.with_persistents(table, |tensors| checkpoints.restore_into(tensors, note))?)
    }

    fn restore_by_name(
        ram, table: &PersistentTable, initial: &Initial, flash: *const tensor_flash_t, skipped: tensor_skipped_t,
        context: *mut c_void, restored: *mut usize
    ) {
        let (mut medium, geometry) = checked(flash, false)?;
        require(restored.is_aligned(), Error::Misaligned)?;
        let mut checkpoints = Checkpoints::over(&mut medium, geometry);
        let scratch = core::slice::from_raw_parts_mut(ram.scratch(initial), table.count);
        let count = ram.with_persistents(table, |tensors| {
            checkpoints.restore_by_name_into(tensors, scratch, &mut hear_skipped(skipped, context))
        })?;
        args::report(restored, count)
    }

    fn self_test(ram, initial: &Initial, trials: *const Trial, count: usize) {
        ram.self_test(initial, args::list(trials, count)?)
    }
}

unsafe fn optional_name<'a>(name: *const c_char) -> Option<&'a [u8]> {
    // SAFETY: a name that is not null ends in a NUL.
    (!name.is_null()).then(|| unsafe { CStr::from_ptr(name) }.to_bytes())
}
