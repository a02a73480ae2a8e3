//! A folder in which the tool runs.

use crate::models;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::{Command, Output};

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

pub struct Folder(tempfile::TempDir);

impl Folder {
    /// It holds `cnn.btm`.
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("cnn.btm", models::cnn());
        folder
    }

    /// It also holds these files, which NumPy and PyTorch wrote.
    pub fn with_fixtures(names: &[&str]) -> Self {
        let folder = Self::new();
        for name in names {
            folder.write(name, std::fs::read(format!("{ROOT}/tests/fixtures/exchange/{name}")).unwrap());
        }
        folder
    }

    /// It also holds all the files that scripts/oracle/weight_files.py wrote.
    pub fn with_weights() -> Self {
        let folder = Self::new();
        for entry in std::fs::read_dir(format!("{ROOT}/tests/fixtures/weights")).unwrap().map(Result::unwrap)
        {
            std::fs::copy(entry.path(), folder.0.path().join(entry.file_name())).unwrap();
        }
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// Every entry, with the contents of those that are files.
    pub fn snapshot(&self) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
        let paths = self.0.path().read_dir().unwrap().map(|entry| entry.unwrap().path());
        paths.map(|path| (path.clone(), std::fs::read(path).ok())).collect()
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.0).env("NO_COLOR", "1");
        command
    }

    /// The tool, with arguments that spaces separate.
    pub fn tool(&self, arguments: &str) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_baretensor"));
        command.args(arguments.split_whitespace());
        command
    }

    /// The tool, with this many bytes of address space. A minute of the processor's time is far more than any needs.
    pub fn capped(&self, arguments: &str, bytes: usize) -> Command {
        let script =
            format!("ulimit -c 0 && ulimit -t 60 && ulimit -v {} && exec \"$0\" \"$@\"", bytes >> 10);
        let mut command = self.command("sh");
        command.args(["-c", &script, env!("CARGO_BIN_EXE_baretensor")]).args(arguments.split_whitespace());
        command.env("RUST_BACKTRACE", "0");
        command
    }

    /// The tool must succeed. Returns its standard output.
    #[track_caller]
    pub fn run(&self, arguments: &str) -> String {
        text(succeeded(&mut self.tool(arguments)).stdout)
    }

    /// The tool must fail with one line that gives `cause`, and change nothing.
    #[track_caller]
    pub fn refuses(&self, arguments: &str, cause: &str) {
        self.fails(self.tool(arguments), arguments, cause);
    }

    /// As `refuses`, for a command that has these arguments.
    #[track_caller]
    pub fn fails(&self, mut command: Command, arguments: &str, cause: &str) {
        let before = self.snapshot();
        let output = command.output().unwrap();
        let message = text(output.stderr);
        assert_eq!(output.status.code(), Some(1), "{arguments}: {message}");
        assert!(message.starts_with("error: ") && message.contains(cause), "{arguments}: {message}");
        assert_eq!((message.lines().count(), output.stdout.len()), (1, 0), "{arguments}: {message}");
        assert!(self.snapshot() == before, "{arguments} changed the folder");
    }
}

#[track_caller]
pub fn succeeded(command: &mut Command) -> Output {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    output
}

pub fn text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap()
}

/// The whole numbers on the line of a report that starts with `label`.
#[track_caller]
pub fn figures(report: &str, label: &str) -> Vec<usize> {
    let rest = report.lines().find_map(|line| line.trim_start().strip_prefix(label));
    let rest = rest.unwrap_or_else(|| panic!("no line starts with {label:?} in\n{report}"));
    rest.split_whitespace()
        .filter(|word| !word.ends_with(','))
        .filter_map(|word| word.replace(',', "").parse().ok())
        .collect()
}
