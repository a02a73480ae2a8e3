//! The harness's op cases and reference models, compiled.

use crate::files::save;
use crate::graphs::{dirty, parameter_of};
use crate::harness::training::{self, LENIENCE, Training};
use crate::harness::{Array, Backend, Buffer, Case, Layout, Outcome, Tolerance, check_all, ops, vocabulary};
use crate::net::*;
use crate::pair::{Pair, plain};
use baretensor::exchange::compiler::{CompileOptions, Instance, Port, Program};
use baretensor::{DType, InputFlags, Node, Tensor};

const USUAL: Tolerance = Backend::CPU.tolerance;
const NODES: usize = 128;

fn operand(position: usize) -> &'static str {
    position.to_string().leak()
}

/// What is added to an operand so that it is trained.
fn offset(position: usize) -> &'static str {
    format!("offset.{position}").leak()
}

fn leaked(array: &Array) -> Tensor<'static> {
    let bytes = dirty(array.bytes.len());
    bytes.copy_from_slice(&array.bytes);
    Tensor::wrap(bytes, baretensor::Descriptor::new(array.dtype, &array.shape).unwrap()).unwrap()
}

/// What the operands that are not states are.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Leaves {
    /// Unbatched inputs, with seeded strides.
    Inputs,
    Frozen,
    /// Inputs with seeded strides and two spare rows, where the case has a batch.
    Batched,
}

/// Records the case's op. Each operand in `trained` has a parameter of zeros added to it.
fn record(net: &mut Net, case: &Case, leaves: Leaves, trained: &[usize]) -> Node {
    let leaf = |(position, array): (usize, &Array)| {
        let (name, is_batched) =
            (operand(position), leaves == Leaves::Batched && case.batched.contains(&position));
        let layout = Layout::Random(case.number as u64).of(position);
        let leaf = if case.states.iter().any(|state| state.0 == position) {
            net.state(name, parameter_of(array.floats(), &array.shape), false)
        } else if leaves == Leaves::Frozen {
            net.frozen(name, leaked(array))
        } else if is_batched {
            let buffer = Buffer::for_batch(array, layout, Some(array.shape[0] + 2));
            net.input_with(name, &buffer.largest, InputFlags::NONE)
        } else {
            net.input_with(name, &Buffer::new(array, layout).largest, InputFlags::UNBATCHED)
        };
        if !trained.contains(&position) {
            return leaf;
        }
        let shape = &array.shape[usize::from(is_batched)..];
        let zeros = net.parameter(offset(position), parameter_of(vec![0.0; shape.iter().product()], shape));
        net.add(leaf, zeros)
    };
    let operands: Vec<Node> = case.operands.iter().enumerate().map(leaf).collect();
    vocabulary::record(&case.op, net, &operands, &case.arguments)
}

fn values_for(ports: &[Port], case: &Case) -> Vec<Tensor<'static>> {
    let array = |port: &Port| {
        port.name
            .parse()
            .map_or_else(|_| case.seed.as_ref().unwrap(), |position: usize| &case.operands[position])
    };
    ports.iter().map(|port| leaked(array(port))).collect()
}

#[test]
fn every_op_gives_pytorchs_result_when_it_runs_and_when_it_is_folded() {
    let ways =
        |case: &Case| if case.states.is_empty() { vec![Leaves::Inputs, Leaves::Frozen] } else { vec![] };
    check_all(&ops::table(), ways, |case, &leaves| {
        let file = file_of(NODES, |net| {
            // An output is never folded, so the op gets a user.
            let result = record(net, case, leaves, &[]);
            let view = net.stop_gradient(result);
            net.output("result", view)
        });
        let options = CompileOptions { without_passes: leaves == Leaves::Inputs, ..predicting() };
        let program = Program::compile(&file, &options)?;
        let outputs =
            Instance::new(&program)?.predict(&values_for(program.predict_ports().unwrap().0, case))?;
        case.result.require(&plain(outputs[0].view()), USUAL, "the result")
    });
}

/// A step refuses what is not finite, in an input, the loss or a gradient.
fn can_train(case: &Case) -> bool {
    let gradients = case.gradients.iter().map(|(_, expected)| &expected.0);
    let mut arrays = case.operands.iter().chain([&case.result.0]).chain(gradients);
    !case.gradients.is_empty()
        && arrays
            .all(|array| array.dtype != DType::F32 || array.floats().iter().all(|value| value.abs() < 1e30))
}

