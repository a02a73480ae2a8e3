//! Lays operands out in guarded memory, runs ops and models on any back end, and compares the results.
//! Other test binaries include this module by its path.

pub mod accuracy;
mod array;
mod case;
pub mod dropout;
pub mod extremes;
mod fixture;
mod memory;
mod models;
pub mod ops;
pub mod training;
mod trial;
pub mod vocabulary;

pub use array::{Array, Tolerance, groups};
use baretensor::{DType, Graph, Node, Run};
pub use case::{Case, Expected, Precision};
pub use memory::{Buffer, Guarded, Layout};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// What went wrong in a case.
pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// Where the graphs run.
#[derive(Clone, Copy)]
pub struct Backend<'h> {
    /// Called on each graph once it is planned.
    pub place: &'h dyn Fn(&mut Graph) -> baretensor::Result<()>,
    /// Called before parameters and states are read from the caller's memory.
    pub fetch: &'h dyn Fn(&mut Graph) -> baretensor::Result<()>,
    /// The error allowed in one op's result or gradient.
    pub tolerance: Tolerance,
}

impl Backend<'_> {
    pub const CPU: Backend<'static> = Backend {
        place: &|_| Ok(()),
        fetch: &|_| Ok(()),
        tolerance: Tolerance { relative: 1e-5, absolute: 2e-6 },
    };
}

/// Checks every item in every way, then fails with the first failure of each item.
pub fn check_all<Item: std::fmt::Display, Way: std::fmt::Debug>(
    items: &[Item],
    ways: impl Fn(&Item) -> Vec<Way>,
    check: impl Fn(&Item, &Way) -> Outcome,
) {
    let (mut checks, mut failures) = (0, Vec::new());
    for item in items {
        failures.extend(ways(item).iter().find_map(|way| {
            checks += 1;
            let outcome = catch_unwind(AssertUnwindSafe(|| check(item, way)));
            let error = outcome.unwrap_or_else(|_| Err("panicked".into())).err()?;
            Some(format!("{item}, {way:?}: {error}"))
        }));
    }
    assert!(checks > 0, "no case was checked");
    assert!(
        failures.is_empty(),
        "{} of {} cases failed:\n{}",
        failures.len(),
        items.len(),
        failures.join("\n")
    );
    println!("{checks} checks of {} cases passed", items.len());
}

/// Puts the graph's own account of an error in its place.
fn explained<T>(outcome: baretensor::Result<T>, graph: &Graph) -> Outcome<T> {
    outcome.map_err(|error| format!("{error:?}: {}", graph.error_message()).into())
}

/// The f32 value that a run gave `node`.
fn value_of(run: &Run, node: Node, shape: &[usize], what: &str) -> Outcome<Array> {
    let mut out = Buffer::output(DType::F32, shape, Layout::Dense);
    run.copy_to(node, &mut out.tensor_mut()).map_err(|error| format!("{what}: {error}"))?;
    out.read()
}

fn require_value(run: &Run, node: Node, expected: &Array, tolerance: Tolerance, what: &str) -> Outcome {
    value_of(run, node, &expected.shape, what)?.require_near(expected, tolerance, what)
}

/// Counts the storage that `record` needs with none given, records in exactly that, plans in a dirty arena of
/// exactly the reported size, and calls `exercise`. Guard bytes surround both.
pub fn with_graph<'a, Nodes, T>(
    backend: &Backend,
    record: impl Fn(&mut Graph<'a>) -> Nodes,
    [storage, arena]: &'a mut [Guarded; 2],
    exercise: impl FnOnce(&mut Graph<'a>, Nodes) -> Outcome<T>,
) -> Outcome<T> {
    let mut counter = Graph::new(&mut [])?;
    record(&mut counter);
    let (storage, storage_guards) = storage.split(counter.storage_bytes());
    let mut graph = Graph::new(storage)?;
    let nodes = record(&mut graph);
    let arena_bytes = explained(graph.arena_bytes(), &graph)?;
    if graph.storage_bytes() != counter.storage_bytes() {
        return Err("the storage needed depends on the storage given".into());
    }
    let (arena, arena_guards) = arena.split(arena_bytes);
    explained(graph.plan(arena).and_then(|()| (backend.place)(&mut graph)), &graph)?;
    let result = exercise(&mut graph, nodes)?;
    storage_guards.check("the storage").and(arena_guards.check("the arena")).map(|()| result)
}
