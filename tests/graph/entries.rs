//! Several entries, and several graphs, over the same parameters.

use crate::support::*;
use baretensor::{DType, Error, InputFlags, OptimizerOptions};

#[test]
fn a_second_graph_predicts_from_the_weights_that_the_first_trains() {
    let weights = parameter(0, &[2, 3]);
    let (mut trainer, mut predictor) = (graph(), graph());
    let (x, target, weight) = (
        trainer.input("x", DType::F32, &[8, 3]),
        trainer.input("target", DType::F32, &[8, 2]),
        trainer.parameter("w", weights),
    );
    let prediction = trainer.linear(x, weight, None);
    let loss = trainer.mse_loss(prediction, target);
    let step = trainer.sgd(loss, &OptimizerOptions::new(0.5));
    let (sample, shared) = (predictor.input("x", DType::F32, &[1, 3]), predictor.frozen("w", weights));
    let answer = predictor.linear(sample, shared, None);
    plan(&mut trainer);
    plan(&mut predictor);
    let mut answers = Vec::new();
    for seed in 0..3 {
        trainer.run(step, 8, &[(x, tensor(seed, &[8, 3])), (target, tensor(9, &[8, 2]))]).unwrap();
        let one = tensor(7, &[1, 3]);
        answers.push(values(predictor.run(answer, 1, &[(sample, one)]).unwrap().read(answer).unwrap()));
        assert_eq!(
            answers[seed as usize],
            values(trainer.run(prediction, 1, &[(x, one)]).unwrap().read(prediction).unwrap())
        );
    }
    assert_ne!(answers[0], answers[2]);
    assert_eq!(trainer.step_and_loss(), Ok((step, loss)));
}

#[test]
fn a_group_computes_several_outputs_in_one_run() {
    let mut graph = graph();
    let x = graph.input("x", DType::F32, &[]);
    let mut powers = vec![x];
    for _ in 0..9 {
        powers.push(graph.mul(x, powers[powers.len() - 1]));
    }
    let all = graph.group(&powers);
    graph.output("all", all);
    plan(&mut graph);
    assert_eq!((graph.find("all"), graph.find("x"), graph.find("")), (Ok(all), Ok(x), Err(Error::NotFound)));
    let run = graph.run(all, 1, &[(x, tensor_of(vec![2.0f32], &[]))]).unwrap();
    for (exponent, &power) in (1..).zip(&powers) {
        assert_eq!(run.scalar(power), Ok(2f32.powi(exponent)));
    }
}

#[test]
fn states_change_together_and_only_in_runs_that_read_them() {
    let (mut graph, older, newer) = (graph(), parameter_of(vec![0.0], &[]), parameter_of(vec![1.0], &[]));
    let (a, b) = (graph.state("older", older, false), graph.state("newer", newer, false));
    let (report, unrelated) = (graph.neg(a), graph.scalar(3.0));
    graph.carry(a, b);
    let next = graph.add(a, b);
    graph.carry(b, next);
    plan(&mut graph);
    for fibonacci in [0.0, 1.0, 1.0, 2.0, 3.0, 5.0, 8.0] {
        graph.run(unrelated, 1, &[]).unwrap();
        assert_eq!(graph.run(report, 1, &[]).unwrap().scalar(report), Ok(-fibonacci));
    }
}

#[test]
fn the_value_that_a_state_carries_can_be_the_entry() {
    let (mut graph, total) = (graph(), parameter_of(vec![0.0], &[]));
    let (state, one) = (graph.state("total", total, false), graph.scalar(1.0));
    let next = graph.add(state, one);
    graph.carry(state, next);
    plan(&mut graph);
    for count in [1.0, 2.0, 3.0] {
        assert_eq!(graph.run(next, 1, &[]).unwrap().scalar(next), Ok(count));
    }
}

