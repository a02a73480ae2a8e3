//! What PyTorch's two exporters and skl2onnx write, which `make onnx-fixtures` records.

use crate::case::{FIXTURES, cases, difference, run_graph};
use baretensor::exchange::Array;
use baretensor::exchange::compiler::{CompileOptions, Instance, Loss, Optimizer, Program, TrainingOptions};
use baretensor::format::Model;
use baretensor::{DType, Tensor};

const BATCH: usize = 4;

#[test]
fn a_free_batch_gives_a_graph_that_runs_at_every_smaller_one() {
    let mut faults = Vec::new();
    for case in cases(FIXTURES) {
        let [inputs, outputs] = case.tensors().unwrap();
        let fault = case.converted(BATCH).map_err(|error| error.to_string()).and_then(|model| {
            (1..=BATCH).try_for_each(|samples| {
                let expected =
                    Array::copy_of(outputs[0].view().slice(0, 0, samples as isize, 1).unwrap()).unwrap();
                difference(&run_graph(&model, &inputs[0], samples)?, &expected, 1e-5, 1e-5)
                    .map_or(Ok(()), Err)
            })
        });
        faults.extend(fault.err().map(|fault| format!("{}: {fault}", case.name)));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_model_learns() {
    for case in cases(FIXTURES) {
        let ([inputs, outputs], model) = (case.tensors().unwrap(), case.converted(BATCH).unwrap());
        let training =
            TrainingOptions { loss: Some(Loss::Mse), optimizer: Some(Optimizer::Adam), ..Default::default() };
        let options = CompileOptions { training: Some(training), ..Default::default() };
        let program = Program::compile(&Model::open(model.as_bytes()).unwrap(), &options);
        let program = program.unwrap_or_else(|error| panic!("{}: {error}", case.name));
        let x = inputs[0].cast(program.train_inputs().unwrap().0[0].layout.dtype()).unwrap();
        let mut target = Array::zeros(DType::F32, outputs[0].view().shape()).unwrap();
        target.view_mut().iter_mut::<f32>().unwrap().step_by(2).for_each(|value| *value = 1.0);
        let (mut instance, given): (_, [Tensor; 2]) =
            (Instance::new(&program).unwrap(), [x.view(), target.view()]);
        let losses: Vec<f32> = (0..3).map(|_| instance.train(BATCH, &given).unwrap()).collect();
        assert!(losses[2] < losses[0], "{}: {losses:?}", case.name);
    }
}

fn model_of(name: &str) -> Array {
    cases(FIXTURES).iter().find(|case| case.name == name).unwrap().converted(1).unwrap()
}

#[test]
fn initialisers_keep_their_names_and_shapes() {
    for (fixture, name, shape) in [
        ("torch_mlp_dynamo", "1.weight", &[16, 12][..]),
        ("torch_mlp_script", "4.bias", &[5]),
        ("torch_mean_embedding_script", "embedding.weight", &[11, 6]),
        // The exporter stores equal tensors once, and each must still train alone.
        ("torch_transformer_script", "encoder.layers.1.norm2.weight", &[8]),
        ("sklearn_classifier", "intercepts1", &[1, 5]),
    ] {
        let model = model_of(fixture);
        assert_eq!(Model::open(model.as_bytes()).unwrap().tensor(name).unwrap().shape(), shape, "{name}");
    }
}

#[test]
fn what_an_exporter_spells_out_becomes_one_op() {
    for (fixture, op, gone) in [
        ("torch_tokens_script", "gelu", "abs"),
        ("torch_images_script", "silu", "sigmoid"),
        ("sklearn_regressor", "linear", "add"),
    ] {
        let model = model_of(fixture);
        let ops: Vec<_> = Model::open(model.as_bytes()).unwrap().ops(false).collect();
        assert!(ops.contains(&op) && !ops.contains(&gone), "{fixture}: {ops:?}");
    }
}
