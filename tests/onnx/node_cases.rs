//! ONNX's own backend tests, which `make check-onnx` writes out. Each passes, or is refused with a list of what we lack.

use crate::case::{Case, cases, difference, predict};
use baretensor::exchange::Array;
use baretensor::{DType, Error};

const FEWEST_PASSES: usize = 450;
/// The suite's own tolerances.
const ABSOLUTE: f64 = 1e-7;
const RELATIVE: f64 = 1e-3;
const RELATIVE_FOR_BF16: f64 = 1.0 / 64.0;

/// The cases that import and then disagree, each with the reason. docs/onnx.md gives them too.
const CONVENTIONS: &[(&str, &str)] = &[
    ("gather_negative_indices", "a run refuses a negative index"),
    ("gather_elements_negative_indices", "a run refuses a negative index"),
    (
        "averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True",
        "a divisor never counts what `ceil_mode` adds beyond the padding, as in PyTorch",
    ),
];

/// What is wrong with an imported model's results, if anything.
fn fault(case: &Case, model: &Array) -> Option<String> {
    let Some([inputs, expected]) = case.tensors() else { return Some("its types should be refused".into()) };
    match predict(model, &inputs) {
        Ok(found) if found.len() != expected.len() => Some(format!("it has {} outputs", found.len())),
        Ok(found) => found.iter().zip(&expected).find_map(|(a, b)| {
            let is_bf16 = b.view().descriptor().dtype() == DType::BF16;
            difference(a, b, ABSOLUTE, if is_bf16 { RELATIVE_FOR_BF16 } else { RELATIVE })
        }),
        Err(error) => Some(error.to_string()),
    }
}

#[test]
#[ignore = "`make check-onnx` runs it, with the cases of the onnx package"]
fn each_passes_or_is_refused_by_name() {
    let (mut passes, mut refusals, mut differences, mut wrong) = (0, Vec::new(), 0, Vec::new());
    let folder = std::env::var("ONNX_NODE_CASES").unwrap();
    for case in cases(&folder) {
        let convention = CONVENTIONS.iter().find(|(name, _)| *name == case.name);
        match (case.converted(1).map(|model| fault(&case, &model)), convention) {
            (Ok(None), None) => passes += 1,
            (Ok(Some(_)), Some(_)) => differences += 1,
            (Ok(Some(fault)), None) => wrong.push(format!("{}: {fault}", case.name)),
            (Err(error), None) if error.kind() == Error::MissingOp => {
                refusals.push(format!("{}: {error}\n", case.name))
            }
            (Err(error), None) => wrong.push(format!("{}: {error}", case.name)),
            (_, Some((name, reason))) => wrong.push(format!("{name} no longer shows that {reason}")),
        }
    }
    std::fs::write(format!("{folder}/../refusals.txt"), refusals.concat()).unwrap();
    let refusals = refusals.len();
    println!(
        "ONNX's node tests: {passes} pass, {refusals} are refused by name, and {differences} differ by convention"
    );
    assert!(wrong.is_empty() && passes >= FEWEST_PASSES, "{passes} pass\n{}", wrong.join("\n"));
}
