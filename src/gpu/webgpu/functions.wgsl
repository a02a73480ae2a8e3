// The elementary functions. WGSL's own may be off by 2^-11, and say nothing of NaN or infinity.

fn not_a_number() -> f32 {
    return float_of(0x7fc00000u);
}

fn is_negative(x: f32) -> bool {
    return bitcast<i32>(x) < 0;
}

fn negated_if(condition: bool, x: f32) -> f32 {
    return float_of(bitcast<u32>(x) ^ (u32(condition) << 31u));
}

fn square_root(x: f32) -> f32 {
    let root = select(x, sqrt(x), is_finite(x) && is_true(x));
    return select(root, not_a_number(), is_negative(x) && is_true(x));
}

fn exponential(x: f32) -> f32 {
    let limit = select(select(infinity(), 0.0f, is_negative(x)), x, is_nan(x));
    // Some drivers overflow from 2^127 on.
    let value = select(exp(x), exp(x - 1.0f) * 2.7182818f, x > 88.0f);
    return select(limit, value, below(-104.0f, x) && below(x, 88.72284f));
}

// log((1 + s) / (1 - s)), for |s| up to a third.
fn log_ratio(s: f32) -> f32 {
    let t = s * s;
    let tail = 1.0f / 7.0f + t * (1.0f / 9.0f + t * (1.0f / 11.0f + t / 13.0f));
    return 2.0f * s * (1.0f + t * (1.0f / 3.0f + t * (1.0f / 5.0f + t * tail)));
}

fn logarithm(x: f32) -> f32 {
    let is_subnormal = magnitude_bits(x) < 0x800000u;
    let bits = select(magnitude_bits(x), bitcast<u32>(f32(magnitude_bits(x))), is_subnormal);
    // Leaves a mantissa between the square roots of a half and of two.
    let exponent = (i32(bits) - 0x3f3504f3) >> 23u;
    let mantissa = float_of(bits - (u32(exponent) << 23u));
    let octaves = f32(exponent - select(0, 149, is_subnormal));
    let value = octaves * 0.69314718f + log_ratio((mantissa - 1.0f) / (mantissa + 1.0f));
    return select(-infinity(), select(select(x, value, is_finite(x)), not_a_number(), is_negative(x)), is_true(x));
}

// For x from 0 to 1.
fn log_one_plus(x: f32) -> f32 {
    return log_ratio(x / (2.0f + x));
}

// The sine of |x| plus some quarter turns.
fn turned_sine(x: f32, quarters: u32) -> f32 {
    var angle = abs(x);
    var quadrant = 0u;
    if (magnitude_bits(x) > 0x3f490fdbu) {
        // The fraction of a turn, in 32 bits: the mantissa times those bits of 1 / 2pi that matter.
        var turns_per_radian = array(0u, 0x28be60dbu, 0x9391054au, 0x7f09d5f4u, 0x7d4d3770u, 0x36d8a566u, 0x4f10e410u);
        let first = (magnitude_bits(x) >> 23u) - 118u;
        let word = first / 32u;
        let shift = first % 32u;
        let high = (turns_per_radian[word] << shift) | ((turns_per_radian[word + 1u] >> 1u) >> (31u - shift));
        let low = (turns_per_radian[word + 1u] << shift) | ((turns_per_radian[word + 2u] >> 1u) >> (31u - shift));
        let mantissa = (magnitude_bits(x) & 0x7fffffu) | 0x800000u;
        let turn = mantissa * high + u32(f32(mantissa) * f32(low) / 4294967296.0f);
        quadrant = (turn + 0x20000000u) >> 30u;
        angle = f32(i32(turn - (quadrant << 30u))) * (6.2831853f / 4294967296.0f);
    }
    quadrant += quarters;
    let t = angle * angle;
    let odd = angle * (1.0f - t / 6.0f * (1.0f - t / 20.0f * (1.0f - t / 42.0f * (1.0f - t / 72.0f))));
    let even = 1.0f - t / 2.0f * (1.0f - t / 12.0f * (1.0f - t / 30.0f * (1.0f - t / 56.0f)));
    let value = negated_if((quadrant & 2u) != 0u, select(odd, even, (quadrant & 1u) != 0u));
    return select(not_a_number(), value, is_finite(x));
}

fn sine(x: f32) -> f32 {
    return negated_if(is_negative(x), turned_sine(x, 0u));
}

fn cosine(x: f32) -> f32 {
    return turned_sine(x, 1u);
}

fn hyperbolic_tangent(x: f32) -> f32 {
    let t = x * x;
    let small = x / (1.0f + t / (3.0f + t / (5.0f + t / (7.0f + t / 9.0f))));
    let large = negated_if(is_negative(x), 1.0f - 2.0f / (exponential(2.0f * minimum(abs(x), 20.0f)) + 1.0f));
    return select(large, small, below(abs(x), 0.75f));
}

// 1 - erf(x). The series is a minimax fit of the relative error, which it holds to 3e-7 until the result underflows.
fn error_complement(x: f32) -> f32 {
    let size = minimum(abs(x), 11.0f);
    let t = 1.0f / (1.0f + 0.5f * size);
    let high = -0.02683897f + t * (0.2783749f + t * (-0.4874672f + t * (0.2847032f + t * -0.05909506f)));
    let series = 0.28208622f + t * (0.2823785f + t * (0.24308068f + t * (0.20277765f + t * high)));
    let tail = t * series * exponential(-size * size);
    return select(tail, 2.0f - tail, is_negative(x));
}

// With the special cases of C's powf.
fn general_power(base: f32, exponent: f32) -> f32 {
    let size = float_of(magnitude_bits(base));
    let is_whole = !is_finite(exponent) || exponent == floor(exponent);
    let is_odd = is_finite(exponent) && is_whole && exponent * 0.5f != floor(exponent * 0.5f);
    let is_one = !is_true(exponent) || equal(base, 1.0f) || (equal(size, 1.0f) && !is_nan(exponent));
    let value = select(exponential(exponent * logarithm(size)), 1.0f, is_one);
    let has_no_root = below(base, 0.0f) && is_finite(base) && !is_whole;
    return select(negated_if(is_negative(base) && is_odd, value), not_a_number(), has_no_root);
}
