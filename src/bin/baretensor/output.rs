//! Everything that the tool writes.

use crate::Result;
use crate::text::{about, printable};
use std::fs;
use std::io::{self, Write};
use std::path::Path;

/// A line on standard error.
pub fn tell(level: &str, message: &str) {
    // There is nowhere left to report a failure.
    let _ = writeln!(io::stderr(), "{level}: {}", printable(message));
}

/// Writes to standard output. A reader that leaves early, such as `head`, is no error.
pub fn print(contents: &[u8]) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(contents).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(format!("standard output: {error}")),
        _ => Ok(()),
    }
}

/// Fails if writing `output` would destroy `input`.
pub fn require_distinct(input: &Path, output: &Path) -> Result<()> {
    match (fs::canonicalize(input), fs::canonicalize(output)) {
        (Ok(source), Ok(target)) if source == target => {
            Err(about(output)("the output would replace its own input"))
        }
        _ => Ok(()),
    }
}

/// Fails if `path`, or the file that it links to, has an extension other than these. A name with none,
/// such as `-` or a device's, claims no format.
pub fn require_extension(path: &Path, extensions: &[&str]) -> Result<()> {
    let is_foreign = |name: &Path| {
        name.extension()
            .is_some_and(|own| !extensions.iter().any(|allowed| own.eq_ignore_ascii_case(allowed)))
    };
    let allowed = format!(".{}", extensions.join(", ."));
    let allowed =
        allowed.rsplit_once(", ").map_or(allowed.clone(), |(rest, last)| format!("{rest} or {last}"));
    match fs::canonicalize(path) {
        _ if is_foreign(path) => Err(about(path)(format!("the output's name must end in {allowed}"))),
        Ok(target) if is_foreign(&target) => {
            Err(about(path)(format!("it links to {}, whose name must end in {allowed}", target.display())))
        }
        _ => Ok(()),
    }
}

/// Gives `path` these contents, or leaves it as it was. `-` is standard output.
pub fn save(path: &Path, contents: &[u8]) -> Result<()> {
    if path == Path::new("-") {
        return print(contents);
    }
    replace(path, contents).map_err(|error| {
        // The temporary file's name would only confuse.
        let cause = error.to_string();
        format!("cannot write {}: {}", path.display(), cause.split(" at path ").next().unwrap_or_default())
    })
}

fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        // A pipe or a device is not ours to replace.
        return fs::write(path, contents);
    }
    if existing.as_ref().is_some_and(|existing| existing.permissions().readonly()) {
        return Err(io::Error::other("the file is read-only"));
    }
    // Through a symbolic link, the file that it names is replaced.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let mut builder = tempfile::Builder::new();
    builder.prefix(".baretensor-");
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut draft = builder.tempfile_in(path.parent().unwrap_or(&path))?;
    if let Some(existing) = existing {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    draft.write_all(contents)?;
    draft.as_file().sync_all()?;
    draft.persist(&path)?;
    Ok(())
}
