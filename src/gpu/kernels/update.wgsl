// One optimiser update of the result. Operands: the gradient, up to two moments, and the wide sum of all squared
// gradients. Integers: the number of moments, 1 if the gradient is clipped, and 1 to store nothing.
// A `persistent` launch follows such a rehearsal, and does nothing if that failed.
//
// A weight whose results are not finite is left alone, and fails the run. The largest float comes in p, so that
// a shader compiler cannot tell that this is the test.

fn run(group: i32, worker: i32) {
    let index = group * WORKERS + worker;
    // A failure in this very launch stops no other worker, so that the outcome does not depend on their order.
    let failure = memory[FAILURE];
    let own = select(0u, u32(arguments.node + 1), arguments.persistent == 0);
    if (index >= arguments.sizes.x || memory[APPLIES] == 0u || (failure != 0u && failure != own)) {
        return;
    }
    let place = locate0(index);
    var scale = load(GRADIENT_SCALE);
    if (arguments.integers.y != 0) {
        let squares = load(place.extras.x);
        let unit = wide_unit(squares);
        let shrink = load(MAX_GRADIENT_NORM) / (square_root(abs(squares)) * scale + 1e-6f * unit) * unit;
        scale *= select(1.0f, shrink, below(shrink, 1.0f));
    }
    var weight = load(place.operands.x);
    var change = load(place.operands.y) * scale;
    if (is_true(load(WEIGHT_DECAY))) {
        change += load(WEIGHT_DECAY) * weight;
    }
    var first = 0.0f;
    var second = 0.0f;
    let beta1 = load(BETA1);
    if (arguments.integers.x == 1) {
        change += beta1 * load(place.operands.z);
        first = change;
    } else if (arguments.integers.x == 2) {
        let beta2 = load(BETA2);
        first = beta1 * load(place.operands.z) + (1.0f - beta1) * change;
        second = beta2 * load(place.operands.w) + in_order((1.0f - beta2) * change) * change;
        change = first / (square_root(second) + load(EPSILON));
        weight *= load(WEIGHT_SCALE);
    }
    weight -= load(RATE) * change;
    let largest = magnitude_bits(arguments.p);
    let is_gradient_finite = (memory[place.operands.y] & 0x7fffffffu) <= largest;
    if (!is_gradient_finite || magnitude_bits(weight) > largest || magnitude_bits(second) > largest) {
        fail();
    } else if (arguments.integers.z == 0) {
        store(place.operands.x, weight);
        if (arguments.integers.x > 0) {
            store(place.operands.z, first);
        }
        if (arguments.integers.x > 1) {
            store(place.operands.w, second);
        }
    }
}
