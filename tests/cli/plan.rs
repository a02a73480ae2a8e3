//! `baretensor plan`.

use crate::folder::{Folder, figures, text};
use crate::models::{self, AWKWARD_NAMES};
use roxmltree::Document;

/// The left, top, right and bottom of each value's box.
fn boxes(svg: &Document) -> Vec<[f64; 4]> {
    let values = svg.descendants().filter(|node| node.has_tag_name("g"));
    let corners =
        values.flat_map(|value| value.children()).filter(|node| node.has_tag_name("rect")).map(|rect| {
            let [x, y, width, height] = ["x", "y", "width", "height"]
                .map(|name| rect.attribute(name).unwrap().parse::<f64>().unwrap());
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
        let title = svg.root_element().first_element_child().unwrap().text().unwrap();
        assert_eq!(figures(title, "An arena of"), [arena, 8]);
        assert_eq!(source.contains("optimiser state"), !option.is_empty());

        let boxes = boxes(&svg);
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
fn names_stay_text() {
    let (folder, mut names) = (Folder::new(), AWKWARD_NAMES);
    let mut shown = String::new();
    for _ in 0..names.len() {
        names.rotate_left(1);
        folder.write("a&b.btm", models::cnn_named(names));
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
