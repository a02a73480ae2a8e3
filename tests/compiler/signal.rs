//! Features, from a file and compiled, in front of a layer that trains.

use crate::net::*;
use crate::pair::agree;
use baretensor::OptimizerOptions;

#[test]
fn a_layer_trains_on_compiled_features() {
    let file = file(|net| {
        let (x, target) = (net.floats("x", &[3, 48]), net.floats("target", &[3, 2]));
        let (hann, hamming) = (net.hann_window(32, true), net.hamming_window(11, false));
        let (long, short) = (net.stft(x, 32, 8, Some(hann)), net.stft(x, 16, 16, Some(hamming)));
        let (power, sizes) = (net.complex_power(long), net.complex_magnitude(short));
        let bands = net.mel(power, 6, 8000.0, 50.0, 4000.0, true, true);
        let cepstra = net.dct(bands, 4, true);
        let features = net.concat(&[cepstra, sizes], -1);
        let (features, weight) = (net.reshape(features, &[3, -1]), net.trained("weight", &[2, 39]));
        let y = net.linear(features, weight, None);
        let y = net.output("y", y);
        let loss = net.mse_loss(y, target);
        net.sgd(loss, &OptimizerOptions::new(1e-3));
    });
    agree(file, &training());
}
