//! What `compile --with-library` adds to a folder: the header, and a board's prebuilt archive.

use super::text::about;
use super::{Result, output};
use crate::format::wire::crc::Crc;
use std::format;
use std::fs;
use std::path::{Path, PathBuf};
use std::string::String;
use std::vec::Vec;

const HEADER: &str = "baretensor.h";
const ARCHIVE: &str = "libbaretensor.a";

/// An archive has no room for `compile`'s mark, so the header beside it starts with this line, which identifies both.
fn stamp(archive: &[u8]) -> String {
    let crc = Crc::of(archive);
    format!("/* {}, with the {ARCHIVE} whose CRC-32 is {crc:08x}. */\n", output::GENERATED_MARK)
}

/// The paths in `folder`, with their contents. `prebuilt` holds the header, and a folder for each board's archive.
pub fn files(prebuilt: Option<&Path>, board: &str, folder: &Path) -> Result<[(PathBuf, Vec<u8>); 2]> {
    let prebuilt = prebuilt.filter(|prebuilt| prebuilt.join(board).is_dir()).ok_or_else(|| {
        format!(
            "this install of baretensor has no prebuilt archive for the {board}. Install the wheel that `make dist` \
             writes in build/dist, which holds them. Or leave --with-library out, and take include/{HEADER} and the \
             archive from `make lib BOARD={board}`"
        )
    })?;
    let read = |path: PathBuf| fs::read(&path).map_err(about(&path));
    let archive = read(prebuilt.join(board).join(ARCHIVE))?;
    let header = [stamp(&archive).into_bytes(), read(prebuilt.join(HEADER))?].concat();

    let (header_path, archive_path) = (folder.join(HEADER), folder.join(ARCHIVE));
    output::require_generated(&header_path)?;
    if archive_path.is_file() {
        let existing = read(archive_path.clone())?;
        let is_stamped = |header: Vec<u8>| header.starts_with(stamp(&existing).trim_end().as_bytes());
        if existing != archive && !fs::read(&header_path).is_ok_and(is_stamped) {
            return Err(output::not_generated(&archive_path));
        }
    }
    Ok([(header_path, header), (archive_path, archive)])
}
