//! ONNX's own backend tests, which `make check-onnx` writes out. Each passes, or is refused with a list of what we lack.

use crate::case::{Case, cases, difference, predict};
use baretensor::Error;
use baretensor::exchange::Array;

const FEWEST_PASSES: usize = 450;
/// The suite's own tolerance is 1e-7 and 1e-3, which an f32 result near 0 meets only by luck.
const ABSOLUTE: f64 = 1e-6;
const RELATIVE: f64 = 1e-3;

/// The cases that import and then disagree, each with the reason. docs/onnx.md gives them too.
const CONVENTIONS: &[(&str, &str)] = &[
    ("gather_negative_indices", "a run refuses a negative index"),
    ("gather_elements_negative_indices", "a run refuses a negative index"),
    (
        "resize_downsample_scales_linear_align_corners",
        "the corners are those of the whole length, as in PyTorch",
    ),
    (
        "resize_downsample_scales_cubic_align_corners",
        "the corners are those of the whole length, as in PyTorch",
    ),
];

/// What is wrong with an imported model's results, if anything.
fn fault(case: &Case, model: &Array) -> Option<String> {
    let Some([inputs, expected]) = case.tensors() else { return Some("its types should be refused".into()) };
    match predict(model, &inputs) {
        Ok(found) if found.len() != expected.len() => Some(format!("it has {} outputs", found.len())),
        Ok(found) => found.iter().zip(&expected).find_map(|(a, b)| difference(a, b, ABSOLUTE, RELATIVE)),
        Err(error) => Some(error.to_string()),
    }
}

#[test]
#[ignore = "`make check-onnx` runs it, with the cases of the onnx package"]
fn each_passes_or_is_refused_by_name() {
    let (mut passes, mut refusals, mut differences, mut wrong) = (0, 0, 0, Vec::new());
    for case in cases(std::env::var("ONNX_NODE_CASES").unwrap()) {
        let convention = CONVENTIONS.iter().find(|(name, _)| *name == case.name);
        match (case.converted(1).map(|model| fault(&case, &model)), convention) {
            (Ok(None), None) => passes += 1,
            (Ok(Some(_)), Some(_)) => differences += 1,
            (Ok(Some(fault)), None) => wrong.push(format!("{}: {fault}", case.name)),
            (Err(error), None) if error.kind() == Error::MissingOp => {
                eprintln!("{}: {error}", case.name);
                refusals += 1;
            }
            (Err(error), None) => wrong.push(format!("{}: {error}", case.name)),
            (_, Some((name, reason))) => wrong.push(format!("{name} no longer shows that {reason}")),
        }
    }
    println!(
        "ONNX's node tests: {passes} pass, {refusals} are refused by name, and {differences} differ by convention"
    );
    assert!(wrong.is_empty() && passes >= FEWEST_PASSES, "{passes} pass\n{}", wrong.join("\n"));
}
