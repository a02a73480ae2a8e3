// One optimiser update of the result. Operands: the gradient, up to two moments, and the sum of all squared
// gradients. Integers: the number of moments, and 1 if the gradient is clipped.

fn run(group: i32, worker: i32) {
    let index = group * WORKERS + worker;
    if (index >= arguments.sizes.x || memory[APPLIES] == 0u || has_failed()) {
        return;
    }
    let place = locate0(index);
    var scale = load(GRADIENT_SCALE);
    if (arguments.integers.y != 0) {
        let shrink = load(MAX_GRADIENT_NORM) / (square_root(load(place.extras.x)) * scale + 1e-6f);
        scale *= select(1.0f, shrink, below(shrink, 1.0f));
    }
    var weight = load(place.operands.x);
    var change = load(place.operands.y) * scale;
    if (is_true(load(WEIGHT_DECAY))) {
        change += load(WEIGHT_DECAY) * weight;
    }
    let beta1 = load(BETA1);
    if (arguments.integers.x == 1) {
        change += beta1 * load(place.operands.z);
        store(place.operands.z, change);
    } else if (arguments.integers.x == 2) {
        let beta2 = load(BETA2);
        let mean = beta1 * load(place.operands.z) + (1.0f - beta1) * change;
        let square = beta2 * load(place.operands.w) + (1.0f - beta2) * (change * change);
        store(place.operands.z, mean);
        store(place.operands.w, square);
        change = mean / (square_root(square) + load(EPSILON));
        weight *= load(WEIGHT_SCALE);
    }
    store(place.operands.x, weight - load(RATE) * change);
}
