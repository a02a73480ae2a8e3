// What every kernel shares: its arguments, strided indexing, and small formulas.

// Where a walk stands, or one step of it.
struct Place {
    // Word addresses: the result, then operands a, b and c.
    operands: vec4i,
    // The address of operand d, a position that formulas can read, and a window's row and column.
    extras: vec4i,
}

struct Axis {
    stride: Place,
    length: i32,
    spare0: i32,
    spare1: i32,
    spare2: i32,
}

// As `Arguments` on the host, which documents the fields.
struct Arguments {
    origin: Place,
    axes: array<Axis, MAX_AXES>,
    ends: vec4i,
    sizes: vec4i,
    window_bounds: vec4i,
    row_stride: vec4i,
    column_stride: vec4i,
    integers: vec4i,
    p: f32,
    q: f32,
    divisor: f32,
    formula: i32,
    windowing: i32,
    fold: i32,
    node: i32,
    persistent: i32,
    parts: i32,
    span: i32,
    partials: i32,
    spare: i32,
}

fn load(address: i32) -> f32 {
    return bitcast<f32>(memory[address]);
}

fn store(address: i32, value: f32) {
    memory[address] = bitcast<u32>(value);
}

fn has_failed() -> bool {
    return memory[FAILURE] != 0u;
}

// The first node to fail is the one reported. Workers that race here all write the same value.
fn fail() {
    if (!has_failed()) {
        memory[FAILURE] = u32(arguments.node + 1);
    }
}

fn advance(place: Place, stride: Place, count: i32) -> Place {
    var moved = place;
    moved.operands = place.operands + stride.operands * count;
    moved.extras = place.extras + stride.extras * count;
    return moved;
}

// Moves to item `index` of the axes `first..end`, which are listed fastest first.
fn locate(start: Place, index: i32, first: i32, end: i32) -> Place {
    var place = start;
    var rest = u32(index);
    for (var axis = first; axis < end - 1; axis++) {
        let length = u32(arguments.axes[axis].length);
        let outer = rest / length;
        place = advance(place, arguments.axes[axis].stride, i32(rest - outer * length));
        rest = outer;
    }
    return advance(place, arguments.axes[end - 1].stride, i32(rest));
}

// Moves to an item of the first, second, third or fourth group of axes.
fn locate0(index: i32) -> Place {
    return locate(arguments.origin, index, 0, arguments.ends.x);
}

fn locate1(start: Place, index: i32) -> Place {
    return locate(start, index, arguments.ends.x, arguments.ends.y);
}

fn locate2(start: Place, index: i32) -> Place {
    return locate(start, index, arguments.ends.y, arguments.ends.z);
}

fn locate3(start: Place, index: i32) -> Place {
    return locate(start, index, arguments.ends.z, arguments.ends.w);
}

struct Tap {
    place: Place,
    inside: bool,
}

// Adds a window's row and column to the addresses. A tap in the padding or between strides is not inside.
fn through_window(place: Place) -> Tap {
    var tap: Tap;
    tap.place = place;
    tap.inside = true;
    if (arguments.windowing != NO_WINDOW) {
        var row = u32(place.extras.z);
        var column = u32(place.extras.w);
        if (arguments.windowing == SPACED_WINDOW) {
            let row_spacing = u32(arguments.window_bounds.z);
            let column_spacing = u32(arguments.window_bounds.w);
            let is_on_a_stride = ((row % row_spacing) | (column % column_spacing)) == 0u;
            tap.inside = (place.extras.z | place.extras.w) >= 0 && is_on_a_stride;
            row = row / row_spacing;
            column = column / column_spacing;
        }
        tap.inside = tap.inside && row < u32(arguments.window_bounds.x) && column < u32(arguments.window_bounds.y);
        if (tap.inside) {
            let shift = arguments.row_stride * i32(row) + arguments.column_stride * i32(column);
            tap.place.operands = place.operands + shift;
        }
    }
    return tap;
}

// A shader compiler may assume that floats are finite, so these go by the bits.
fn float_of(bits: u32) -> f32 {
    return bitcast<f32>(bits);
}

fn infinity() -> f32 {
    return float_of(0x7f800000u);
}

