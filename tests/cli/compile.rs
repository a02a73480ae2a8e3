//! `baretensor compile`. `make check-generated-c` and its neighbours build and run what it writes.

use crate::folder::{Folder, figures, text};
use crate::{forge, models};

const NET: &str = "--name net --board m4 -o out/deeper";

#[track_caller]
fn refuses(folder: &Folder, arguments: &str, cause: &str) {
    folder.refuses(&format!("compile {arguments} {NET}"), cause);
}

/// The arguments themselves must be refused, with nothing written.
#[track_caller]
fn is_misused(folder: &Folder, arguments: &[&str], causes: &[&str]) {
    let before = folder.snapshot();
    let output = folder.tool("compile cnn.btm -o out").args(arguments).output().unwrap();
    let message = text(output.stderr);
    assert_eq!(output.status.code(), Some(2), "{arguments:?}: {message}");
    assert!(causes.iter().all(|cause| message.contains(cause)), "{arguments:?}: {message}");
    assert!(folder.snapshot() == before, "{arguments:?} changed the folder");
}

#[test]
fn it_makes_the_folder_and_reports_the_sizes() {
    let folder = Folder::new();
    let report = folder.run(&format!("compile cnn.btm {NET}"));
    assert!(report.starts_with("Wrote out/deeper/net.h and out/deeper/net.c, for the m4."), "{report}");
    let header = text(folder.read("out/deeper/net.h"));
    assert!(
        header.contains(&format!("bytes[{}]", figures(&report, "RAM")[0])) && !header.contains("net_train")
    );
    assert_eq!(figures(&report, "flash: weights"), [4 * (36 + 4 + 640 + 10)]);

    let source = folder.read("out/deeper/net.c");
    folder.run(&format!("compile cnn.btm {NET} --rust"));
    folder.run(&format!("compile cnn.btm {NET}"));
    assert!(folder.read("out/deeper/net.c") == source, "a second run wrote other text");
    assert_eq!(folder.path("out/deeper").read_dir().unwrap().count(), 3);
}

#[test]
fn each_training_option_adds_a_training_step() {
    let folder = Folder::new();
    folder.write("two.btm", models::two_by_two());
    for (arguments, batch) in [
        ("cnn.btm --train", 8),
        ("cnn.btm --only head --batch 3", 3),
        ("cnn.btm --optimizer sgd", 8),
        ("cnn.btm --learning-rate 0.5", 8),
        ("two.btm --loss cross-entropy --loss-on sum", 4),
    ] {
        folder.run(&format!("compile {arguments} {NET}"));
        let header = text(folder.read("out/deeper/net.h"));
        assert!(header.contains(&format!("#define NET_BATCH {batch}\n")), "{arguments}");
    }
}

#[test]
fn an_unknown_board_is_named_with_the_known_ones() {
    is_misused(&Folder::new(), &["--name", "net", "--board", "m99"], &["'m99'", "m0, m3, m4, m4-softfp"]);
}

#[test]
fn an_install_with_no_archives_says_how_to_get_one() {
    let folder = Folder::new();
    refuses(&folder, "cnn.btm --with-library", "Install the wheel that `make dist` writes");
    refuses(&folder, "cnn.btm --with-library", "`make lib BOARD=m4`");
}

#[test]
fn a_name_must_be_an_identifier_that_is_free() {
    let folder = Folder::new();
    for (names, cause) in [
        (&["", "2nd", "my-net", "my net", "../net", "_net", "réseau"][..], "starts with a letter"),
        (&["tensor", "TENSOR_x", "baretensor"], "the library's"),
        (&["uint8", "size", "pid", "stdint", "features", "Signal", "self"], "already has"),
    ] {
        for name in names {
            is_misused(&folder, &["--board", "m4", "--name", name], &[&format!("'{name}'"), cause]);
        }
    }
}

#[test]
fn a_file_with_no_graph_is_refused() {
    let folder = Folder::with_fixtures(&["state_dict.safetensors", "plain.npy"]);
    folder.run("convert state_dict.safetensors -o weights.btm");
    for name in ["weights.btm", "state_dict.safetensors", "plain.npy"] {
        for command in [format!("compile {name} {NET}"), format!("run {name} plain.npy -o out.npy")] {
            folder.refuses(&command, &format!("{name}: "));
            folder.refuses(&command, "no graph");
        }
    }
}

#[test]
fn an_op_that_cannot_be_compiled_is_named() {
    let folder = Folder::with_fixtures(&["plain.npy"]);
    let unknown = forge::node(900, &[0], &[], &[forge::text(4, "y")]);
    folder.write("newer.btm", forge::Forge::graph(&[forge::input("x", &[1, 2]), unknown]).file());
    refuses(&folder, "newer.btm", "newer.btm: node 1 has the unknown op 900");
    folder.refuses("run newer.btm plain.npy -o out.npy", "newer.btm: node 1 has the unknown op 900");
}

#[test]
fn options_that_do_not_suit_the_model_are_refused() {
    let folder = Folder::new();
    folder.write("two.btm", models::two_by_two());
    folder.write("group.btm", models::needless());
    for (arguments, cause) in [
        ("group.btm", "only named outputs are groups"),
        ("cnn.btm --train --batch 9", "the batch is 9, and the model's largest batch is 8"),
        ("cnn.btm --only tail", "\"tail\" names no parameter"),
        ("cnn.btm --loss mse", "a loss of its own"),
        ("cnn.btm --learning-rate -1", "the learning rate must be"),
        ("cnn.btm --learning-rate nan", "the learning rate must be"),
        ("two.btm --train", "add one with --loss"),
        ("two.btm --loss mse", "--loss-on must say which output"),
        ("two.btm --loss mse --loss-on z", "there is no output \"z\""),
    ] {
        refuses(&folder, arguments, cause);
    }
}

#[test]
fn a_folder_that_cannot_be_written_is_named_and_nothing_is_left() {
    let folder = Folder::new();
    let compile = |name: &str, output: &str| format!("compile cnn.btm --board m4 --name {name} -o {output}");
    folder.refuses(&compile("net", "cnn.btm"), "cannot make the folder cnn.btm");
    folder.refuses(&compile("net", "cnn.btm/out"), "cannot make the folder cnn.btm/out");
    // No file system takes these names, which shows only once some folders have been made.
    let long = "n".repeat(300);
    folder.refuses(&compile("net", &format!("out/{long}")), "cannot make the folder out/nnn");
    folder.refuses(&compile(&long, "out/deeper"), "cannot write out/deeper/nnn");

    // The header is not written without its source.
    std::fs::create_dir(folder.path("net.c")).unwrap();
    folder.refuses(&compile("net", "."), "cannot write ./net.c");
}

#[test]
fn a_file_that_someone_wrote_is_kept() {
    let folder = Folder::new();
    folder.write("main.c", "int main(void) {}");
    folder.refuses("compile cnn.btm --board m4 --name main -o .", "main.c: this file was not written by");
}
