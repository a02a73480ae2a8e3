//! An LSTM's clip, which only a file can ask for.

use crate::forge::{FLOAT, Forge, node, tensor_type, text};
use crate::graphs::{self, noise, tensor_of, values};
use crate::support::{PREDICT, open};

#[test]
fn the_gradient_of_a_clipped_lstm_matches_finite_differences() {
    const STEPS: usize = 10;
    const NUDGE: f32 = 1.0 / 256.0;
    let layer = |clip: f32| {
        let file = Forge::graph(&[
            node(1, &[], &[2], &[text(4, "x"), tensor_type(9, FLOAT, &[1, STEPS as i64, 1])]),
            node(3, &[], &[], &[]),
            node(140, &[0, 1, 1], &[0, 1, 0, 0, clip.to_bits() as i32], &[]),
            node(13, &[2], &[1, 2, 2 + STEPS as i32, 1], &[]),
            node(60, &[3], &[7], &[text(4, "total")]),
        ]);
        let mut graph = graphs::graph();
        open(&file.ones("weight", &[4, 1]).file()).unwrap().record(&mut graph, &PREDICT, &mut []).unwrap();
        let [x, total] = ["x", "total"].map(|name| graph.find(name).unwrap());
        let (pass, gradient) = (graph.backward(total, None, false), graph.gradient(x));
        graphs::plan(&mut graph);
        move |frames: Vec<f32>| {
            let run = graph.run(pass, 1, &[(x, tensor_of(frames, &[1, STEPS, 1]))]).unwrap();
            (run.scalar(total).unwrap(), values(run.read(gradient).unwrap()))
        }
    };
    let (mut clipped, frames) = (layer(0.2), noise(3, STEPS));
    let (_, gradient) = clipped(frames.clone());
    assert_ne!(gradient, layer(0.0)(frames.clone()).1);
    for (step, slope) in gradient.into_iter().enumerate() {
        let [above, below] = [NUDGE, -NUDGE].map(|nudge| {
            let mut nudged = frames.clone();
            nudged[step] += nudge;
            clipped(nudged).0
        });
        assert!(((above - below) / (2.0 * NUDGE) - slope).abs() < 1e-4, "step {step}");
    }
}
