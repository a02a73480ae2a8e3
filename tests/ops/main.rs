//! The graph and the eager ops against PyTorch, NumPy and f64 formulas.
//! `make case-fixtures` regenerates the expected values.

mod eager;
#[allow(dead_code, reason = "it serves the graph's tests too")]
#[path = "../graph/support.rs"]
mod graphs;
mod harness;
mod signal;
mod spatial;

use harness::{Backend, Layout, accuracy, dropout, extremes, ops, training};

#[test]
fn graph_ops_match_pytorch_on_dense_operands() {
    ops::check_graph(&Backend::CPU, &ops::table(), &[Layout::Dense]);
}

#[test]
fn graph_ops_match_pytorch_on_strided_operands() {
    ops::check_graph(&Backend::CPU, &ops::table(), &Layout::ALL[1..]);
}

#[test]
fn graph_ops_match_pytorch_in_a_short_batch() {
    ops::check_short_batch(&Backend::CPU, &ops::table(), &Layout::ALL);
}

#[test]
fn graph_ops_match_pytorch_when_they_may_overwrite_operands() {
    ops::check_in_arena(&Backend::CPU, &ops::table());
}

#[test]
fn each_gradient_matches_pytorch_when_it_is_the_only_one() {
    ops::check_lone_gradients(&Backend::CPU, &ops::table());
}

#[test]
fn eager_ops_match_pytorch_on_any_strides() {
    ops::check_eager(&ops::table(), &Layout::ALL);
}

#[test]
fn models_and_optimizers_follow_pytorch_for_twenty_steps() {
    training::check(&Backend::CPU, &training::table(), &[Layout::Dense, Layout::ChannelsLast, Layout::Mixed]);
}

#[test]
fn dropout_zeroes_at_its_rate_and_gives_the_gradient_the_same_mask() {
    dropout::check_rate_scale_and_gradient(&Backend::CPU);
}

#[test]
fn dropout_masks_repeat_for_a_seed_and_are_otherwise_independent() {
    dropout::check_seeding(&Backend::CPU);
}

#[test]
fn dropout_changes_nothing_when_predicting() {
    dropout::check_predicting(&Backend::CPU);
}

#[test]
fn long_reductions_with_an_offset_are_within_two_ulp() {
    accuracy::check_reductions(&Backend::CPU, 2.0);
}

#[test]
fn norms_keep_their_precision_and_turn_constants_into_zero() {
    accuracy::check_norms(&Backend::CPU);
}

#[test]
fn long_losses_and_pools_are_within_two_ulp() {
    accuracy::check_losses_and_pools(&Backend::CPU, 2.0);
}

#[test]
fn gelu_keeps_its_digits_in_the_lower_tail() {
    accuracy::check_gelu_tail(&Backend::CPU);
}

#[test]
fn squares_overflow_only_with_their_result() {
    extremes::check_squares(&Backend::CPU);
}

#[test]
fn steps_follow_f64_or_stop_and_never_store_what_is_not_finite() {
    extremes::check_steps(&Backend::CPU, 600);
}