fn magnitude_bits(x: f32) -> u32 {
    return bitcast<u32>(x) & 0x7fffffffu;
}

fn is_nan(x: f32) -> bool {
    return magnitude_bits(x) > 0x7f800000u;
}

fn is_finite(x: f32) -> bool {
    return magnitude_bits(x) < 0x7f800000u;
}

fn is_true(x: f32) -> bool {
    return magnitude_bits(x) != 0u;
}

// `x`, computed before whatever uses it: a shader compiler may otherwise reorder the arithmetic.
fn in_order(x: f32) -> f32 {
    return float_of(bitcast<u32>(x) | memory[ZERO]);
}

// A wide sum of squares is the host's `Squares`: if negative, it sums the squares of values times SHRINK.
fn wide_unit(squares: f32) -> f32 {
    return select(1.0f, SHRINK, bitcast<i32>(squares) < 0);
}

fn wide_square(x: f32) -> f32 {
    let shrunk = in_order(x * SHRINK);
    return select(-(shrunk * shrunk), x * x, magnitude_bits(x) < magnitude_bits(1e18f));
}

fn shrunk_sum(squares: f32) -> f32 {
    return select(in_order(squares * SHRINK) * SHRINK, -squares, bitcast<i32>(squares) < 0);
}

fn wide_add(a: f32, b: f32) -> f32 {
    if ((bitcast<u32>(a) < magnitude_bits(1e38f)) && (bitcast<u32>(b) < magnitude_bits(1e38f))) {
        return a + b;
    }
    return -(shrunk_sum(a) + shrunk_sum(b));
}

// The plain value of a wide sum, which may be infinite.
fn narrow(squares: f32) -> f32 {
    return in_order(abs(squares) / wide_unit(squares)) / wide_unit(squares);
}

// 1 over the root of a wide sum plus `epsilon`.
fn wide_inverse_root(squares: f32, epsilon: f32) -> f32 {
    let unit = wide_unit(squares);
    return unit / square_root(abs(squares) + in_order(epsilon * unit) * unit);
}

// `a < b` and `a <= b`: false if either is NaN.
fn below(a: f32, b: f32) -> bool {
    return a < b && !is_nan(a) && !is_nan(b);
}

fn at_most(a: f32, b: f32) -> bool {
    return a <= b && !is_nan(a) && !is_nan(b);
}

fn equal(a: f32, b: f32) -> bool {
    return a == b && !is_nan(a) && !is_nan(b);
}

// NaN if either is.
fn minimum(a: f32, b: f32) -> f32 {
    return select(a, b, below(b, a) || is_nan(b));
}

fn maximum(a: f32, b: f32) -> f32 {
    return select(a, b, below(a, b) || is_nan(b));
}

fn direction(x: f32) -> f32 {
    return f32(below(0.0f, x)) - f32(below(x, 0.0f));
}

fn logistic(x: f32) -> f32 {
    return 1.0f / (1.0f + exponential(-x));
}

fn hard_gate(x: f32) -> f32 {
    return minimum(maximum(x + 3.0f, 0.0f), 6.0f) / 6.0f;
}

fn tanh_gate(x: f32) -> f32 {
    return logistic(x * (1.5957692f + 0.071354816f * x * x));
}

fn normal_below(x: f32) -> f32 {
    return 0.5f * error_complement(x * -0.70710678f);
}

fn power(base: f32, exponent: f32) -> f32 {
    if (equal(exponent, 2.0f)) {
        return base * base;
    }
    return select(general_power(base, exponent), base, equal(exponent, 1.0f));
}

// The CPU's hash, so that dropout draws the same masks.
fn scramble(bits: u32) -> u32 {
    let once = (bits ^ (bits >> 16u)) * 0x85ebca6bu;
    let twice = (once ^ (once >> 13u)) * 0xc2b2ae35u;
    return twice ^ (twice >> 16u);
}

fn dropout_draw(position: i32) -> f32 {
    let run_key = scramble(u32(arguments.integers.y) ^ scramble(~memory[RANDOM_STEP]));
    let key = scramble(u32(arguments.integers.x) ^ run_key);
    return f32(scramble(scramble(u32(position)) ^ key) >> 8u) / 16777216.0f;
}
