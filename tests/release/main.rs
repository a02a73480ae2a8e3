//! Programs written for release 0.1.0, which must build and run against today's crate.
//!
//! Change one only for a break that CHANGELOG.md lists, and only as its upgrade step says.
//! mk/release.mk checks the other two files here: `firmware.rs` and `names.txt`.

#[allow(unused, clippy::all, reason = "the release's own text")]
mod samples;

use baretensor::device::Device;
use baretensor::{Aligned, DType, Graph, NODE_BYTES, OptimizerOptions, Parameter, Result, Tensor, TensorMut};

/// The arena's size is known only once the graph is recorded, so the arena is dropped first. That compiles
/// only while `Graph` has no destructor that could use it.
#[test]
fn an_arena_and_a_tensor_are_declared_after_their_graph() -> Result<()> {
    let mut storage = Aligned::<{ 16 * NODE_BYTES }>::new();
    let mut graph = Graph::new(&mut storage.0)?;
    let mut slope = [0.0f32];
    let x = graph.input("x", DType::F32, &[1]);
    let w = graph.parameter("w", Parameter::new(TensorMut::from_slice(&mut slope, &[1])?));
    let loss = graph.mse_loss(w, x);
    let step = graph.sgd(loss, &OptimizerOptions::new(0.5));
    let (mut arena, bytes) = (Aligned::<256>::new(), graph.arena_bytes()?);
    graph.plan(&mut arena.0[..bytes])?;
    graph.set_device(&Device::open("best")?)?;
    graph.run(step, 1, &[(x, Tensor::from_slice(&[3.0f32], &[1])?)])?;
    graph.download()?;
    assert_eq!(slope, [3.0]);
    Ok(())
}
