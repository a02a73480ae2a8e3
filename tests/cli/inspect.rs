//! `baretensor inspect`, and the help.

use crate::folder::{Folder, figures, text};
use crate::models::{self, AWKWARD_NAMES};

/// For each of 8 images: 4 channels of 8 by 8 with 9 taps, and 10 outputs of 64 features.
const CONVOLUTION: usize = 8 * 4 * 64 * 9;
const HEAD: usize = 8 * 10 * 64;

#[test]
fn a_model_shows_its_tensors_ops_and_work() {
    let report = Folder::new().run("inspect cnn.btm");
    for part in ["f32[4, 1, 3, 3]", "conv2d(images, conv.weight, conv.bias)", "adam, learning rate 0.01"] {
        assert!(report.contains(part), "{part} is not in\n{report}");
    }
    assert_eq!(figures(&report, "head.weight"), [640, 2560]);
    assert_eq!(figures(&report, "4 in all"), [690, 2760]);
    assert_eq!(figures(&report, "Multiply-adds to predict"), [CONVOLUTION + HEAD]);
    // Both weights take a gradient, and so does the head's input. The images take none.
    assert_eq!(figures(&report, "Multiply-adds to train"), [2 * CONVOLUTION + 3 * HEAD]);
}

#[test]
fn the_total_is_the_sum_of_the_buffers() {
    let report = Folder::new().run("inspect cnn.btm");
    let rows =
        ["tensor_graph_t", "node storage", "weights in RAM", "arena"].map(|label| figures(&report, label));
    assert_eq!(
        figures(&report, "total"),
        [0, 1].map(|column| rows.iter().map(|row| row[column]).sum::<usize>())
    );
    // To predict, weights stay in flash. To train, each is copied and padded to 16 bytes.
    assert_eq!(rows[2], [0, 144 + 16 + 2560 + 48]);
}

#[test]
fn the_loaders_options_change_the_figures() {
    let folder = Folder::new();
    let report = folder.run("inspect cnn.btm --batch 2 --only head");
    assert_eq!(figures(&report, "Multiply-adds to train"), [(CONVOLUTION + 2 * HEAD) / 4]);
    assert_eq!(figures(&report, "weights in RAM"), [0, 2560 + 48]);

    let arena =
        |optimizer| figures(&folder.run(&format!("inspect cnn.btm --optimizer {optimizer}")), "arena")[1];
    let [sgd, momentum, adam] = ["sgd", "sgd-momentum", "adam"].map(arena);
    assert!(sgd + 2760 <= momentum && sgd + 2 * 2760 <= adam, "{sgd}, {momentum}, {adam}");
    assert!(folder.run("inspect cnn.btm --optimizer sgd").contains("cross_entropy, sgd\n"));
}

#[test]
fn options_that_cannot_apply_are_refused() {
    let folder = Folder::with_fixtures(&["plain.npy"]);
    folder.write("outer.btm", models::outer_product(3));
    folder.refuses("inspect cnn.btm --batch 9", "largest batch is 8");
    folder.refuses("inspect cnn.btm --only head --only hea", "\"hea\"");
    folder.refuses("inspect outer.btm --optimizer sgd", "no optimiser");
    folder.refuses("inspect plain.npy --batch 1", "no graph");
}

#[test]
fn files_of_other_tools_show_their_tensors() {
    let folder = Folder::with_fixtures(&["state_dict.safetensors", "scalar.npy"]);
    assert_eq!(figures(&folder.run("inspect state_dict.safetensors"), "1.num_batches_tracked"), [1, 8]);
    // The contents tell the format, whatever the name.
    folder.write("renamed.btm", folder.read("scalar.npy"));
    assert!(folder.run("inspect renamed.btm").starts_with("renamed.btm: a .npy file"));
}

#[test]
fn a_vast_graph_is_measured_without_its_memory() {
    let folder = Folder::new();
    folder.write("vast.btm", models::outer_product(20_000));
    let report = folder.run("inspect vast.btm");
    assert_eq!(figures(&report, "arena"), [3 * 4 * 20_000 * 20_000]);
    assert!(report.contains("No 32-bit target has the RAM to predict"), "{report}");
}

#[test]
fn names_cannot_command_the_terminal() {
    let folder = Folder::new();
    folder.write("plain.btm", models::cnn());
    let lines = folder.run("inspect plain.btm").lines().count();
    let mut names = AWKWARD_NAMES;
    for _ in 0..names.len() {
        names.rotate_left(1);
        folder.write("awkward.btm", models::cnn_named(names));
        let report = folder.run("inspect awkward.btm");
        assert_eq!(report.lines().count(), lines, "{report}");
        assert!(report.contains(r"\u{1b}[2J") && report.contains(r"poids\u{202e}é"), "{report}");
        assert!(!report.contains(|letter: char| letter != '\n' && letter.is_control()), "{report:?}");
    }
    folder.refuses("inspect \u{1b}[2J.btm", r"\u{1b}[2J.btm");
}

#[test]
fn every_command_has_help_with_examples() {
    let folder = Folder::new();
    for command in ["inspect", "plan", "convert", "embed"] {
        for arguments in ["--help".into(), format!("{command} --help")] {
            assert!(folder.run(&arguments).contains(&format!("\n  baretensor {command} ")), "{arguments}");
        }
    }
    assert_eq!(folder.run("--version"), format!("baretensor {}\n", env!("CARGO_PKG_VERSION")));
    for misuse in ["", "inspect", "plan cnn.btm", "inspect cnn.btm --batch 0", "embed cnn.btm -o - --name 9"]
    {
        let output = folder.tool(misuse).output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{misuse}");
        assert!(text(output.stderr).contains("--help"), "{misuse}");
    }
}
