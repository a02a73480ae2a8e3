//! Learns XOR on a Cortex-M4, with weights from baretensor's heap and a defmt log.
#![no_std]
#![no_main]

use baretensor::{
    Aligned, DType, Descriptor, Graph, Heap, NODE_BYTES, OptimizerOptions, Random, Result, Tensor,
};
use cortex_m_semihosting::debug;
use defmt_semihosting as _;

const HIDDEN: usize = 8;
static QUESTIONS: [f32; 8] = [0.0, 0.0, 0.0, 1.0, 1.0, 0.0, 1.0, 1.0];
static ANSWERS: [f32; 4] = [0.0, 1.0, 1.0, 0.0];

/// Returns how many of the four answers the trained network gets right.
fn learn(heap: &Heap, storage: &mut [u8], arena: &mut [u8]) -> Result<usize> {
    let create = |shape: &[usize]| heap.create(Descriptor::new(DType::F32, shape)?);
    let (mut inner, mut bias, mut outer) = (create(&[HIDDEN, 2])?, create(&[HIDDEN])?, create(&[1, HIDDEN])?);
    let mut random = Random::new(1);
    random.layer(&mut inner.view_mut(), Some(&mut bias.view_mut()))?;
    random.layer(&mut outer.view_mut(), None)?;
    defmt::info!("{} heap bytes in use", heap.used());

    // Being exclusive, it could be moved to a task of its own.
    let mut graph = Graph::exclusive(storage)?;
    let (x, target) = (graph.input("x", DType::F32, &[4, 2]), graph.input("target", DType::F32, &[4, 1]));
    let inner = graph.parameter("inner", inner.view_mut());
    let bias = graph.parameter("bias", bias.view_mut());
    let outer = graph.parameter("outer", outer.view_mut());
    let logits = graph.linear(graph.tanh(graph.linear(x, inner, bias)), outer, None);
    let loss = graph.bce_with_logits(logits, target);
    let step = graph.adam(loss, &OptimizerOptions::new(0.1));
    defmt::info!("{} bytes of nodes, {} of arena", graph.storage_bytes(), graph.arena_bytes()?);
    graph.plan(arena)?;

    let inputs =
        [(x, Tensor::from_slice(&QUESTIONS, &[4, 2])?), (target, Tensor::from_slice(&ANSWERS, &[4, 1])?)];
    for round in 1..=100 {
        let run = graph.run(step, 4, &inputs)?;
        if round % 25 == 0 {
            defmt::info!("step {}: loss {}", round, run.scalar(loss)?);
        }
    }
    defmt::info!("a batch of 5 gives {}", graph.run(logits, 5, &inputs).err());

    let run = graph.run(logits, 4, &inputs)?;
    let guesses = run.read(logits)?;
    defmt::info!("logits are {}", guesses.descriptor());
    Ok(guesses
        .as_slice::<f32>()?
        .iter()
        .zip(ANSWERS)
        .filter(|&(&logit, answer)| (logit > 0.0) == (answer > 0.5))
        .count())
}

#[cortex_m_rt::entry]
fn main() -> ! {
    let (mut region, mut arena) = (Aligned::<256>::new(), Aligned::<1024>::new());
    let mut storage = Aligned::<{ 20 * NODE_BYTES }>::new();
    let outcome = Heap::new(&mut region.0).and_then(|heap| learn(&heap, &mut storage.0, &mut arena.0));
    match outcome {
        Ok(right) => defmt::info!("{} of 4 right", right),
        Err(error) => defmt::error!("failed: {}", error),
    }
    exit(outcome == Ok(4))
}

/// Ends the emulator's run.
fn exit(success: bool) -> ! {
    debug::exit(if success { debug::EXIT_SUCCESS } else { debug::EXIT_FAILURE });
    loop {
        cortex_m::asm::wfi();
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    exit(false)
}
