//! Small models whose answers are worked out by hand, where ONNX's rules are easy to misread.

use crate::case::{self, converted, difference, numbers, predict, run_graph};
use crate::writer::{FLOAT, INT64, Message, file_of, floats, graph, header, list, model, node, port};
use baretensor::exchange::Array;
use baretensor::{DType, Error};

fn outputs(file: &[u8], inputs: &[Array]) -> Vec<Array> {
    predict(&converted(file, None, 1).unwrap(), inputs).unwrap()
}

/// `x` has the shape `[1, 1, length]`.
#[track_caller]
fn assert_gives(x: &[f32], nodes: &[Message], initializers: &[Message], expected: &[f64]) {
    let file = model(&format!("1 1 {}", x.len()), nodes, initializers);
    let found = numbers(&outputs(&file, &[case::floats(x, &[1, 1, x.len()])])[0]);
    let is_close =
        found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-6);
    assert!(is_close, "{found:?}");
}

#[test]
fn auto_pad_puts_the_odd_element_on_its_side() {
    for (side, expected) in [("SAME_UPPER", [21.0, 32.0, 3.0]), ("SAME_LOWER", [10.0, 21.0, 32.0])] {
        let convolution = node("Conv x w > y").text("auto_pad", side);
        assert_gives(&[1.0, 2.0, 3.0], &[convolution], &[floats("w", &[1.0, 10.0], &[1, 1, 2])], &expected);
    }
}

fn pool(op: &str, size: i64) -> Message {
    node(&format!("{op} x > y"))
        .integers("kernel_shape", &[size])
        .integers("strides", &[2])
        .integers("pads", &[1, 1])
}

#[test]
fn ceil_mode_adds_no_window_of_padding_alone() {
    assert_gives(
        &[1.0, 2.0, 3.0, 4.0, 5.0],
        &[pool("MaxPool", 2).integer("ceil_mode", 1)],
        &[],
        &[1.0, 3.0, 5.0],
    );
}

#[test]
fn an_average_counts_the_padding_but_not_the_overhang() {
    let (x, plain) = ([3.0, 6.0, 9.0, 12.0], pool("AveragePool", 3));
    assert_gives(
        &x,
        &[plain.clone().integer("ceil_mode", 1).integer("count_include_pad", 1)],
        &[],
        &[3.0, 9.0, 6.0],
    );
    assert_gives(&x, &[plain], &[], &[4.5, 9.0]);
}

#[test]
fn an_lstm_has_its_gates_in_onnx_order() {
    let tensors = [
        floats("w", &[0.5, 1.0, -1.0, 2.0], &[1, 4, 1]),
        floats("r", &[0.0; 4], &[1, 4, 1]),
        floats("cell", &[1.0], &[1, 1, 1]),
    ];
    assert_gives(
        &[1.0],
        &[node("LSTM x w r _ _ _ cell > _ y").integer("hidden_size", 1)],
        &tensors,
        &[0.5123774],
    );
}

#[test]
fn a_gru_resets_before_or_after_its_product() {
    let tensors = [
        floats("w", &[0.0, -1.0, 0.5], &[1, 3, 1]),
        floats("r", &[0.0, 0.0, 1.0], &[1, 3, 1]),
        floats("b", &[0.0, 0.0, 0.0, 0.0, 0.0, 2.0], &[1, 6]),
        floats("h", &[0.5], &[1, 1, 1]),
    ];
    for (flag, expected) in [(0, 0.7448773), (1, 0.6625125)] {
        assert_gives(
            &[1.0],
            &[node("GRU x w r b _ h > y").integer("linear_before_reset", flag)],
            &tensors,
            &[expected],
        );
    }
}

#[test]
fn a_state_that_is_passed_on_continues_the_sequence() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut values = |count: usize| (0..count).map(|_| random.f32() * 2.0 - 1.0).collect::<Vec<_>>();
    let (weights, x) =
        ([floats("w", &values(24), &[1, 12, 2]), floats("r", &values(36), &[1, 12, 3])], values(24));
    // The last hidden and cell states, after these steps of these samples.
    let run = |x: &Array, [h, c]: [Array; 2]| -> [Array; 2] {
        let (time, batch) = (x.view().shape()[0], x.view().shape()[1]);
        let state = |name| port(name, FLOAT, &format!("1 {batch} 3"));
        let inputs = [port("x", FLOAT, &format!("{time} {batch} 2")), state("h"), state("c")];
        let file =
            file_of(graph(&[node("LSTM x w r _ _ h c > _ y z")], &weights, "y z").each(11, inputs), 20);
        outputs(&file, &[x.clone(), h, c]).try_into().unwrap()
    };
    let zeros = |batch| [(); 2].map(|()| Array::zeros(DType::F32, &[1, batch, 3]).unwrap());
    let part = |all: &Array, axis, start, stop| {
        Array::copy_of(all.view().slice(axis, start, stop, 1).unwrap()).unwrap()
    };
    let x = case::floats(&x, &[6, 2, 2]);
    let (whole, halves) = (run(&x, zeros(2)), run(&part(&x, 0, 3, 6), run(&part(&x, 0, 0, 3), zeros(2))));
    for state in 0..2 {
        assert_eq!(difference(&halves[state], &whole[state], 1e-6, 0.0), None);
        let alone = &run(&part(&x, 1, 1, 2), zeros(1))[state];
        assert_eq!(difference(alone, &part(&whole[state], 1, 1, 2), 1e-6, 0.0), None);
    }
}

