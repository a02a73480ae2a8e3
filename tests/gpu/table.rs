//! The table of op cases and the reference models, against PyTorch.

use crate::devices::on_each;
use crate::harness::{Backend, Layout, Tolerance, accuracy, dropout, extremes, ops, training};

/// The tolerance that docs/gpu.md states.
pub const TOLERANCE: Tolerance = Tolerance { relative: 2e-5, absolute: 4e-6 };

fn on_each_backend(check: impl Fn(&Backend)) {
    on_each(|device| {
        check(&Backend {
            place: &|graph| graph.set_device(device),
            fetch: &|graph| graph.download(),
            tolerance: TOLERANCE,
        });
    });
}

#[test]
fn ops_match_pytorch_on_mixed_strides() {
    on_each_backend(|backend| ops::check_graph(backend, &ops::table(), &[Layout::Mixed]));
}

#[test]
fn ops_match_pytorch_when_they_may_overwrite_operands() {
    on_each_backend(|backend| ops::check_in_arena(backend, &ops::table()));
}

#[test]
#[ignore = "slow on a software device"]
fn ops_and_models_match_pytorch_in_every_other_way() {
    on_each_backend(|backend| {
        let table = ops::table();
        ops::check_graph(backend, &table, &Layout::ALL[..Layout::ALL.len() - 1]);
        ops::check_short_batch(backend, &table, &Layout::ALL);
        ops::check_lone_gradients(backend, &table);
        training::check(backend, &training::table(), &[Layout::Dense, Layout::ChannelsLast]);
    });
}

#[test]
fn models_and_optimizers_follow_pytorch_for_twenty_steps() {
    on_each_backend(|backend| training::check(backend, &training::table(), &[Layout::Mixed]));
}

#[test]
fn dropout_keeps_its_properties() {
    on_each_backend(|backend| {
        dropout::check_rate_scale_and_gradient(backend);
        dropout::check_seeding(backend);
        dropout::check_predicting(backend);
    });
}

#[test]
fn long_data_with_an_offset_keeps_its_precision() {
    on_each_backend(|backend| {
        accuracy::check_reductions(backend, 4.0);
        accuracy::check_norms(backend);
        accuracy::check_losses_and_pools(backend, 4.0);
        accuracy::check_gelu_tail(backend);
    });
}

#[test]
fn extreme_values_overflow_late_and_never_reach_the_weights() {
    on_each_backend(|backend| {
        extremes::check_squares(backend);
        extremes::check_steps(backend, 60);
    });
}
