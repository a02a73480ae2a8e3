//! Files that must be refused, with a reason and without a panic.

use crate::case::{converted, fixture, fixtures, public_file};
use baretensor::Error;
use baretensor::exchange::convert_tflite;
use baretensor::format::Model;

fn refusal(file: &[u8]) -> (Error, String) {
    let error = convert_tflite(file).map(drop).unwrap_err();
    (error.kind(), error.to_string())
}

#[test]
fn one_message_lists_all_that_is_lacking() {
    let (kind, text) = refusal(&fixture("refused_lacking"));
    let all = r#"EXP on int8, SVDF, the custom op "Mine\u{1b}[2J", int16 activations, variable tensors"#;
    assert_eq!((kind, text.split_once(": ").unwrap().1), (Error::MissingOp, all));
}

#[test]
fn other_forms_of_lstm_are_refused_by_name() {
    let (kind, text) = refusal(&fixture("refused_lstms"));
    let lacks = [
        "LSTM with peepholes",
        "LSTM with an activation other than tanh",
        "WHILE (for a Keras",
        "variable tensors",
    ];
    assert!(kind == Error::MissingOp && lacks.iter().all(|lack| text.contains(lack)), "{text}");
}

#[test]
fn public_models_with_other_ops_are_refused_by_name() {
    for (name, op) in
        [("trained_lstm_int8", "UNIDIRECTIONAL_SEQUENCE_LSTM on int8"), ("keyword_scrambled", "SVDF")]
    {
        if let Some((_, text)) = public_file(name).map(|file| refusal(&file)) {
            assert!(text.contains(op) && text.contains("int16 activations"), "{text}");
        }
    }
}

#[test]
fn cycles_claimed_sizes_and_shared_buffers_are_refused() {
    for (name, expected, reason) in [
        ("refused_cyclic", Error::Malformed, "read before any operator writes it"),
        ("refused_one_state", Error::Malformed, "already has a value"),
        ("refused_huge", Error::Overflow, "limit of 64 MiB"),
        ("refused_shared", Error::Overflow, "8 times the file's size"),
    ] {
        let (kind, text) = refusal(&fixture(name));
        assert!(kind == expected && text.contains(reason), "{name}: {text}");
    }
}

#[test]
fn a_cut_file_is_refused_unless_it_lost_nothing_that_is_read() {
    let file = fixture("keras_images_int8_ends");
    let whole = convert_tflite(&file).unwrap();
    for length in 0..file.len() {
        match convert_tflite(&file[..length]) {
            Ok(model) => assert!(model == whole, "{length}"),
            Err(error) => {
                assert_eq!(error.kind(), if length < 8 { Error::NotAModel } else { Error::Truncated })
            }
        }
    }
}

#[test]
fn a_mutated_file_gives_an_error_or_a_valid_model() {
    const EDGES: [i32; 10] = [0, 1, 2, 3, -1, -2, 255, 65535, i32::MAX, i32::MIN];
    let (mut random, mut outcomes) = (fastrand::Rng::with_seed(1), [0; 2]);
    for case in fixtures().iter().filter(|case| !case.name.starts_with("layers") || case.name.ends_with("_0"))
    {
        for _ in 0..200 {
            let mut file = case.file.clone();
            for _ in 0..random.usize(1..4) {
                let at = random.usize(..file.len() - 3);
                match random.u8(..4) {
                    0 => file[at] = random.u8(..),
                    1 => file[at & !3] = file[at & !3].wrapping_add_signed(random.i8(-4..=4)),
                    _ => file[at & !3..][..4].copy_from_slice(&random.choice(EDGES).unwrap().to_le_bytes()),
                }
            }
            let outcome = converted(&file);
            assert!(outcome.iter().all(|model| Model::open(model.as_bytes()).is_ok()), "{}", case.name);
            outcomes[usize::from(outcome.is_ok())] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count > 500), "{outcomes:?}");
}
