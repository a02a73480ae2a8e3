//! External data comes from within the model's folder, and from nowhere else.

use crate::case::{self, converted, numbers, predict};
use crate::writer::{FLOAT, Message, header, model, node};
use std::fs;
use std::path::PathBuf;

/// Two floats, from byte 4 of a file.
pub fn stored(name: &str, location: &str) -> Message {
    let entry = |key: &str, value: &str| Message::default().bytes(1, key).bytes(2, value);
    header(name, FLOAT, &[2]).each(13, [entry("location", location), entry("offset", "4")]).number(14, 1)
}

/// It holds `outside`, `model/data` and `model/deeper/data`, which are alike.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        fs::create_dir_all(folder.path("model/deeper")).unwrap();
        for name in ["outside", "model/data", "model/deeper/data"] {
            fs::write(folder.path(name), bytemuck::cast_slice(&[9f32, 1.0, 2.0])).unwrap();
        }
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The values that a model gets from this location.
    fn read(&self, location: &str) -> Result<Vec<f64>, String> {
        let file = model("2", &[node("Add x w > y")], &[stored("w", location)]);
        let model = converted(&file, Some(&self.path("model")), 1).map_err(|error| error.to_string())?;
        Ok(numbers(&predict(&model, &[case::floats(&[0.0; 2], &[2])]).unwrap()[0]))
    }

    #[track_caller]
    fn refuses(&self, location: &str, cause: &str) {
        let message = self.read(location).unwrap_err();
        assert!(message.contains(cause), "{location}: {message}");
    }
}

#[test]
fn it_is_read_from_the_folder_and_those_within() {
    let folder = Folder::new();
    for location in ["data", "./data", "deeper/data"] {
        assert_eq!(folder.read(location), Ok(vec![1.0, 2.0]));
    }
}

#[test]
fn a_path_cannot_leave_the_folder() {
    let folder = Folder::new();
    for location in
        ["../outside", "deeper/../../outside", "../absent", folder.path("outside").to_str().unwrap()]
    {
        folder.refuses(location, "is outside the model's folder");
    }
}

#[cfg(unix)]
#[test]
fn a_link_cannot_leave_the_folder_and_a_pipe_is_not_opened() {
    let folder = Folder::new();
    for (link, target) in [("near", "deeper/data"), ("far", "../outside"), ("up", ".."), ("round", "round")] {
        std::os::unix::fs::symlink(target, folder.path("model").join(link)).unwrap();
    }
    assert!(std::process::Command::new("mkfifo").arg(folder.path("model/pipe")).status().unwrap().success());
    assert_eq!(folder.read("near"), Ok(vec![1.0, 2.0]));
    folder.refuses("far", "is outside the model's folder");
    folder.refuses("up/outside", "is outside the model's folder");
    folder.refuses("round", "cannot be read");
    for location in ["pipe", "deeper", ""] {
        folder.refuses(location, "is not a regular file");
    }
}

#[test]
fn missing_cut_and_oversized_data_is_named() {
    let folder = Folder::new();
    let file = model("2", &[node("Sum x a b > y")], &[stored("a", "first.data"), stored("b", "second.data")]);
    let message = converted(&file, Some(&folder.path("model")), 1).unwrap_err().to_string();
    assert!(
        message.ends_with(r#"missing from the model's folder: "first.data", "second.data""#),
        "{message}"
    );
    assert!(converted(&file, None, 1).unwrap_err().to_string().contains("needs the model's folder"));

    let resize = |bytes| {
        fs::File::options().write(true).open(folder.path("model/data")).unwrap().set_len(bytes).unwrap()
    };
    resize(11);
    folder.refuses("data", r#"the external data "data" is cut short"#);
    resize(256 << 20);
    folder.refuses("data", "limit of 256 MiB");
}
