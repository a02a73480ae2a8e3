//! Parameters and states on their way between the host, devices, files and checkpoints.

use crate::devices::on_each;
use crate::learner::Learner;
use crate::support::*;
use baretensor::device::Device;
use baretensor::format::{Checkpoints, LoadOptions, Model, ModelWriter, Op};
use baretensor::{DType, Descriptor, Graph, InputFlags, OptimizerOptions};
use embedded_storage::nor_flash::{ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};

#[track_caller]
fn assert_near(actual: &[f32], expected: &[f32]) {
    let is_near = |(actual, expected): (&f32, &f32)| (actual - expected).abs() <= 1e-4;
    assert!(
        actual.len() == expected.len() && actual.iter().zip(expected).all(is_near),
        "{actual:?}, not {expected:?}"
    );
}

fn trained_on_the_cpu(steps: u64) -> Vec<f32> {
    let mut learner = Learner::new(&Device::cpu());
    learner.train(0..steps);
    learner.on_host()
}

#[test]
fn a_dropped_graph_leaves_what_it_learned_in_the_tensors() {
    on_each(|device| {
        let mut learner = Learner::new(device);
        for steps in 1..=4 {
            learner.train(steps - 1..steps);
            assert_near(&learner.on_host(), &trained_on_the_cpu(steps));
        }
        let (outer, learned) = (learner.shared("outer"), contents(learner.shared("outer")));
        drop(learner);
        assert_eq!(contents(outer), learned);
    });
}

/// Below its largest batch, a run changes only some rows of a state.
#[test]
fn a_prediction_writes_its_state_back_even_if_it_is_never_advanced() {
    on_each(|device| {
        let (mut graph, totals) = (graph(), parameter_of(vec![1.0, 2.0, 3.0], &[3]));
        let (x, total) = (graph.input("x", DType::F32, &[3]), graph.state("total", totals, true));
        let sum = graph.add(x, total);
        let entry = graph.carry(total, sum);
        plan(&mut graph);
        graph.set_device(device).unwrap();
        drop(graph.start(entry, 2, &[(x, tensor_of(vec![10.0f32, 20.0], &[2]))]).unwrap());
        assert_eq!(contents(totals), [11.0, 22.0, 3.0]);
    });
}

/// One weight's gradient is NaN, and the others' are finite.
#[test]
fn the_host_sees_whatever_a_failed_step_left_on_the_device() {
    on_each(|device| {
        let [written_back, downloaded] = [false, true].map(|defers| {
            let (mut graph, tensors) =
                (graph(), [4.0, 0.0, 9.0].map(|value| parameter_of(vec![value], &[1])));
            let weights = tensors.map(|tensor| graph.parameter("", tensor));
            let all = graph.concat(&weights, 0);
            let roots = graph.sqrt(all);
            let loss = graph.sum(roots, &[], false);
            let step = graph.sgd(loss, &OptimizerOptions::new(1.0));
            plan(&mut graph);
            graph.set_device(device).unwrap();
            if defers {
                graph.defer_downloads();
            }
            _ = graph.run(step, 1, &[]);
            if defers {
                graph.download().unwrap();
            }
            let on_host = bits(tensors.into_iter().flat_map(contents));
            let on_device = graph.run(all, 1, &[]).map(|run| bits(values(run.read(all).unwrap())));
            assert_eq!(on_device.as_ref(), Ok(&on_host));
            on_host
        });
        assert_eq!(written_back, downloaded);
    });
}

#[test]
fn deferred_downloads_leave_what_is_learned_on_the_device_until_it_is_asked_for() {
    on_each(|device| {
        let mut learner = Learner::new(&Device::cpu());
        learner.0.defer_downloads();
        learner.0.set_device(device).unwrap();
        assert_eq!(learner.0.device_name(), device.name());
        learner.train(0..4);
        assert_eq!(learner.on_host(), trained_on_the_cpu(0));
        assert_near(&learner.downloaded(), &trained_on_the_cpu(4));
    });
}

#[test]
fn a_graph_moves_between_devices_part_way_through_an_accumulation() {
    on_each(|device| {
        let mut learner = Learner::new(&Device::cpu());
        learner.0.defer_downloads();
        for (next, seeds) in [(device, 0..3), (device, 3..5), (&Device::cpu(), 5..7)] {
            learner.train(seeds);
            learner.0.set_device(next).unwrap();
        }
        learner.train(7..10);
        assert_near(&learner.on_host(), &trained_on_the_cpu(10));
    });
}

/// With no download, the host has the newest weights but not the optimiser's state.
#[test]
fn upload_sends_what_the_host_has_written_and_keeps_the_optimisers_state() {
    on_each(|device| {
        let [expected, actual] = [&Device::cpu(), device].map(|device| {
            let mut learner = Learner::new(device);
            learner.train(0..3);
            learner.shared("memory").copy_from(tensor(9, &[4, 3])).unwrap();
            learner.0.upload().unwrap();
            learner.train(3..6);
            learner.downloaded()
        });
        assert_near(&actual, &expected);
    });
}

#[test]
fn upload_undoes_steps_that_were_never_downloaded_with_their_optimiser_state() {
    on_each(|device| {
        let (mut graph, weight) = (graph(), parameter_of(vec![0.0], &[]));
        let w = graph.parameter("w", weight);
        let loss = graph.neg(w);
        let mut options = OptimizerOptions::new(1.0);
        options.momentum = 0.5;
        let step = graph.sgd(loss, &options);
        plan(&mut graph);
        graph.defer_downloads();
        graph.set_device(device).unwrap();
        for then in [Graph::download, Graph::upload, Graph::download] {
            graph.run(step, 1, &[]).unwrap();
            then(&graph).unwrap();
        }
        assert_eq!(contents(weight), [1.0 + 1.5]);
    });
}

