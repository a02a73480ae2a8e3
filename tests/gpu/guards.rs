//! Bad data stops a step as on the CPU, and leaves no trace.

use crate::devices::on_each;
use crate::learner::{Batch, Learner, batch};
use crate::support::*;
use baretensor::Error;
use baretensor::device::Device;

fn assert_stops_as_on_the_cpu(error: Error, spoil: impl Fn(&mut Batch)) {
    on_each(|device| {
        let [mut cpu, mut undisturbed, mut disturbed] = [&Device::cpu(), device, device].map(Learner::new);
        for seed in 0..4 {
            let mut bad = batch(seed + 100);
            spoil(&mut bad);
            assert_eq!([cpu.learn(bad.clone()), disturbed.learn(bad)], [Err(error); 2]);
            assert_eq!(disturbed.0.error_message().to_string(), cpu.0.error_message().to_string());
            for learner in [&mut cpu, &mut undisturbed, &mut disturbed] {
                learner.train(seed..seed + 1);
            }
        }
        assert!(disturbed.save() == undisturbed.save());
    });
}

#[test]
fn an_input_that_is_not_finite() {
    assert_stops_as_on_the_cpu(Error::NotFinite, |batch| batch.x[7] = f32::NAN);
}

#[test]
fn an_infinite_loss() {
    assert_stops_as_on_the_cpu(Error::NotFinite, |batch| batch.scale = 1e30);
}

#[test]
fn an_infinite_batch_statistic() {
    assert_stops_as_on_the_cpu(Error::NotFinite, |batch| batch.spread = 1e30);
}

#[test]
fn an_infinite_carried_value() {
    assert_stops_as_on_the_cpu(Error::NotFinite, |batch| batch.gain = 1e30);
}

#[test]
fn a_nan_gradient() {
    assert_stops_as_on_the_cpu(Error::NotFinite, |batch| batch.offset = 0.0);
}

#[test]
fn a_label_out_of_range() {
    for label in [3, -1, 1 << 32] {
        assert_stops_as_on_the_cpu(Error::Label, |batch| batch.labels[3] = label);
    }
}

#[test]
fn an_index_out_of_range() {
    for index in [4, -1] {
        assert_stops_as_on_the_cpu(Error::Index, |batch| batch.order[1] = index);
    }
}

#[test]
fn the_first_of_two_faults_is_reported() {
    assert_stops_as_on_the_cpu(Error::Index, |batch| (batch.order[0], batch.labels[0]) = (9, 9));
}

/// Kernels read an input's 32-bit indices unchecked, so the host must refuse them.
#[test]
fn indices_in_an_input_never_reach_the_device_unchecked() {
    on_each(|device| {
        let mut graph = graph();
        let indices = graph.input("indices", baretensor::DType::I32, &[2]);
        let table = graph.frozen("table", tensor_of(vec![10.0f32, 20.0], &[2]));
        let picked = graph.gather(table, 0, indices);
        plan(&mut graph);
        graph.set_device(device).unwrap();
        for bad in [2, -1, i32::MAX] {
            assert_eq!(
                graph.run(picked, 2, &[(indices, tensor_of(vec![0, bad], &[2]))]).err(),
                Some(Error::Index)
            );
        }
        let run = graph.run(picked, 2, &[(indices, tensor_of(vec![1, 0], &[2]))]).unwrap();
        assert_eq!(values(run.read(picked).unwrap()), [20.0, 10.0]);
    });
}
