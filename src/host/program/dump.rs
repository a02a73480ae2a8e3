//! Restoring from a copy of a device's checkpoint region, whose erase blocks may have any size.

use crate::Error;
use crate::format::checkpoint::flash::{Geometry, Medium};
use crate::format::{Checkpoints, Skipped};
use crate::host::FileError;
use crate::runtime::persistent::Persistents;
use std::format;
use std::string::String;
use std::vec::Vec;

/// Every erase block is a multiple of this, so each checkpoint starts at one.
const BLOCK: usize = 4;
const LARGEST_DUMP: usize = 1 << 30;

/// Erased flash follows the bytes.
struct Dump<'a>(&'a [u8]);

impl Medium for Dump<'_> {
    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> bool {
        let present = self.0.get(offset as usize..).unwrap_or_default();
        let (copied, erased) = bytes.split_at_mut(present.len().min(bytes.len()));
        copied.copy_from_slice(&present[..copied.len()]);
        erased.fill(0xff);
        true
    }

    fn program(&mut self, _: u32, _: &[u8]) -> bool {
        false
    }

    fn erase(&mut self, _: u32, _: u32) -> bool {
        false
    }
}

/// By name, it restores the tensors that fit, gives the names of the checkpoint's others, and fails if none fits.
pub(super) fn restore(
    tensors: &mut Persistents,
    region: &[u8],
    by_name: bool,
) -> Result<Vec<String>, FileError> {
    if region.len() > LARGEST_DUMP {
        return Err(FileError::new(Error::Overflow, "the dump is over the limit of 1 GiB"));
    }
    // A checkpoint takes at most half of a region, and a dump may stop at the checkpoint's end.
    let size = 2 * region.len().max(1).next_multiple_of(BLOCK);
    let mut dump = Dump(region);
    let mut checkpoints = Checkpoints::over(&mut dump, Geometry::new(0..size as u32, 1, 1, BLOCK)?);
    if !by_name {
        return Ok(checkpoints.restore_into(tensors, &mut []).map(|_| Vec::new())?);
    }
    let (mut scratch, mut strangers) = (std::vec![0; tensors.table().count], Vec::<String>::new());
    let restored = checkpoints.restore_by_name_into(tensors, &mut scratch, &mut |name, why| {
        strangers.extend((why != Skipped::NotInCheckpoint).then(|| name.into()));
    })?;
    match restored {
        0 => Err(FileError::new(
            Error::WrongModel,
            format!("none of the checkpoint's tensors fits: {strangers:?}"),
        )),
        _ => Ok(strangers),
    }
}