#[test]
fn a_file_saved_on_a_device_goes_on_training_anywhere() {
    on_each(|device| {
        let mut original = Learner::new(device);
        original.train(0..3);
        let file = original.save();
        let [mut here, mut on_cpu] = [device, &Device::cpu()].map(|device| Learner::load(file, device));
        for learner in [&mut original, &mut here, &mut on_cpu] {
            learner.train(3..6);
        }
        assert!(here.save() == original.save());
        assert_near(&on_cpu.on_host(), &trained_on_the_cpu(6));
    });
}

struct Flash(Vec<u8>);

impl ErrorType for Flash {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for Flash {
    const READ_SIZE: usize = 1;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        bytes.copy_from_slice(&self.0[offset as usize..][..bytes.len()]);
        Ok(())
    }

    fn capacity(&self) -> usize {
        self.0.len()
    }
}

impl NorFlash for Flash {
    const WRITE_SIZE: usize = 4;
    const ERASE_SIZE: usize = 256;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        self.0[from as usize..to as usize].fill(0xff);
        Ok(())
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        self.0[offset as usize..][..bytes.len()].copy_from_slice(bytes);
        Ok(())
    }
}

#[test]
fn a_checkpoint_rewinds_a_graph_on_a_device_bit_for_bit() {
    on_each(|device| {
        let (mut flash, mut learner) = (Flash(vec![0xff; 1 << 13]), Learner::new(device));
        let mut checkpoints = Checkpoints::new(&mut flash, 0..1 << 13).unwrap();
        learner.train(0..3);
        checkpoints.save(&mut learner.0, &[]).unwrap();
        learner.train(3..6);
        let expected = learner.save();
        learner.train(6..9);
        checkpoints.restore(&mut learner.0, &mut []).unwrap();
        learner.train(3..6);
        assert!(learner.save() == expected);
    });
}

#[test]
fn a_saved_reshape_gradient_moves_every_bit_unchanged() {
    on_each(|device| {
        let mut recorded = graph();
        let layout = Descriptor::new(DType::F32, &[1, 2, 3]).unwrap();
        let x = recorded.input_with("x", &layout, InputFlags::DIFFERENTIABLE);
        let turned = recorded.transpose(x, 1, 2);
        let flat = recorded.reshape(turned, &[6]);
        let entry = recorded.backward(flat, Some(flat), false);
        recorded.output("entry", entry);
        let gradient = recorded.gradient(x);
        recorded.output("gradient", gradient);
        let file = dirty(1 << 10);
        ModelWriter::graph(&mut recorded).unwrap().write(file).unwrap();

        let mut graph = graph();
        let options = LoadOptions::train(&[Op::ALL]);
        Model::open(file).unwrap().load(&mut graph, &options, &mut [], dirty(256)).unwrap();
        graph.set_device(device).unwrap();
        let patterns = [0x8000_0000, 1, 0x7fc0_1234, 0x7f80_0001, 0xff80_0000, 0x3f80_0000];
        let input = (graph.find("x").unwrap(), tensor_of(patterns.map(f32::from_bits).to_vec(), &[1, 2, 3]));
        let (gradient, entry) = (graph.find("gradient").unwrap(), graph.find("entry").unwrap());
        assert_eq!(bits(values(graph.run(entry, 1, &[input]).unwrap().read(gradient).unwrap())), patterns);
    });
}

/// More pairs of an entry and a batch than a device keeps ready, with scratch space that has to grow.
#[test]
fn entries_and_batches_alternate_freely() {
    on_each(|device| {
        let [expected, actual] = [&Device::cpu(), device].map(|device| {
            let mut graph = graph();
            let (x, weight) =
                (graph.input("x", DType::F32, &[12, 5]), graph.parameter("w", parameter(1, &[5, 5])));
            let mixed = graph.linear(x, weight, None);
            let shares = graph.softmax(mixed, 1);
            let loss = graph.mse_loss(shares, x);
            let step = graph.sgd(loss, &OptimizerOptions::new(0.5));
            plan(&mut graph);
            graph.set_device(device).unwrap();
            let mut trace = Vec::new();
            for rows in (1..=12).chain([12, 1, 12, 1]) {
                let input = [(x, tensor(rows as u64, &[rows, 5]))];
                let (run, mut updated) = (graph.run(step, rows, &input).unwrap(), [0.0; 25]);
                run.copy_to(weight, &mut baretensor::TensorMut::from_slice(&mut updated, &[5, 5]).unwrap())
                    .unwrap();
                trace.extend(updated.into_iter().chain(run.scalar(loss)));
                drop(run);
                trace.extend(values(graph.run(shares, rows, &input).unwrap().read(shares).unwrap()));
            }
            trace
        });
        assert_near(&actual, &expected);
    });
}

#[test]
fn an_exclusive_graph_trains_and_is_dropped_on_other_threads() {
    let train = |device: &Device| {
        let (mut graph, mut weights) = (Graph::exclusive(dirty(4096)).unwrap(), [1.0f32, -2.0]);
        let w = graph.parameter("w", baretensor::TensorMut::from_slice(&mut weights, &[2]).unwrap());
        let step = graph.sgd(graph.sum(w * w, &[], false), &OptimizerOptions::new(0.25));
        graph.plan(dirty(256)).unwrap();
        graph.set_device(device).unwrap();
        graph.run(step, 1, &[]).unwrap();
        std::thread::scope(|scope| _ = scope.spawn(move || graph.run(step, 1, &[]).map(drop).unwrap()));
        weights
    };
    on_each(|device| assert_eq!(train(device), [0.25, -0.5]));
}