#[test]
fn a_reverse_pass_reports_gradients_and_changes_no_weight() {
    let (mut graph, weights) = (graph(), parameter_of(vec![3.0], &[1]));
    let x = graph.input_with("x", tensor(0, &[1]).descriptor(), InputFlags::DIFFERENTIABLE);
    let weight = graph.parameter("w", weights);
    let product = graph.mul(x, weight);
    let saliency = graph.backward(product, None, false);
    let x_gradient = graph.gradient(x);
    let step = graph.sgd(product, &OptimizerOptions::new(0.25));
    let weight_gradient = graph.gradient(weight);
    plan(&mut graph);
    let inputs = [(x, tensor_of(vec![2.0f32], &[1]))];
    assert_eq!(graph.run(saliency, 1, &inputs).unwrap().scalar(x_gradient), Ok(3.0));
    assert_eq!(graph.run(x_gradient, 1, &inputs).err(), Some(Error::WrongNode));
    assert_eq!(graph.run(step, 1, &inputs).unwrap().scalar(weight_gradient), Ok(2.0));
    assert_eq!(contents(weights), [2.5]);
    assert_eq!(graph.run(saliency, 1, &inputs).unwrap().scalar(x_gradient), Ok(2.5));
}

#[test]
fn dropping_a_run_finishes_it_and_forgetting_one_locks_the_graph() {
    let (mut graph, weights) = (graph(), parameter_of(vec![1.0], &[]));
    let weight = graph.parameter("w", weights);
    let loss = graph.mul(weight, weight);
    let step = graph.sgd(loss, &OptimizerOptions::new(0.25));
    plan(&mut graph);
    let mut run = graph.start(step, 1, &[]).unwrap();
    assert_eq!((run.advance(1), run.scalar(loss)), (Ok(false), Err(Error::Running)));
    drop(run);
    assert_eq!(contents(weights), [0.5]);
    std::mem::forget(graph.start(step, 1, &[]).unwrap());
    assert_eq!(graph.run(step, 1, &[]).err(), Some(Error::Running));
}

#[test]
fn graphs_on_two_threads_give_the_results_that_they_give_alone() {
    let train = |seed: u64| {
        let (mut graph, weights) = (graph(), parameter(seed, &[16, 16]));
        let (x, weight) = (graph.input("x", DType::F32, &[8, 16]), graph.parameter("w", weights));
        let hidden = graph.linear(x, weight, None);
        let dropped = graph.dropout(hidden, 0.2, 1);
        let loss = graph.mse_loss(dropped, x);
        let step = graph.adam(loss, &OptimizerOptions::new(0.01));
        plan(&mut graph);
        (0..200).for_each(|round| drop(graph.run(step, 8, &[(x, tensor(round, &[8, 16]))]).unwrap()));
        all_bits(&[weights])
    };
    let together =
        [1, 2].map(|seed| std::thread::spawn(move || train(seed))).map(|thread| thread.join().unwrap());
    assert_eq!(together, [1, 2].map(train));
}

#[test]
fn an_entry_built_on_a_gradient_fails_exactly_when_its_output_does() {
    let mut outcomes = std::collections::HashSet::new();
    for seed in 0..200 {
        let (mut random, mut graph) = (fastrand::Rng::with_seed(seed), graph());
        let (x, indices) = (graph.input("x", DType::F32, &[4, 4]), graph.input("i", DType::I32, &[4]));
        let weight = graph.parameter("w", parameter(seed, &[4, 4]));
        let output = match seed % 4 {
            0 => graph.index_select(weight, random.i32(0..2), indices),
            1 => graph.matmul(weight, x),
            2 => {
                let columns = graph.reshape(indices, &[-1, 1]);
                graph.gather(weight, 1, columns)
            }
            _ => {
                let logits = graph.linear(x, weight, None);
                graph.cross_entropy(logits, indices)
            }
        };
        let shape = graph.descriptor(output).unwrap();
        let given = graph.frozen("given", tensor(seed, shape.shape()));
        graph.backward(output, Some(given), false);
        let gradient = graph.gradient(weight);
        let entry = if random.bool() { graph.neg(gradient) } else { graph.group(&[gradient]) };
        plan(&mut graph);

        let chosen = (0..4).map(|_| if random.u8(..8) == 0 { 70 } else { random.i32(0..4) }).collect();
        let inputs = [(x, tensor(seed, &[4, 4])), (indices, tensor_of::<i32>(chosen, &[4]))];
        // The given gradient has no batch axis, so only an output without one can follow a short batch.
        let batch = if shape.shape().is_empty() || seed % 4 == 1 { random.usize(1..=4) } else { 4 };
        let expected = graph.run(output, batch, &inputs).err();
        assert_eq!(graph.run(entry, batch, &inputs).err(), expected, "seed {seed}");
        outcomes.insert(expected);
    }
    assert_eq!(outcomes, [None, Some(Error::Index), Some(Error::Label), Some(Error::Batch)].into());
}
