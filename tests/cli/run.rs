//! `baretensor run`.

use crate::folder::Folder;
use crate::models::{self, aligned};
use baretensor::exchange::{Array, read_npy, read_safetensors, write_npy};
use baretensor::format::{LoadOptions, Model, Op};
use baretensor::{DType, Graph, Tensor};

pub fn random(shape: &[usize]) -> Array {
    models::seeded(3, shape)
}

fn picks(values: &[i64]) -> Array {
    Array::copy_of(Tensor::from_slice(values, &[values.len()]).unwrap()).unwrap()
}

impl Folder {
    pub fn write_array(&self, name: &str, array: &Array) {
        self.write(name, write_npy(array.view()).unwrap());
    }

    pub fn read_array(&self, name: &str) -> Array {
        read_npy(&self.read(name)).unwrap()
    }

    /// It also holds `two.btm`, and 3 samples for that in `x.npy` and `picks.npy`.
    pub fn with_samples() -> Self {
        let folder = Self::new();
        folder.write("two.btm", models::two_by_two());
        folder.write_array("x.npy", &random(&[3, 3]));
        folder.write_array("picks.npy", &picks(&[4, 0, 2]));
        folder
    }
}

/// The values of `output` as the file's graph gives them, a sample at a time.
fn by_the_graph(file: &[u8], inputs: &[(&str, &Array)], output: &str) -> Vec<f32> {
    let file = aligned(file);
    let [mut storage, mut weights, mut arena] = [(); 3].map(|()| aligned(&[0; 1 << 16]));
    let mut graph = Graph::new(storage.as_bytes_mut()).unwrap();
    let (model, options) = (Model::open(file.as_bytes()).unwrap(), LoadOptions::predict(&[Op::ALL]));
    model.load(&mut graph, &options, weights.as_bytes_mut(), arena.as_bytes_mut()).unwrap();
    let (output, mut values) = (graph.find(output).unwrap(), Vec::new());
    for sample in 0..inputs[0].1.view().shape()[0] as isize {
        let bound: Vec<_> = inputs
            .iter()
            .map(|(name, all)| {
                (graph.find(name).unwrap(), all.view().slice(0, sample, sample + 1, 1).unwrap())
            })
            .collect();
        let run = graph.run(output, 1, &bound).unwrap();
        values.extend(floats(&Array::copy_of(run.read(output).unwrap()).unwrap()));
    }
    values
}

fn floats(array: &Array) -> Vec<f32> {
    array.view().as_slice::<f32>().unwrap().to_vec()
}

#[test]
fn any_number_of_samples_gives_the_graphs_results() {
    let folder = Folder::new();
    for samples in [1, 8, 11] {
        let images = random(&[samples, 1, 8, 8]);
        folder.write_array("images.npy", &images);
        folder.run("run cnn.btm images.npy -o features.npy -o logits.npy --no-passes");
        folder.run("run cnn.btm images.npy -o both.safetensors");
        let both = read_safetensors(&folder.read("both.safetensors")).unwrap();
        for (name, shape) in [("features", &[samples, 4, 4, 4][..]), ("logits", &[samples, 10])] {
            let expected = by_the_graph(&models::cnn(), &[("images", &images)], name);
            let exact = folder.read_array(&format!("{name}.npy"));
            assert_eq!((exact.view().shape(), floats(&exact)), (shape, expected.clone()));
            let near = &both[name];
            assert_eq!(near.view().shape(), shape);
            assert!(
                floats(near).iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-5)
            );
        }
    }
}

