//! Every element-wise formula, once for both shader languages.

use crate::graph::Code;
use std::fmt::Write;
use std::string::String;

macro_rules! formulas {
    (
        maps { $($map:ident = $map_text:literal,)* }
        ops { $($op:ident = $op_text:literal,)* }
        parts { $($part:ident = $part_text:literal,)* }
    ) => {
        /// An expression in the operands `a` to `d`, the settings `p` and `q`, `d` as the integer `chosen`, and
        /// the walk's `position`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Formula { $($map,)* $($op,)* $($part,)* }

        const TEXTS: &[&str] = &[$($map_text,)* $($op_text,)* $($part_text,)*];

        impl Formula {
            /// The formula over an op's own operands.
            pub fn of(code: Code) -> Option<Self> {
                match code {
                    $(Code::$map => Some(Self::$map),)*
                    $(Code::$op => Some(Self::$op),)*
                    _ => None,
                }
            }
        }

        /// A pattern for the ops that are one launch of their formula, with their first two attributes as settings.
        macro_rules! plain_maps {
            () => { $(Code::$map)|* };
        }
        pub(crate) use plain_maps;
    };
}

formulas! {
    maps {
        Scalar = "p",
        Add = "a + b",
        Sub = "a - b",
        Mul = "a * b",
        Div = "a / b",
        Minimum = "minimum(a, b)",
        Maximum = "maximum(a, b)",
        Pow = "power(a, b)",
        Equal = "f32(equal(a, b))",
        Neg = "float_of(bitcast<u32>(a) ^ 0x80000000u)",
        Abs = "float_of(magnitude_bits(a))",
        Sqrt = "square_root(a)",
        Exp = "exponential(a)",
        Log = "logarithm(a)",
        Sin = "sine(a)",
        Cos = "cosine(a)",
        Tanh = "hyperbolic_tangent(a)",
        Sigmoid = "logistic(a)",
        Relu = "select(a, 0.0f, at_most(a, 0.0f))",
        Relu6 = "minimum(maximum(a, 0.0f), 6.0f)",
        Gelu = "a * normal_below(a)",
        Silu = "a * logistic(a)",
        LeakyRelu = "select(a * p, a, below(0.0f, a))",
        // exp(a) - 1, in a form that does not cancel near 0.
        Elu = "select(p * (hyperbolic_tangent(0.5f * a) * (exponential(a) + 1.0f)), a, below(0.0f, a))",
        Clamp = "minimum(maximum(a, p), q)",
        HardSigmoid = "hard_gate(a)",
        HardSwish = "a * hard_gate(a)",
        Softplus = "maximum(a, 0.0f) + log_one_plus(exponential(-abs(a)))",
        GeluTanh = "a * tanh_gate(a)",
        HardSigmoidGradient = "select(0.0f, b / 6.0f, below(abs(a), 3.0f))",
        HardSwishGradient = "select(select(b, b * (a / 3.0f + 0.5f), below(a, 3.0f)), 0.0f, at_most(a, -3.0f))",
        SoftplusGradient = "b * logistic(a)",
        GeluTanhGradient = "b * (tanh_gate(a) + tanh_gate(a) * (1.0f - tanh_gate(a)) * a * (1.5957692f + 0.21406445f * a * a))",
        DivGradient = "-c * (a / b)",
        MaximumGradient = "select(select(c, 0.5f * c, equal(a, b)), 0.0f, below(a, b))",
        PowBaseGradient = "select(0.0f, c * (b * power(a, b - 1.0f)), is_true(b))",
        PowExponentGradient = "select(c * (power(a, b) * logarithm(a)), 0.0f, !is_true(a) && at_most(0.0f, b))",
        AbsGradient = "b * direction(a)",
        SqrtGradient = "b / (2.0f * a)",
        SinGradient = "b * cosine(a)",
        CosGradient = "b * -sine(a)",
        TanhGradient = "b * (1.0f - a * a)",
        SigmoidGradient = "b * (1.0f - a) * a",
        ReluGradient = "select(b, 0.0f, at_most(a, 0.0f))",
        Relu6Gradient = "select(b, 0.0f, at_most(a, 0.0f) || at_most(6.0f, a))",
        GeluGradient = "b * (normal_below(a) + a * (exponential(-0.5f * a * a) * 0.39894228f))",
        SiluGradient = "b * (logistic(a) * (1.0f + a * (1.0f - logistic(a))))",
        LeakyReluGradient = "select(b * p, b, below(0.0f, a))",
        EluGradient = "select(b, b * p * exponential(a), at_most(a, 0.0f))",
        ClampGradient = "select(0.0f, b, at_most(p, a) && at_most(a, q))",
    }
    ops {
        Where = "select(c, b, is_true(a))",
        Mask = "select(0.0f, b, is_true(a) == is_true(p))",
        // `p` is the sum of 1 for less, 2 for equal and 4 for greater, over those that pass. `q` is 1 to negate.
        Compare = "f32(((i32(p) & (i32(below(a, b)) + 2 * i32(equal(a, b)) + 4 * i32(below(b, a)))) != 0) != is_true(q))",
        // `b` is the lane's peak. The least of these is the first place that has it.
        Argmax = "select(infinity(), f32(position), is_nan(a) || equal(a, b))",
        // A loss is the mean of its formula; in its gradient, `q` is the number of terms.
        L1Loss = "abs(a - b)",
        HuberLoss = "select(p * (abs(a - b) - 0.5f * p), 0.5f * (a - b) * (a - b), below(abs(a - b), p))",
        BceWithLogits = "select(-b * a, (1.0f - b) * a, below(0.0f, a)) + log_one_plus(exponential(-abs(a)))",
        MseGradient = "2.0f * (a - b) * (c / q)",
        L1Gradient = "direction(a - b) * (c / q)",
        HuberGradient = "minimum(maximum(a - b, -p), p) * (c / q)",
        BceGradient = "(logistic(a) - b) * (c / q)",
        BceTargetGradient = "-a * (c / q)",
    }
    parts {
        Copy = "a",
        Scale = "a * p",
        ScaledProduct = "p * b * a",
        // `b` is a first estimate of a mean, and `c` its error. An estimate that is not finite stands.
        ScaledDeviation = "in_order(a - b) * p",
        RefinedMean = "select(a, a + b, is_finite(b))",
        WideSquare = "wide_square(in_order(a - b) - c)",
        WideAdd = "wide_add(a, b)",
        Narrow = "narrow(a)",
        Dropout = "a * select(q, 0.0f, dropout_draw(position) < p)",
        Lookup = "load(place.operands.y + chosen * arguments.integers.x)",
        Accumulate = "select(a, 0.0f, memory[RESTARTS] != 0u) + b",
        Blend = "(1.0f - p) * a + p * (b * q)",
        // In these, `b` is a lane's peak and `c` the sum of its shifted powers.
        ShiftedPower = "exponential(a - b)",
        Softmax = "exponential(a - b) / c",
        LogSoftmax = "a - b - logarithm(c)",
        LabelledLoss = "select(0.0f, -(a - b - logarithm(c)), position == chosen)",
        WeightedLoss = "-(d * (a - b - logarithm(c)))",
        ProbabilitiesGradient = "-(a - b - logarithm(c)) * (d / q)",
        SoftmaxGradient = "a * (b - c)",
        LogSoftmaxGradient = "b - exponential(a) * c",
        LabelledGradient = "(a - f32(position == chosen)) * (b / q)",
        WeightedGradient = "(a * c - d) * (b / q)",
        Standardize = "(a - b) * (1.0f / square_root(c + p)) * d",
        WideStandardize = "(a - b) * wide_inverse_root(c, p) * d",
        Decorrelate = "a - b - c * d",
        // The largest rank in a window belongs to its last NaN, or else to the first tap that has its peak.
        TapRank = "select(select(-infinity(), -f32(position), equal(a, b)), f32(position), is_nan(a))",
        WinningTap = "select(0.0f, a, abs(b) == f32(position))",
    }
}

/// The source of `evaluate`, which computes the launch's formula at a place: any formula, or `only` one.
pub(super) fn evaluator(only: Option<i32>) -> String {
    let mut source = String::from(
        "fn evaluate(place: Place) -> f32 {
    let a = load(place.operands.y);
    let b = load(place.operands.z);
    let c = load(place.operands.w);
    let chosen = i32(memory[place.extras.x]);
    let d = bitcast<f32>(chosen);
    let position = place.extras.y;
    let p = arguments.p;
    let q = arguments.q;
    switch (arguments.formula) {\n",
    );
    for (number, text) in (0..).zip(TEXTS).filter(|&(number, _)| only.is_none_or(|only| only == number)) {
        // Writing to a string cannot fail.
        let _ = writeln!(source, "        case {number}: {{ return {text}; }}");
    }
    source + "        default: { return a; }\n    }\n}\n"
}
