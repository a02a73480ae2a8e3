//! Awkward weights and samples, and what the report says.

use super::net::{Float, Net, SAMPLES, quantize, relative_error};
use baretensor::exchange::compiler::Board;
use baretensor::{Tensor, exchange};
use std::ops::ControlFlow;

fn classifier() -> Float {
    let mut net = Net::new(&[2, 10]);
    let x = net.linear("body", net.x, 16);
    let x = net.graph.relu(x);
    let y = net.linear("head", x, 40);
    net.finish(y)
}

/// One layer whose outputs each have one weight for all 8 inputs, and a bias.
fn layer(outputs: &[[f32; 2]], is_rectified: bool) -> Float {
    let mut net = Net::new(&[1, 8]);
    let weight = net.given(
        "layer.weight",
        &[outputs.len(), 8],
        outputs.iter().flat_map(|each| [each[0]; 8]).collect(),
    );
    let bias = net.given("layer.bias", &[outputs.len()], outputs.iter().map(|each| each[1]).collect());
    let y = net.graph.linear(net.x, weight, Some(bias));
    let y = if is_rectified { net.graph.relu6(y) } else { y };
    net.finish(y)
}

#[test]
fn dead_channels_and_tiny_weights_keep_their_biases_and_the_quick_kernel() {
    let float = layer(&[[0.5, 0.0], [0.0, 0.0], [0.0, 3.0], [1e-12, -2.5], [1e-40, 1.0], [1e-6, 2.0]], false);
    let quantized = float.quantize(&[]);
    let found = float.predict(&quantized.file, Board::M4, &float.samples(2, 1)).remove(0);
    for (found, bias) in found[1..].iter().zip([0.0, 3.0, -2.5, 1.0, 2.0]) {
        assert!((found - bias).abs() < 0.02, "{found} for {bias}");
    }
    quantized.check_packed();
    assert!(!quantized.source(Board::M4).contains("dsp_wide"));
}

#[test]
fn huge_weights_and_biases_reach_the_right_bound() {
    let float = layer(&[[0.5, 2.0], [1e-3, 1e12], [1e-3, -1e30], [1e9, 0.0], [1e30, 0.0]], true);
    let file = float.quantize(&[]).file;
    for (input, ends) in [(0.75, [6.0, 0.0, 6.0, 6.0]), (-0.75, [6.0, 0.0, 0.0, 0.0])] {
        let found = float.predict(&file, Board::M4, &[input; 8]).remove(0);
        assert!(found[1..].iter().zip(ends).all(|(found, end)| (found - end).abs() < 1e-5), "{found:?}");
    }
}

#[test]
fn a_layer_that_is_always_zero() {
    let float = layer(&[[0.1, -5.0]], true);
    let quantized = float.quantize(&[]);
    assert_eq!(float.predict(&quantized.file, Board::M4, &[1.0; 8]), [[0.0]]);
    assert_eq!(quantized.report.layers[0].error, 0.0);
}

#[test]
fn an_outlier_costs_the_other_samples_nothing() {
    let float = classifier();
    let mut samples = float.samples(1, SAMPLES);
    samples[17 * float.each() + 3] = 1e4;
    let quantized = float.quantize_on(&samples, &[]).unwrap();
    float.check(&quantized, 0.04);
    assert!(quantized.report.notes[0].ends_with("samples: 17"), "{}", quantized.report);
}

#[test]
fn large_samples_that_are_not_rare_are_not_clipped() {
    let float = classifier();
    let mut samples = float.samples(1, SAMPLES);
    samples[..3 * float.each()].iter_mut().for_each(|value| *value *= 10.0);
    let quantized = float.quantize_on(&samples, &[]).unwrap();
    let [expected, found] =
        [&float.file, &quantized.file].map(|file| float.predict(file, Board::M4, &samples[..30]).remove(0));
    assert!(relative_error(&expected, &found) < 0.03 && quantized.report.notes.is_empty());
}

#[test]
fn the_report_has_the_errors_and_the_classes_of_the_compiled_models() {
    let (float, count) = (classifier(), 300);
    let samples = float.samples(1, count);
    let quantized = float.quantize_on(&samples, &[]).unwrap();
    let [expected, found] =
        [&float.file, &quantized.file].map(|file| float.predict(file, Board::M0, &samples).remove(0));
    let top = |scores: &[f32]| scores.iter().position(|score| scores.iter().all(|other| other <= score));
    let agreeing = expected.chunks(40).zip(found.chunks(40)).filter(|(a, b)| top(a) == top(b)).count();
    let (report, error) = (&quantized.report, relative_error(&expected, &found));
    assert!(agreeing < count && report.outputs[0].agreeing == Some(agreeing), "{agreeing}\n{report}");
    assert!((report.outputs[0].error - error).abs() < 1e-6 && (report.layers[1].error - error).abs() < 1e-6);
    assert!(report.to_string().contains(&format!("the same top class on {agreeing} of 300 samples")));
}

#[test]
fn poor_samples_get_a_note() {
    let float = classifier();
    for (samples, note) in
        [(float.samples(1, 1), "one sample"), (vec![0.0; 500], "all the samples are the same")]
    {
        assert!(float.quantize_on(&samples, &[]).unwrap().report.to_string().contains(note));
    }
}

#[test]
fn bad_samples_are_refused() {
    let float = classifier();
    let refusal = |samples: &[Tensor]| quantize(&float.file, samples, &[]).err().unwrap();
    for (value, shown) in [(f64::NAN, "NaN"), (f64::NEG_INFINITY, "-inf"), (1e300, "inf")] {
        let mut samples = [0.5; 50];
        samples[34] = value;
        let message = refusal(&[Tensor::from_slice(&samples, &[5, 10]).unwrap()]);
        assert_eq!(message, format!("calibration sample 3 of \"x\" holds {shown}"));
    }
    assert!(refusal(&[]).ends_with("they are: \"x\""));
    assert!(refusal(&[float.tensor(&[])]).starts_with("there are 0 calibration samples"));
    assert!(
        refusal(&[Tensor::from_slice(&[0f32; 10], &[2, 5]).unwrap()]).contains("takes samples of f32[10]")
    );
    assert!(refusal(&[Tensor::from_slice(&[0u8; 10], &[1, 10]).unwrap()]).ends_with("is u8[1, 10]"));
}

#[test]
fn values_that_are_not_finite_name_their_layer() {
    for (weight, cause) in
        [(f32::NAN, "weights that are not finite"), (3e38, "not finite on calibration sample")]
    {
        let float = layer(&[[weight, 0.0]], false);
        let message = float.quantize_on(&float.samples(1, SAMPLES), &[]).err().unwrap();
        assert!(message.starts_with("cannot quantise \"layer\"") && message.contains(cause), "{message}");
    }
}

#[test]
fn progress_counts_to_the_end_and_can_stop_it() {
    let (float, mut seen) = (classifier(), Vec::new());
    let samples = float.samples(1, 3);
    let watch = |done, all| {
        seen.push((done, all));
        ControlFlow::Continue(())
    };
    exchange::quantize(&float.file, &[float.tensor(&samples)], &[], watch).unwrap();
    assert_eq!(seen, Vec::from_iter((1..=6).map(|done| (done, 6))));
    assert!(
        exchange::quantize(&float.file, &[float.tensor(&samples)], &[], |_, _| ControlFlow::Break(()))
            .is_err()
    );
}
