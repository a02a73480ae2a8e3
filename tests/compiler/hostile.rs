//! Files that are valid but unkind. Each is compiled or refused with its cause, in memory that suits it.

use crate::files::open;
use crate::forge::{self, Forge, number, reseal, text};
use crate::harness::{Outcome, check_all};
use crate::net::*;
use baretensor::exchange::Array;
use baretensor::exchange::compiler::{
    CompileOptions, Instance, Loss, Port, Program, Sources, TrainingOptions,
};
use baretensor::format::Model;
use baretensor::{DType, Descriptor, Error, Flags, InputFlags, Node};
use fastrand::Rng;
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

const MIB: usize = 1 << 20;

thread_local! {
    /// The bytes that this thread holds, and the most that it has held.
    static HELD: Cell<[isize; 2]> = const { Cell::new([0; 2]) };
}

struct Counting;

fn count(bytes: isize) {
    let [now, peak] = HELD.get();
    HELD.set([now + bytes, peak.max(now + bytes)]);
}

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        // SAFETY: the caller gives a layout that is not empty.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, address: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        // SAFETY: the block came from `System`, with this layout.
        unsafe { System.dealloc(address, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// `work` may hold at most this many bytes at once.
#[track_caller]
fn within<T>(bytes: usize, work: impl FnOnce() -> T) -> T {
    HELD.set([0; 2]);
    let result = work();
    let [_, peak] = HELD.get();
    assert!(peak as usize <= bytes, "it took {peak} bytes");
    result
}

fn zeros(ports: &[Port], samples: usize) -> Vec<Array> {
    let zeros = |port: &Port| {
        let mut shape = port.layout.shape().to_vec();
        shape.iter_mut().take(port.is_batched.into()).for_each(|rows| *rows = samples.min(*rows));
        Array::zeros(port.layout.dtype(), &shape).unwrap()
    };
    ports.iter().map(zeros).collect()
}

/// Compiles the file, prints it and runs it. Gives whether it compiled.
fn survive(file: Model, options: &CompileOptions) -> Outcome<bool> {
    let program = match Program::compile(&file, options) {
        Ok(program) => program,
        // The loader has no more to say of a broken file.
        Err(error) if error == error.kind().into() && error.kind() != Error::Malformed => {
            return Err(format!("no cause is given for {error:?}").into());
        }
        Err(_) => return Ok(false),
    };
    let inputs = program
        .predict_ports()
        .map(|ports| ports.0)
        .into_iter()
        .chain(program.train_inputs().map(|ports| ports.0));
    let is_small = program.ram_bytes() < MIB
        && inputs.flatten().all(|port| port.layout.len().max(port.layout.required_bytes()) < MIB / 16);
    let sources =
        Sources::new(&program, "net", is_small).or_else(|_| Sources::new(&program, "net", false))?;
    assert_eq!([sources.c().len(), sources.rust().len()], [2, 1]);
    if is_small {
        let mut instance = Instance::new(&program)?;
        if let Some((ports, batches)) = program.train_inputs() {
            for samples in [*batches.start(), *batches.end()] {
                _ = instance
                    .train(samples, &zeros(ports, samples).iter().map(Array::view).collect::<Vec<_>>());
            }
        }
        if let Some((ports, _)) = program.predict_ports() {
            _ = instance.predict(&zeros(ports, usize::MAX).iter().map(Array::view).collect::<Vec<_>>());
        }
    }
    Ok(true)
}

/// Changes a few bytes of the nodes, which come before the first tensor, and mends the CRC.
fn mutated(file: Model, random: &mut Rng) -> Vec<u8> {
    let mut bytes = file.as_bytes().to_vec();
    let (first_name, _) = file.tensors().next().unwrap();
    let nodes = forge::VERSION + 9..first_name.as_ptr().addr() - file.as_bytes().as_ptr().addr();
    for _ in 0..random.usize(1..3) {
        let byte = &mut bytes[random.usize(nodes.clone())];
        *byte = match random.u8(..4) {
            0 => byte.wrapping_add(1),
            1 => byte.wrapping_sub(1),
            2 => random.u8(..8),
            _ => random.u8(..128),
        };
    }
    reseal(&mut bytes);
    bytes
}

#[test]
fn mutated_files_compile_and_run_or_are_refused_with_a_cause() {
    let compiled = Cell::new(0);
    let seeds: Vec<u64> = (0..60).collect();
    check_all(
        &seeds,
        |_| vec![()],
        |&seed, ()| {
            let ((file, options), mut random) = (crate::random_graphs::model(seed)?, Rng::with_seed(seed));
            let files =
                std::iter::repeat_with(|| mutated(file, &mut random)).filter_map(|bytes| open(&bytes).ok());
            for (index, file) in files.take(12).enumerate() {
                let options = match index % 4 {
                    0 => without_passes(&options),
                    1 => at_batch(3, options.clone()),
                    _ => options.clone(),
                };
                compiled.set(compiled.get() + usize::from(within(16 * MIB, || survive(file, &options))?));
            }
            Ok(())
        },
    );
    assert!(compiled.get() > 100, "only {} files compiled", compiled.get());
}

#[test]
fn a_file_of_eight_thousand_nodes_compiles() {
    let file = file_of(40_000, |net| {
        let mut y = net.floats("x", &[2, 4]);
        for layer in 0..1600 {
            let weight = net.trained(format!("layer{layer}.weight").leak(), &[4, 4]);
            let (product, bias) =
                (net.matmul(y, weight), net.trained(format!("layer{layer}.bias").leak(), &[4]));
            let sum = net.add(product, bias);
            y = net.relu(sum);
        }
        net.output("y", y);
        let loss = net.energy(y);
        net.descend(loss)
    });
    within(64 * MIB, || assert!(kernels(&compile(file, &training())).len() > 8000));
}

/// Each state is needed only by the carry of the one before, so finding them all takes a sweep for each.
#[test]
fn a_long_delay_line_compiles() {
    let file = file_of(2100, |net| {
        let x = net.floats("x", &[1]);
        let states: Vec<Node> =
            (0..1000).map(|index| net.recurrent(format!("tap{index}").leak(), &[1], false)).collect();
        let y = net.add(x, states[0]);
        net.output("y", y);
        for pair in states.windows(2) {
            net.carry(pair[0], pair[1]);
        }
    });
    within(64 * MIB, || assert!(kernels(&compile(file, &predicting())).len() > 2000));
}

fn chain(batch: usize, layers: usize) -> Model<'static> {
    file_of(8 * layers + 16, |net| {
        let (x, weight) = (net.floats("x", &[batch, 4]), net.trained("weight", &[4, 4]));
        let first = net.linear(x, weight, None);
        let y = (0..layers).fold(first, |y, _| net.tanh(y));
        let loss = net.energy(y);
        net.descend(loss)
    })
}

#[test]
fn a_batch_of_thousands_takes_no_more_steps_than_one_of_a_few() {
    let [few, many] = [4, 4096].map(|batch| within(MIB, || compile(chain(batch, 2), &training())));
    assert_eq!((kernels(&many), many.train_inputs().unwrap().1), (kernels(&few), 1..=4096));
}

#[test]
fn batches_too_large_to_compile_are_refused() {
    assert_refused(chain(70_000, 1), &training(), "at most 65535 samples");
    assert_refused(chain(4, 1), &at_batch(0, training()), "the batch is 0");
    within(16 * MIB, || assert_refused(chain(60_000, 500), &training(), "lower it with --batch"));
    assert!(compile(chain(70_000, 1), &at_batch(2, training())).ram_bytes() < 1024);
}

#[test]
fn folding_holds_few_copies_of_a_large_weight() {
    type Record = fn(&mut Net, Node, Node) -> Node;
    let records: [Record; 2] = [
        |net, x, weight| {
            let last = (0..200).fold(weight, |weight, _| net.neg(weight));
            net.mul(x, last)
        },
        |net, x, weight| {
            (0..200).fold(x, |y, _| {
                let negated = net.neg(weight);
                net.mul(y, negated)
            })
        },
    ];
    for record in records {
        let file = file_of(512, |net| {
            let (x, weight) = (net.floats("x", &[1]), net.constant("weight", &[MIB / 64]));
            let y = record(net, x, weight);
            net.output("y", y)
        });
        assert_eq!(within(2 * MIB, || compile(file, &predicting())).weight_bytes(), MIB / 16);
    }
}

#[test]
fn views_that_stand_for_huge_tensors_cost_nothing_to_compile() {
    let file = file(|net| {
        let (x, one) = (net.floats("x", &[1, 20_000]), net.positive("one", 1));
        let (weight, vector) = (net.broadcast(one, &[20_000, 20_000]), net.broadcast(one, &[20_000]));
        let (y, total) = (net.linear(x, weight, None), net.sum(weight, &[], false));
        let moments = net.positive("moments", 20_000);
        let normal = net.frozen_batch_norm(y, vector, moments, None, None, 1e-5);
        let y = net.add(normal, total);
        net.output("y", y)
    });
    within(2 * MIB, || kernels(&compile(file, &predicting())));
}

#[test]
fn a_self_test_holds_an_inputs_buffer_and_is_refused_if_that_is_huge() {
    let strided = |length: usize, stride: isize| {
        let file = file(|net| {
            let layout =
                Descriptor::with_layout(DType::F32, &[length], Some(&[stride]), Flags::NONE).unwrap();
            let x = net.input_with("x", &layout, InputFlags::UNBATCHED);
            let first = net.select(x, 0, 0);
            net.output("y", first)
        });
        let program = compile(file, &predicting());
        within(MIB, || Sources::new(&program, "net", true).map(|sources| sources.self_test_bytes()))
    };
    assert_eq!(strided(1 << 28, 0), Ok(16));
    assert!(strided(2, 1 << 26).unwrap_err().to_string().contains("the self-test's inputs"));
}

#[test]
fn programs_beyond_the_limits_are_refused() {
    let huge = file(|net| {
        let x = net.floats("x", &[1]);
        let repeated = net.broadcast(x, &[1 << 28]);
        net.output("y", repeated)
    });
    within(MIB, || assert_refused(huge, &predicting(), "the RAM would take"));
    let wide = file(|net| {
        let x = net.floats("x", &[1]);
        for output in 0..120 {
            let y = net.neg(x);
            net.output(format!("y{output}").leak(), y);
        }
    });
    assert_refused(wide, &predicting(), "121 inputs and outputs");
}

/// The head's calls would take each feature as an input of its own.
#[test]
fn a_head_with_too_many_features_trains_without_calls_of_its_own() {
    for (features, has_calls) in [(117, true), (120, false), (2000, false)] {
        let file = file_of(8 * features, |net| {
            let (x, scale) = (net.floats("x", &[2, 1]), net.constant("scale", &[1]));
            let bias = net.trained("bias", &[1]);
            let y = (0..features).fold(bias, |sum, _| {
                let feature = net.mul(x, scale);
                net.add(sum, feature)
            });
            net.output("y", y);
            let loss = net.energy(y);
            net.descend(loss)
        });
        let options = training_with(TrainingOptions { only: vec!["bias".into()], ..Default::default() });
        let program = within(64 * MIB, || compile(file, &options));
        let (_, header) = Sources::new(&program, "net", false).unwrap().c().remove(0);
        assert_eq!([header.contains("net_train("), header.contains("net_train_head(")], [true, has_calls]);
    }
}

#[test]
fn a_file_with_nothing_to_compute_is_refused() {
    let only_a_group = file(|net| {
        let x = net.floats("x", &[1]);
        let group = net.group(&[x]);
        net.output("group", group)
    });
    assert_refused(only_a_group, &predicting(), "outputs are groups");
    assert_refused(open(&Forge::default().ones("weight", &[2]).file()).unwrap(), &predicting(), "no graph");
}

/// A step's words hold a batch in 16 bits, and a program that repeats one sample sizes its inputs by the file's batch.
#[test]
fn an_input_with_a_larger_batch_than_the_files_is_refused() {
    const PARAMETER: u64 = 2;
    const MUL: u64 = 32;
    for rows in [8, 70_000] {
        let product = forge::node(MUL, &[0, 1], &[], &[text(4, "y"), number(5, 1)]);
        let nodes = [forge::input("x", &[rows, 2]), forge::node(PARAMETER, &[], &[], &[]), product];
        let file = open(&Forge::graph(&nodes).ones("weight", &[2]).file()).unwrap();
        let options = training_with(TrainingOptions { loss: Some(Loss::Mse), ..Default::default() });
        for options in [at_batch(2, options.clone()), options] {
            assert_refused(file, &options, &format!("tensor \"x\": its batch is {rows}"));
        }
    }
}

/// No two axes of these operands merge, so their steps have the most words that any can.
#[test]
fn tensors_of_the_highest_rank_compile() {
    let file = file(|net| {
        let (x, weight) = (net.floats("x", &[2; 6]), net.trained("weight", &[2; 5]));
        let places = net.input("places", DType::U8, &[2; 6]);
        let turned = net.permute(x, &[0, 5, 4, 3, 2, 1]);
        let (sum, none) = (net.add(turned, weight), None);
        let twisted = net.permute(sum, &[0, 2, 1, 4, 3, 5]);
        let results = [
            net.matmul(twisted, turned),
            net.softmax(twisted, 2),
            net.layer_norm(twisted, 5, Some(weight), none, 0.1),
            net.normalized("norm", twisted, [None; 2]),
            net.variance(twisted, &[1, 3, 5], 0, true),
            net.gather(twisted, 3, places),
            net.pad(twisted, &[0, 0, 1, 0, 1, 0], &[0; 6], 0.0),
            net.reshape(twisted, &[-1, 4, 8]),
            net.dropout(twisted, 0.5, 1),
            net.soft_cross_entropy(twisted, turned),
        ];
        let losses = results.map(|result| net.energy(result));
        let loss = losses.into_iter().reduce(|total, loss| net.add(total, loss)).unwrap();
        net.descend(loss)
    });
    let mut pair = crate::pair::Pair::new(file, &without_passes(&training())).unwrap();
    for samples in 1..=2 {
        let mut inputs = pair.draw_batch(samples);
        inputs[1].buffer.as_bytes_mut().iter_mut().for_each(|place| *place %= 2);
        pair.train_on(samples, &inputs).unwrap().unwrap();
        pair.require_same_tensors().unwrap();
    }
}
