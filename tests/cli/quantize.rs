//! `baretensor quantize`. tests/int8 has the quantiser's own tests.

use crate::folder::{Folder, succeeded, text};
use crate::models::{self, AWKWARD_NAMES};
use crate::run::random;
use baretensor::DType;

const QUANTIZE: &str = "quantize cnn.btm --calibration images.npy";

fn with_images() -> Folder {
    let folder = Folder::new();
    folder.write_array("images.npy", &random(&[40, 1, 8, 8]).cast(DType::F64).unwrap());
    folder
}

#[test]
fn the_result_runs_as_the_float_model_does_and_its_head_trains() {
    let folder = with_images();
    let report = folder.run(&format!("{QUANTIZE} --keep head -o int8.btm"));
    let rows: Vec<Vec<&str>> = report.lines().map(|line| line.split_whitespace().take(2).collect()).collect();
    assert_eq!(rows[..4], [["Wrote", "int8.btm:"], ["layer", "dtype"], ["conv", "i8"], ["head", "f32"]]);
    assert!(report.contains("of 40 samples"), "{report}");
    let [float, int8] = ["cnn", "int8"].map(|name| {
        folder.run(&format!("run {name}.btm images.npy -o features.npy -o logits.npy"));
        folder.read_array("logits.npy").view().as_slice::<f32>().unwrap().to_vec()
    });
    assert!(float != int8 && float.iter().zip(&int8).all(|(a, b)| (a - b).abs() < 0.3));
    folder.run("compile int8.btm --name net --board m4 -o generated --train --only head");
    assert!(text(folder.read("generated/net.h")).contains("net_train("));

    let piped = succeeded(&mut folder.tool(&format!("{QUANTIZE} --keep head -o -")));
    assert!(piped.stdout == folder.read("int8.btm") && text(piped.stderr).contains("of 40 samples"));
}

#[test]
fn names_from_the_file_stay_text() {
    let folder = with_images();
    let mut names = AWKWARD_NAMES;
    for _ in 0..names.len() {
        names.rotate_left(1);
        folder.write("cnn.btm", models::cnn_named(names));
        let report = folder.run(&format!("{QUANTIZE} -o int8.btm"));
        assert_eq!(report.lines().count(), 6, "{report}");
        assert!(
            !report.contains(|letter: char| letter == '\u{202e}' || (letter.is_control() && letter != '\n'))
        );
    }
}

#[test]
fn mistakes_are_refused() {
    let folder = with_images();
    folder.write_array("flat.npy", &random(&[40, 64]));
    folder.run(&format!("{QUANTIZE} -o int8.btm"));
    for (arguments, cause) in [
        (format!("{QUANTIZE} --keep tail -o out.btm"), "\"tail\" names no layer"),
        (format!("{QUANTIZE} -o cnn.btm"), "would replace its own input"),
        (format!("{QUANTIZE} -o out.tflite"), "must end in .btm"),
        (format!("{QUANTIZE} --calibration images.npy -o out.btm"), "give --calibration for each input"),
        ("quantize cnn.btm --calibration flat.npy -o out.btm".into(), "takes samples of f32[1, 8, 8]"),
        ("quantize int8.btm --calibration images.npy -o out.btm".into(), "quantised already"),
        ("quantize images.npy --calibration images.npy -o out.btm".into(), "no graph"),
    ] {
        folder.refuses(&arguments, cause);
    }
}