fn differentiable(case: &Case) -> Vec<usize> {
    case.gradients.iter().map(|&(position, _)| position).collect()
}

/// With a negated loss and a rate of 1, a step from zeros leaves the gradients.
#[test]
fn every_op_gives_pytorchs_gradients() {
    check_all(
        &ops::table(),
        |case| Vec::from_iter(can_train(case).then_some(())),
        |case, ()| {
            let file = file_of(NODES, |net| {
                let result = record(net, case, Leaves::Inputs, &differentiable(case));
                let seed = net.unbatched("seed", DType::F32, &case.result.0.shape);
                let (product, sign) = (net.mul(result, seed), net.scalar(-1.0));
                let total = net.sum(product, &[], false);
                let loss = net.mul(total, sign);
                net.sgd(loss, &baretensor::OptimizerOptions::new(1.0))
            });
            let program = Program::compile(&file, &training())?;
            let mut instance = Instance::new(&program)?;
            instance.train(1, &values_for(program.train_inputs().unwrap().0, case))?;
            let gradients = case.gradients.iter().map(|(position, expected)| (offset(*position), expected));
            let states = case.states.iter().map(|(position, expected)| (operand(*position), expected));
            gradients
                .chain(states)
                .try_for_each(|(name, expected)| expected.require(&plain(instance.read(name)?), USUAL, name))
        },
    );
}

#[test]
fn every_op_gives_the_graphs_bits_in_each_short_batch() {
    let ways = |case: &Case| Vec::from_iter((can_train(case) && !case.batched.is_empty()).then_some(()));
    check_all(&ops::table(), ways, |case, ()| {
        // One operand is trained, so that the others keep their strides.
        let trained = differentiable(case)[case.number % case.gradients.len()];
        let file = file_of(NODES, |net| {
            let result = record(net, case, Leaves::Batched, &[trained]);
            let bent = net.sin(result);
            let loss = net.sum(bent, &[], false);
            net.descend(loss)
        });
        let mut pair = Pair::new(file, &without_passes(&training()))?;
        let ports = pair.program.train_inputs().unwrap().0;
        for samples in 1..=file.largest_batch().min(7) {
            let mut inputs = pair.draw_batch(samples);
            // Zero suits every label and index, and positive floats suit every function.
            for (input, port) in inputs.iter_mut().zip(ports) {
                match port.layout.dtype() {
                    DType::F32 => {
                        input.buffer.as_bytes_mut().chunks_mut(4).for_each(|float| float[3] &= 0x7f)
                    }
                    DType::Bool => {}
                    _ => input.buffer.as_bytes_mut().fill(0),
                }
            }
            _ = pair.train_on(samples, &inputs)?;
            pair.require_same_tensors()?;
        }
        Ok(())
    });
}

fn follow(reference: &Training, layout: Layout, options: &CompileOptions) -> Outcome {
    let tolerance = Tolerance { relative: USUAL.relative * LENIENCE, absolute: USUAL.absolute * LENIENCE };
    let file = reference.with_graph(layout, save)?;
    let program = Program::compile(&file, options)?;
    let mut instance = Instance::new(&program)?;
    let steps = reference.rates.iter().zip(&reference.losses).zip(reference.batches.iter().cycle());
    for (step, ((&rate, &expected), batch)) in steps.enumerate() {
        instance.set_learning_rate(rate)?;
        let loss = instance.train(batch[0].shape[0], &batch.iter().map(leaked).collect::<Vec<_>>())?;
        if !tolerance.accepts(loss, expected) {
            return Err(format!("the loss of step {step} is {loss}, not {expected}").into());
        }
    }
    // PyTorch's recurrent state has seen one more run, which only computed a loss.
    reference.after.iter().filter(|(name, _)| !matches!(name.as_str(), "hidden" | "cell")).try_for_each(
        |(name, expected)| {
            plain(instance.read(name).or_else(|_| file.tensor(name))?).require_near(expected, tolerance, name)
        },
    )
}

#[test]
fn models_and_optimizers_follow_pytorch_for_twenty_steps() {
    let ways = |_: &Training| vec![(Layout::Dense, training()), (Layout::Mixed, without_passes(&training()))];
    check_all(&training::table(), ways, |reference, (layout, options)| follow(reference, *layout, options));
}
