// One stage of a recurrent cell or of its gradient, for each unit of each sample. `kernel::recurrent::cells` has the
// same formulas. The result is a frame: rows of the state, of the input's projections, and of the hidden state's.
// Operand a is the biases. In a gradient, b is the gradient of the state, c what the sequence adds to that of the hidden
// state, and d what the last product adds.
// Integers: the units, the stage, the distance to the next frame, and the cell's variant. `p` bounds a cell state.

fn row(address: i32, index: i32) -> i32 {
    return address + index * arguments.integers.x;
}

fn held(place: Place, index: i32) -> f32 {
    return load(row(place.operands.x, index));
}

fn hold(place: Place, index: i32, value: f32) {
    store(row(place.operands.x, index), value);
}

fn next_state(place: Place, index: i32) -> i32 {
    return row(place.operands.x + arguments.integers.z, index);
}

fn projection(place: Place, states: i32, index: i32) -> f32 {
    return held(place, states + index) + load(row(place.operands.y, index));
}

fn through_sigmoid(gate: f32, gradient: f32) -> f32 {
    return gradient * (1.0f - gate) * gate;
}

fn through_tanh(gate: f32, gradient: f32) -> f32 {
    return gradient * (1.0f - gate * gate);
}

fn hidden_gradient(place: Place) -> f32 {
    return load(place.operands.z) + load(place.extras.x) + load(place.operands.w);
}

fn plain_step(place: Place) {
    let sum = projection(place, 1, 0) + projection(place, 1, 1);
    let rectified = select(sum, 0.0f, at_most(sum, 0.0f));
    store(next_state(place, 0), select(hyperbolic_tangent(sum), rectified, arguments.integers.w != 0));
}

fn plain_gradient(place: Place) {
    let hidden = load(next_state(place, 0));
    let gradient = hidden_gradient(place);
    let rectified = select(gradient, 0.0f, at_most(hidden, 0.0f));
    hold(place, 1, select(through_tanh(hidden, gradient), rectified, arguments.integers.w != 0));
    store(place.operands.z, 0.0f);
}

fn lstm_step(place: Place) {
    let i = logistic(projection(place, 2, 0) + projection(place, 2, 4));
    let f = logistic(projection(place, 2, 1) + projection(place, 2, 5));
    let g = hyperbolic_tangent(projection(place, 2, 2) + projection(place, 2, 6));
    let o = logistic(projection(place, 2, 3) + projection(place, 2, 7));
    let cell = minimum(maximum(f * held(place, 1) + i * g, -arguments.p), arguments.p);
    hold(place, 2, i);
    hold(place, 3, f);
    hold(place, 4, g);
    hold(place, 5, o);
    store(next_state(place, 0), o * hyperbolic_tangent(cell));
    store(next_state(place, 1), cell);
}

fn lstm_gradient(place: Place) {
    let i = held(place, 2);
    let f = held(place, 3);
    let g = held(place, 4);
    let o = held(place, 5);
    let cell = load(next_state(place, 1));
    let squashed = hyperbolic_tangent(cell);
    let to_hidden = hidden_gradient(place);
    let unclipped = load(row(place.operands.z, 1)) + through_tanh(squashed, to_hidden * o);
    let to_cell = select(unclipped, 0.0f, at_most(arguments.p, abs(cell)));
    hold(place, 2, through_sigmoid(i, to_cell * g));
    hold(place, 3, through_sigmoid(f, to_cell * held(place, 1)));
    hold(place, 4, through_tanh(g, to_cell * i));
    hold(place, 5, through_sigmoid(o, to_hidden * squashed));
    store(place.operands.z, 0.0f);
    store(row(place.operands.z, 1), to_cell * f);
}

fn gru_gates(place: Place) {
    let r = logistic(projection(place, 1, 0) + projection(place, 1, 3));
    hold(place, 2, logistic(projection(place, 1, 1) + projection(place, 1, 4)));
    hold(place, 1, r);
    hold(place, 4, r * held(place, 0));
}

fn gru_step(place: Place) {
    let projected = projection(place, 1, 5);
    let share = select(held(place, 1) * projected, projected, arguments.integers.w != 0);
    let n = hyperbolic_tangent(projection(place, 1, 2) + share);
    hold(place, 3, n);
    hold(place, 6, projected);
    store(next_state(place, 0), n + held(place, 2) * (held(place, 0) - n));
}

fn gru_gradient(place: Place) {
    let r = held(place, 1);
    let z = held(place, 2);
    let n = held(place, 3);
    let gradient = hidden_gradient(place);
    let to_fresh = through_tanh(n, gradient * (1.0f - z));
    let to_update = through_sigmoid(z, gradient * (held(place, 0) - n));
    hold(place, 2, to_update);
    hold(place, 3, to_fresh);
    store(place.operands.z, gradient * z);
    if (arguments.integers.w == 0) {
        let to_reset = through_sigmoid(r, to_fresh * held(place, 6));
        hold(place, 1, to_reset);
        hold(place, 4, to_reset);
        hold(place, 5, to_update);
        hold(place, 6, to_fresh * r);
    }
}

fn reset_gradient(place: Place) {
    let r = held(place, 1);
    let to_product = load(place.extras.x);
    store(place.operands.z, load(place.operands.z) + to_product * r);
    hold(place, 1, through_sigmoid(r, to_product * held(place, 0)));
}

fn run(group: i32, worker: i32) {
    let index = group * WORKERS + worker;
    if (index >= arguments.sizes.x) {
        return;
    }
    let place = locate0(index);
    // In the order of `Stage` on the host.
    switch (arguments.integers.y) {
        case 0: { plain_step(place); return; }
        case 1: { plain_gradient(place); return; }
        case 2: { lstm_step(place); return; }
        case 3: { lstm_gradient(place); return; }
        case 4: { gru_gates(place); return; }
        case 5: { gru_gates(place); gru_step(place); return; }
        case 6: { gru_step(place); return; }
        case 7: { gru_gradient(place); return; }
        default: { reset_gradient(place); return; }
    }
}
