//! Files that other tools wrote, and round trips.

use crate::fixture;
use baretensor::exchange::{Array, read_npy, read_safetensors, write_npy, write_safetensors};
use baretensor::{DType, Descriptor, Error, Tensor};
use serde_json::Value;

fn expected(section: &str) -> serde_json::Map<String, Value> {
    serde_json::from_slice::<Value>(&fixture("expected.json")).unwrap()[section].as_object().unwrap().clone()
}

fn assert_holds(name: &str, array: &Array, expected: &Value) {
    assert_eq!(array.view().descriptor().dtype().name(), expected["dtype"], "{name}");
    assert_eq!(Value::from(array.view().shape()), expected["shape"], "{name}");
    let doubles = array.cast(DType::F64).unwrap();
    let (values, wanted) =
        (doubles.view().as_slice::<f64>().unwrap(), expected["values"].as_array().unwrap());
    assert_eq!(values.len(), wanted.len(), "{name}");
    for (value, wanted) in values.iter().zip(wanted) {
        // serde_json may round a decimal's last bit the other way.
        assert!(
            (value - wanted.as_f64().unwrap()).abs() <= value.abs() * f64::EPSILON,
            "{name}: {value} {wanted}"
        );
    }
}

#[test]
fn npy_files_of_every_version_and_order_give_numpys_values() {
    let files = expected("npy");
    assert_eq!(files.len(), 7);
    for (name, wanted) in &files {
        assert_holds(name, &read_npy(&fixture(name)).unwrap(), wanted);
    }
}

#[test]
fn a_state_dict_keeps_its_dtypes_counters_and_empty_tensors() {
    let (tensors, wanted) =
        (read_safetensors(&fixture("state_dict.safetensors")).unwrap(), expected("state_dict"));
    assert!(tensors.keys().eq(wanted.keys()));
    for (name, array) in &tensors {
        assert_holds(name, array, &wanted[name]);
    }
    assert_eq!(tensors["1.num_batches_tracked"].view().get::<i64>(&[]), Ok(3));
}

#[test]
fn files_may_lie_at_any_address() {
    for shift in 1..8 {
        let shifted = |name| [vec![0; shift], fixture(name)].concat();
        assert!(read_npy(&shifted("big_endian.npy")[shift..]).is_ok());
        assert!(read_safetensors(&shifted("state_dict.safetensors")[shift..]).is_ok());
    }
}

#[test]
fn what_no_tensor_can_hold_is_refused_with_the_cause() {
    for (name, kind, cause) in [
        ("complex.npy", Error::UnknownDType, "complex numbers (dtype '<c8')"),
        ("object.npy", Error::UnknownDType, "pickled Python objects"),
        ("text.npy", Error::UnknownDType, "text"),
        ("dates.npy", Error::UnknownDType, "dates"),
        ("records.npy", Error::UnknownDType, "records"),
        ("seven_axes.npy", Error::Rank, "7 axes"),
        ("float8.safetensors", Error::Malformed, "not a .npy file"),
    ] {
        let error = read_npy(&fixture(name)).unwrap_err();
        assert!(error.kind() == kind && error.to_string().contains(cause), "{name}: {error:?}");
    }
    let error = read_safetensors(&fixture("float8.safetensors")).unwrap_err();
    assert_eq!((error.kind(), error.tensor()), (Error::UnknownDType, Some("head.weight")));
    assert!(error.to_string().starts_with(r#"tensor "head.weight": the dtype "F8_E4M3""#), "{error}");
}

#[test]
fn writers_refuse_what_the_format_cannot_hold() {
    let array = Array::zeros(DType::BF16, &[2]).unwrap();
    assert_eq!(write_npy(array.view()).unwrap_err().kind(), Error::UnsupportedDType(DType::BF16));
    for (names, culprit) in [(["a", "a"], "a"), (["a", "__metadata__"], "__metadata__")] {
        let error = write_safetensors(names.map(|name| (name, array.view()))).unwrap_err();
        assert_eq!((error.kind(), error.tensor()), (Error::DuplicateName, Some(culprit)));
    }
    let vast = Array::zeros(DType::U8, &[usize::MAX / 2, usize::MAX / 2, 0]).unwrap();
    assert_eq!(write_npy(vast.view()).unwrap_err().kind(), Error::Overflow);
    assert_eq!(write_safetensors([("vast", vast.view())]).unwrap_err().kind(), Error::Overflow);
}

#[test]
fn a_true_bool_is_written_as_one() {
    let flags = Tensor::wrap(&[0, 2, 255], Descriptor::new(DType::Bool, &[3]).unwrap()).unwrap();
    assert!(write_npy(flags).unwrap().ends_with(&[0, 1, 1]));
    assert!(write_safetensors([("flags", flags)]).unwrap().ends_with(&[0, 1, 1]));
}

#[test]
fn random_strided_views_survive_both_formats() {
    let mut random = fastrand::Rng::with_seed(6);
    let words: Vec<u64> = (0..729).map(|_| random.u64(..)).collect();
    for _ in 0..300 {
        let dtype = DType::from_code(random.u32(2..=13)).unwrap();
        let shape: Vec<usize> = (0..random.usize(..=6)).map(|_| random.usize(..=3)).collect();
        let mut view =
            Tensor::wrap(bytemuck::cast_slice(&words), Descriptor::new(dtype, &shape).unwrap()).unwrap();
        if !shape.is_empty() {
            let mut axis = || random.i32(0..shape.len() as i32);
            view = view.transpose(axis(), axis()).unwrap().flip(axis()).unwrap();
        }
        let name = "a \"name\"\n\u{1f600}";
        let mut copies =
            vec![read_safetensors(&write_safetensors([(name, view)]).unwrap()).unwrap()[name].clone()];
        if dtype != DType::BF16 {
            copies.push(read_npy(&write_npy(view).unwrap()).unwrap());
        }
        for copy in copies {
            assert_eq!((copy.view().descriptor().dtype(), copy.view().shape()), (dtype, view.shape()));
            assert_eq!(copy.as_bytes(), Array::copy_of(view).unwrap().as_bytes());
        }
    }
}
