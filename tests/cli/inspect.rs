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

/// The words of each row under the heading that starts with `title`, less the columns' names.
fn rows<'a>(report: &'a str, title: &str) -> Vec<Vec<&'a str>> {
    let section = report.split("\n\n").find(|section| section.starts_with(title));
    let section = section.unwrap_or_else(|| panic!("{title} is not in\n{report}"));
    section.lines().skip(2).map(|line| line.split_whitespace().collect()).collect()
}

/// The sum of the numbers that end those rows.
fn last_column(report: &str, title: &str) -> usize {
    let number = |row: &Vec<&str>| row.last()?.replace(',', "").parse::<usize>().ok();
    rows(report, title).iter().filter_map(number).sum()
}

#[test]
fn rows_and_operands_go_by_their_layers() {
    let folder = Folder::new();
    let report = folder.run("inspect cnn.btm");
    let ops = rows(&report, "Ops");
    assert_eq!(ops[1][..2], ["conv/relu", "relu(conv)"]);
    assert_eq!(
        ops[4][..6],
        ["head", "linear(features/reshape,", "head.weight,", "head.bias)", "->", "logits"]
    );
    assert_eq!(figures(&report, "The reverse pass adds"), [15]);

    let report = folder.run("inspect cnn.btm --all");
    let reverse = rows(&report, "Reverse pass");
    assert_eq!(reverse.len(), 15);
    assert_eq!(reverse[11][..2], ["conv", "channel_sum(conv/relu:relu_gradient)"]);
}

#[test]
fn an_unrolled_cell_is_shown_once_with_its_count() {
    let folder = Folder::new();
    folder.write("rnn.btm", models::unrolled(1000));
    let report = folder.run("inspect rnn.btm");
    assert_eq!(figures(&report, "tanh"), [1000]);
    let layers = rows(&report, "Layers");
    assert_eq!(layers[2], ["cell.hidden", "linear", "f32[2,", "16]", "1,000", "512,000"]);
    assert_eq!(layers[4], ["cell.hidden/tanh", "tanh", "f32[2,", "16]", "1,000"]);
    // The first step's state takes no gradient.
    assert_eq!(rows(&report, "Costliest")[0][..3], ["cell.hidden", "512,000", "1,023,488"]);
    assert_eq!(rows(&report, "The arena's peak to train")[0][..3], ["cell.hidden/tanh", "forward", "values"]);

    let listing = folder.run("inspect rnn.btm --all");
    assert_eq!(rows(&listing, "Ops")[4999][..2], ["cell.hidden/tanh#1000", "tanh(cell.hidden/add#1000)"]);
    assert_eq!(
        rows(&listing, "Ops").len() + rows(&listing, "Reverse pass").len(),
        figures(&report, "in all")[0]
    );
}

#[test]
fn a_summary_is_short_and_accounts_for_everything() {
    let folder = Folder::new();
    let numbered = (0..1500).map(|block| format!("blocks.{block}.fc1")).collect();
    for (layers, first) in [(numbered, "blocks.*.fc1"), (models::unrelated_names(1500), "a")] {
        folder.write("deep.btm", models::stack(&layers));
        let [report, listing] = ["", "--all"].map(|option| folder.run(&format!("inspect deep.btm {option}")));
        assert!(report.lines().count() <= 100 && report.len() < 6000, "{report}");
        assert_eq!(rows(&report, "Layers")[0][0], first);
        assert!(report.contains("and 1,492 more") && listing.contains(&format!(", {}.out\n", layers[1499])));
        assert_eq!(figures(&report, "linear"), [1500, 1500 * 2 * 16]);
        let layers_shown = rows(&report, "Layers");
        let counts = layers_shown.iter().map(|row| match row[..] {
            [count, "more", ..] => count,
            _ => row[row.iter().position(|word| word.ends_with(']')).unwrap() + 1],
        });
        assert_eq!(counts.map(|count| figures(count, "")[0]).sum::<usize>(), 2 * 1500 + 1);
        assert_eq!(rows(&listing, "Tensors").len(), 1500 + 1);
        for text in [&report, &listing] {
            // The rows, and then their sum.
            assert_eq!(last_column(text, "Tensors"), 2 * 1500 * 64);
            let peaks =
                ["predict", "train"].map(|verb| last_column(text, &format!("The arena's peak to {verb}")));
            assert_eq!(figures(text, "arena"), peaks);
            assert_eq!(text.lines().filter(|line| line.trim_start().starts_with("total")).count(), 1);
        }
    }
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
    folder.write("deep.btm", models::awkward_stack());
    for option in ["", "--all"] {
        let report = folder.run(&format!("inspect deep.btm {option}"));
        assert!(report.contains(r"\u{1b}[2J") && !report.contains("\n#error"), "{report}");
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