#[test]
fn negative_indices_count_from_the_end() {
    let x = [1.0, 2.0, 3.0, 4.0];
    assert_gives(
        &x,
        &[node("Gather x i > y").integer("axis", -1)],
        &[list("i", &[-1, 0, -3])],
        &[4.0, 1.0, 2.0],
    );
    let bounds = [list("start", &[-2]), list("end", &[i64::MIN]), list("axis", &[-1]), list("step", &[-2])];
    assert_gives(&x, &[node("Slice x start end axis step > y")], &bounds, &[3.0, 1.0]);
}

#[test]
fn the_error_function_is_right_near_zero_and_far_from_it() {
    let expected = [0.0, 0.00112837879, 0.00902684077, -0.520499878, 0.995322265, 1.0, -1.0];
    let x = [0.0, 0.001, 0.008, -0.5, 2.0, 1e30, -9.0];
    let found = numbers(&outputs(&model("7", &[node("Erf x > y")], &[]), &[case::floats(&x, &[7])])[0]);
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-6), "{found:?}");
}

#[test]
fn a_branch_on_a_shape_is_folded() {
    let branch = |op: &str| graph(&[node(&format!("{op} x > inner"))], &[], "inner");
    let choice =
        node("If is_pair > y").graph("then_branch", branch("Neg")).graph("else_branch", branch("Relu"));
    let nodes = [node("Shape x > length").integer("start", -1), node("Equal length two > is_pair"), choice];
    assert_gives(&[1.0, -2.0], &nodes, &[list("two", &[2])], &[-1.0, 2.0]);
    assert_gives(&[1.0, -2.0, 3.0], &nodes, &[list("two", &[2])], &[1.0, 0.0, 3.0]);
}

#[test]
fn the_length_of_the_batch_is_never_a_stale_number() {
    let scaled_by = |axis: i64| {
        let length = node("Shape x > length").integer("start", axis).integer("end", axis + 1);
        model(
            "batch 2",
            &[length, node("Cast length > count").integer("to", FLOAT), node("Div x count > y")],
            &[],
        )
    };
    let by_width = converted(&scaled_by(1), None, 4).unwrap();
    assert_eq!(numbers(&run_graph(&by_width, &case::floats(&[2.0, 6.0], &[1, 2]), 1).unwrap()), [1.0, 3.0]);
    assert!(converted(&scaled_by(0), None, 1).is_ok());
    assert!(converted(&scaled_by(0), None, 4).unwrap_err().to_string().contains("the length of its batch"));
}

#[test]
fn a_free_first_axis_that_is_not_a_batch_is_refused() {
    let weights = [floats("w", &[1.0], &[1, 1, 1]), list("first", &[0])];
    for (op, name) in [
        (node("RNN x w w > y"), "rnn"),
        (node("Softmax x > y").integer("axis", 0), "softmax"),
        (node("ReduceMean x first > y"), "mean"),
        (node("Gather x first > y"), "select"),
    ] {
        for batch in [1, 3] {
            let error =
                converted(&model("time 1 1", std::slice::from_ref(&op), &weights), None, batch).unwrap_err();
            assert!(error.to_string().contains(&format!("since {name} works along it")), "{error}");
        }
    }
}

#[test]
fn a_fixed_first_axis_is_not_taken_for_samples() {
    let file = model("2 1", &[node("Softmax x > y").integer("axis", 0)], &[]);
    let found = predict(&converted(&file, None, 2).unwrap(), &[case::floats(&[1.0, 1.0], &[2, 1])]).unwrap();
    assert_eq!(numbers(&found[0]), [0.5, 0.5]);
}

#[test]
fn numbers_that_f32_cannot_hold_are_refused() {
    let equal = |value: i64| {
        let graph = graph(&[node("Equal x value > y")], &[list("value", &[value])], "y");
        converted(&file_of(graph.bytes(11, port("x", INT64, "1")), 20), None, 1)
            .map(drop)
            .map_err(|error| error.kind())
    };
    assert_eq!([equal((1 << 24) - 1), equal(1 << 24)], [Ok(()), Err(Error::MissingOp)]);
    let double = header("w", 11, &[1]).bytes(9, 1e300f64.to_le_bytes());
    let error = converted(&model("1", &[node("Mul x w > y")], &[double]), None, 1).unwrap_err();
    assert!(error.to_string().contains("too large for f32"), "{error}");
}
