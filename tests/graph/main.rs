//! How graphs behave: errors, guards, batches, entries and memory plans. `tests/ops` checks their numbers.

mod batches;
mod builder;
mod entries;
mod errors;
mod expressions;
mod guards;
mod names;
mod planning;
mod random_graphs;
mod seeding;
mod support;
mod threads;

use support::parameter;