#[test]
fn inputs_may_be_as_numpy_makes_them() {
    let (folder, x) = (Folder::with_samples(), random(&[3, 3]));
    let inputs = [("x", &x), ("picks", &picks(&[4, 0, 2]).cast(DType::I32).unwrap())];
    let expected = ["product", "sum"].map(|name| by_the_graph(&models::two_by_two(), &inputs, name));
    let results = |inputs: &str| {
        folder.run(&format!("run two.btm {inputs} -o product.npy -o sum.npy"));
        ["product.npy", "sum.npy"].map(|name| floats(&folder.read_array(name)))
    };
    assert_eq!(results("x.npy picks.npy"), expected);

    folder.write_array("doubles.npy", &x.cast(DType::F64).unwrap());
    assert_eq!(results("doubles.npy picks.npy"), expected);

    // The transpose's rows are the columns of a square in Fortran's order.
    let mut fortran = write_npy(Array::copy_of(x.view().transpose(0, 1).unwrap()).unwrap().view()).unwrap();
    let order = fortran.windows(5).position(|bytes| bytes == b"False").unwrap();
    fortran[order..][..5].copy_from_slice(b"True ");
    folder.write("fortran.npy", fortran);
    assert_eq!(results("fortran.npy picks.npy"), expected);

    // One sample needs no axis for that.
    folder.write("row.npy", write_npy(x.view().select(0, 0).unwrap()).unwrap());
    folder.write("pick.npy", write_npy(picks(&[4]).view().select(0, 0).unwrap()).unwrap());
    assert_eq!(results("row.npy pick.npy"), expected.map(|all| all[..3].to_vec()));
}

#[test]
fn a_state_carries_from_sample_to_sample() {
    let folder = Folder::new();
    folder.write("total.btm", models::running_total());
    folder.write("x.npy", write_npy(Tensor::from_slice(&[1f32, 2.0, 4.0], &[3, 1]).unwrap()).unwrap());
    folder.run("run total.btm x.npy -o y.npy");
    assert_eq!(floats(&folder.read_array("y.npy")), [1.0, 3.0, 7.0]);
}

#[test]
fn an_input_that_does_not_fit_is_named() {
    let folder = Folder::with_samples();
    let halves = Array::copy_of(Tensor::from_slice(&[0.5f32; 3], &[3]).unwrap()).unwrap();
    let huge = Array::copy_of(Tensor::from_slice(&[1e300f64; 9], &[3, 3]).unwrap()).unwrap();
    let (as_x, as_picks) = ("bad.npy picks.npy", "x.npy bad.npy");
    for (array, inputs, cause) in [
        (
            random(&[3, 4]),
            as_x,
            "bad.npy: the data is f32[3, 4], and the input \"x\" takes samples of f32[3]",
        ),
        (random(&[3, 3, 1]), as_x, "bad.npy: the data is f32[3, 3, 1], and the input \"x\""),
        (random(&[]), as_x, "bad.npy: the data is f32[], and the input \"x\""),
        (
            random(&[0, 3]),
            as_x,
            "bad.npy: the data is f32[0, 3], and the input \"x\" needs at least one sample",
        ),
        (huge, as_x, "the input \"x\" is f32, which cannot hold its values"),
        (halves, as_picks, "the input \"picks\" is i32, which cannot hold its values"),
        (picks(&[0, 1 << 32, 0]), as_picks, "the input \"picks\" is i32, which cannot hold its values"),
        (picks(&[0, 1]), as_picks, "\"picks\" has 2 samples, and the inputs before it have 3"),
        (picks(&[0, 1, 5]), as_picks, "sample 2: "),
    ] {
        folder.write_array("bad.npy", &array);
        folder.refuses(&format!("run two.btm {inputs} -o all.safetensors"), cause);
    }
}

#[test]
fn the_wrong_files_are_refused() {
    let folder = Folder::with_samples();
    let both = "they are: \"x\" f32[1, 3], \"picks\" i32[1]";
    for (arguments, cause) in [
        ("-o all.safetensors", both),
        ("x.npy -o all.safetensors", both),
        ("x.npy picks.npy x.npy -o all.safetensors", both),
        ("x.npy absent.npy -o all.safetensors", "cannot read absent.npy"),
        ("x.npy cnn.btm -o all.safetensors", "cnn.btm: an input must be a .npy file"),
        ("x.npy picks.npy -o a.npy", "they are: \"product\" f32[1, 3], \"sum\" f32[1, 3]"),
        ("x.npy picks.npy -o a.npy -o b.txt", "b.txt: the output's name must end in .npy"),
        ("x.npy picks.npy -o a.npy -o ./a.npy", "two outputs cannot share a file"),
        ("x.npy picks.npy -o a.npy -o x.npy", "x.npy: the output would replace its own input"),
        ("x.npy picks.npy -o a.npy -o absent/b.npy", "cannot write absent/b.npy"),
    ] {
        folder.refuses(&format!("run two.btm {arguments}"), cause);
    }
}
