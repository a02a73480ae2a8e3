//! `baretensor plan`.

use crate::folder::{Folder, figures, text};
use crate::models::{self, AWKWARD_NAMES};
use roxmltree::{Document, Node};

fn group<'a>(svg: &'a Document, id: &str) -> Node<'a, 'a> {
    svg.descendants().find(|node| node.attribute("id") == Some(id)).unwrap()
}

/// The text of each element with this tag, a line each.
fn texts(parent: Node, tag: &str) -> String {
    let tagged = parent.descendants().filter(|node| node.has_tag_name(tag));
    tagged.map(|node| format!("{}\n", node.text().unwrap())).collect()
}

/// The left, top, right and bottom of each box in a group.
fn boxes(group: Node) -> Vec<[f64; 4]> {
    let corners = group.descendants().filter(|node| node.has_tag_name("rect")).map(|rect| {
        let [x, y, width, height] =
            ["x", "y", "width", "height"].map(|name| rect.attribute(name).unwrap().parse::<f64>().unwrap());
        [x, y, x + width, y + height]
    });
    corners.collect()
}

#[test]
fn the_picture_shows_the_reported_arena_with_no_two_values_in_one_place() {
    let folder = Folder::new();
    let arenas = figures(&folder.run("inspect cnn.btm"), "arena");
    for (option, arena, least_boxes) in [("", arenas[0], 4), ("--train", arenas[1], 14)] {
        folder.run(&format!("plan cnn.btm {option} -o plan.svg"));
        let source = text(folder.read("plan.svg"));
        let svg = Document::parse(&source).unwrap();
        assert_eq!(figures(&texts(svg.root(), "text"), "The arena's")[0], arena);
        assert_eq!(source.contains("optimiser state"), !option.is_empty());

        let boxes = boxes(group(&svg, "values"));
        assert!(boxes.len() >= least_boxes, "{source}");
        for (index, a) in boxes.iter().enumerate() {
            assert!(a[0] < a[2] && a[1] < a[3], "{a:?}");
            // Coordinates are rounded.
            let meets =
                |b: &&[f64; 4]| (0..2).all(|axis| a[axis + 2].min(b[axis + 2]) - a[axis].max(b[axis]) > 0.15);
            assert_eq!(boxes[..index].iter().find(meets), None, "{a:?}");
        }
    }
}

#[test]
fn the_bar_divides_the_reported_total() {
    let folder = Folder::new();
    let report = folder.run("inspect cnn.btm");
    for (column, option) in ["", "--train"].into_iter().enumerate() {
        let source = folder.run(&format!("plan cnn.btm {option} -o -"));
        let svg = Document::parse(&source).unwrap();
        let reported = |label| figures(&report, label)[column];
        assert_eq!(figures(&texts(svg.root(), "title"), ""), [reported("total"), 8]);

        // Adam keeps two values for each of the 690 weights.
        let state = column * 2 * 690 * 4;
        let mut sizes = ["tensor_graph_t", "node storage", "weights in RAM"].map(reported).to_vec();
        sizes.extend([state, reported("arena") - state]);
        sizes.retain(|&bytes| bytes != 0);
        let bar = group(&svg, "ram");
        assert_eq!(texts(bar, "title").lines().flat_map(|line| figures(line, "")).collect::<Vec<_>>(), sizes);
        let parts = boxes(bar);
        let scale = (parts[parts.len() - 1][2] - parts[0][0]) / reported("total") as f64;
        for (part, bytes) in parts.iter().zip(sizes) {
            assert!((part[2] - part[0] - bytes as f64 * scale).abs() < 0.1, "{part:?} for {bytes}");
        }
    }
}

#[test]
fn columns_and_boxes_go_by_their_layers() {
    let source = Folder::new().run("plan cnn.btm --train -o -");
    let labels = texts(Document::parse(&source).unwrap().root(), "text");
    for label in ["conv (conv2d)", "conv/relu", "head (gradient)", "conv/relu 8,192", "head.weight 5,120"] {
        assert!(labels.lines().any(|line| line == label), "{label} is not in\n{labels}");
    }
    assert!(labels.contains("Fullest at features (gradient)."), "{labels}");
}

#[test]
fn thousands_of_nodes_make_one_small_picture() {
    // Every op has a value, except the views and the end of the reverse pass.
    let folder = Folder::new();
    for (model, values) in
        [(models::unrolled(1000), 10_006), (models::stack(&models::unrelated_names(1500)), 9_002)]
    {
        folder.write("large.btm", model);
        let source = folder.run("plan large.btm --train -o -");
        let svg = Document::parse(&source).unwrap();
        assert!(svg.root_element().attribute("width").unwrap().parse::<f64>().unwrap() < 1600.0);
        assert!(source.len() < 100_000, "{}", source.len());
        let labels = texts(svg.root(), "text");
        assert!(labels.lines().count() < 120, "{labels}");
        let merged = *figures(&labels, "The arena's").last().unwrap();
        assert_eq!(merged + boxes(group(&svg, "values")).len(), values);
        // Forward values and the optimiser's state are large enough to colour some cells.
        assert!(group(&svg, "merged").children().filter(Node::is_element).count() >= 2, "{source}");
    }
}

#[test]
fn a_graph_with_no_arena_still_has_its_bar() {
    let folder = Folder::new();
    folder.write("needless.btm", models::needless());
    let source = folder.run("plan needless.btm -o -");
    let svg = Document::parse(&source).unwrap();
    assert_eq!(["ram", "values"].map(|id| boxes(group(&svg, id)).len()), [2, 0]);
}

#[test]
fn names_stay_text() {
    let (folder, mut names) = (Folder::new(), AWKWARD_NAMES);
    let mut shown = String::new();
    let small = AWKWARD_NAMES.map(|_| {
        names.rotate_left(1);
        models::cnn_named(names)
    });
    for model in small.into_iter().chain([models::awkward_stack()]) {
        folder.write("a&b.btm", model);
        let source = folder.run("plan a&b.btm --train -o -");
        for node in Document::parse(&source).unwrap().descendants() {
            assert!(
                ["", "svg", "title", "g", "rect", "path", "text"].contains(&node.tag_name().name()),
                "{source}"
            );
            shown.extend(node.text());
        }
    }
    for name in ["a&b.btm", AWKWARD_NAMES[4], AWKWARD_NAMES[5]] {
        assert!(shown.contains(name), "{name}");
    }
}

#[test]
fn a_file_with_no_graph_has_no_plan() {
    Folder::with_fixtures(&["plain.npy"]).refuses("plan plain.npy -o plan.svg", "no graph");
}
