//! Files that must be refused, with a reason and without a panic.

use crate::case::{FIXTURES, cases, converted};
use crate::writer::{FLOAT, INT64, file_of, floats, graph, header, model, node, port};
use baretensor::Error;
use baretensor::format::Model;
use std::path::Path;

fn refusal(file: &[u8]) -> (Error, String) {
    let error = converted(file, None, 1).unwrap_err();
    (error.kind(), error.to_string())
}

#[test]
fn one_message_lists_every_op_attribute_and_type() {
    let nodes = [
        node("Acos x > a"),
        node("Resize a _ scales > b").integer("antialias", 1).integer("blur", 1),
        node("Mine\x1b[2J b words > c").bytes(7, "com.example"),
        node("Add tokens tokens > d"),
        node("MaxPool x > e places").integers("kernel_shape", &[1]),
        node("Sum c d e places sound > y"),
        node("Det x > unread"),
    ];
    let inputs = [port("x", FLOAT, "1 1 4"), port("tokens", INT64, "4"), port("sound", FLOAT, "batch time")];
    let graph = graph(&nodes, &[floats("scales", &[1.0; 3], &[3]), header("words", 8, &[0])], "y");
    let all = [
        "Acos",
        "Add (on i64)",
        "MaxPool (output 1)",
        "Resize (antialias=1)",
        "Resize (blur)",
        r"com.example.Mine\u{1b}[2J",
        r#"free axes other than the batch (export axis 1, "time", of the input "sound" with a fixed length)"#,
        "the type string",
    ];
    let expected = format!("the model needs what baretensor lacks: {}", all.join(", "));
    assert_eq!(refusal(&file_of(graph.each(11, inputs), 20)), (Error::MissingOp, expected));
}

#[test]
fn an_old_opset_is_named() {
    let old = file_of(graph(&[node("Softmax x > y")], &[], "y").bytes(11, port("x", FLOAT, "1 2 2")), 12);
    assert!(refusal(&old).1.ends_with("opset 12 (export with 13 or later)"));
}

#[test]
fn a_quantised_model_is_pointed_to_the_quantiser() {
    let nodes = [node("QuantizeLinear x scale > q"), node("DequantizeLinear q scale > y")];
    let (kind, text) = refusal(&model("1 4", &nodes, &[floats("scale", &[0.1], &[])]));
    assert!(kind == Error::MissingOp && text.contains("`baretensor quantize`"), "{text}");
}

#[test]
fn a_cut_file_is_refused() {
    let file = std::fs::read(format!("{FIXTURES}/torch_mlp_script.onnx")).unwrap();
    for length in 0..file.len() {
        assert_eq!(refusal(&file[..length]).0, if length < 3 { Error::NotAModel } else { Error::Truncated });
    }
}

/// `ONNX_FUZZ_ROUNDS` runs it for longer, and `ONNX_NODE_CASES` adds those files.
#[test]
fn a_mutated_file_gives_an_error_or_a_valid_model() {
    const EDGES: [u8; 8] = [0, 1, 2, 3, 4, 7, 64, 127];
    let rounds = std::env::var("ONNX_FUZZ_ROUNDS").map_or(60, |rounds| rounds.parse().unwrap());
    let (mut random, mut outcomes) = (fastrand::Rng::with_seed(1), [0; 2]);
    for case in
        cases(FIXTURES).into_iter().chain(std::env::var("ONNX_NODE_CASES").into_iter().flat_map(cases))
    {
        let whole = std::fs::read(&case.path).unwrap();
        // The bytes after the tag of a length, an integer attribute or a short raw list, and those of a list of i64.
        let is_number = |&at: &usize| {
            matches!(whole[at - 1], 0x08 | 0x18 | 0x38 | 0x40) || whole.get(at + 1..at + 7) == Some(&[0; 6])
        };
        let numbers: Vec<usize> = (1..whole.len()).filter(is_number).collect();
        for round in 0..rounds {
            let mut file = whole.clone();
            for _ in 0..random.usize(1..3) {
                let (anywhere, number) = (random.usize(..file.len()), numbers[random.usize(..numbers.len())]);
                match random.u8(..8) {
                    0 => file[anywhere] = random.u8(..),
                    1 | 2 => file[anywhere] ^= 1 << random.u8(..3),
                    3 if file.get(number + 1..number + 8) == Some(&[0; 7]) => {
                        let edge =
                            random.choice([-1, -2, i64::MIN, i64::MAX, i32::MAX.into(), 1 << 20]).unwrap();
                        file[number..number + 8].copy_from_slice(&edge.to_le_bytes());
                    }
                    _ => file[number] = random.choice(EDGES).unwrap(),
                }
            }
            let outcome = converted(&file, Some(Path::new(FIXTURES)), 1 + round % 3);
            assert!(
                outcome.iter().all(|model| Model::open(model.as_bytes()).is_ok()),
                "{} {round}",
                case.name
            );
            outcomes[usize::from(outcome.is_ok())] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count > 300), "{outcomes:?}");
}
