// Generated from src/ops/table.toml by `make ops`.

//! The number of every op.

/// An op, with its operands in brackets. Those with a stated number are in model files. The reverse pass adds the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(not(feature = "host"), expect(dead_code, reason = "only the compiler makes some"))]
#[repr(u8)]
pub(crate) enum Code {
    /// ().
    Input = 1,
    /// ().
    Parameter = 2,
    /// ().
    Frozen = 3,
    /// ().
    State = 4,
    /// ().
    Scalar = 5,
    /// (value, state).
    Carry = 6,
    /// (nodes*).
    Group = 7,
    /// (operands*).
    Custom = 8,
    /// (x).
    Reshape = 10,
    /// (x).
    Transpose = 11,
    /// (x).
    Permute = 12,
    /// (x).
    Slice = 13,
    /// (x).
    Select = 14,
    /// (x).
    Flip = 15,
    /// (x).
    Broadcast = 16,
    /// (x).
    Windows = 17,
    /// (x).
    StopGradient = 18,
    /// (parts*).
    Concat = 20,
    /// (x).
    Pad = 21,
    /// (x, indices).
    IndexSelect = 22,
    /// (x, indices).
    Gather = 23,
    /// (condition, a, b).
    Where = 24,
    /// (x).
    Cast = 25,
    /// (x).
    Dropout = 26,
    /// (a, b).
    Compare = 27,
    /// (a, b).
    Add = 30,
    /// (a, b).
    Sub = 31,
    /// (a, b).
    Mul = 32,
    /// (a, b).
    Div = 33,
    /// (a, b).
    Minimum = 34,
    /// (a, b).
    Maximum = 35,
    /// (a, b).
    Pow = 36,
    /// (x).
    Neg = 40,
    /// (x).
    Abs = 41,
    /// (x).
    Sqrt = 42,
    /// (x).
    Exp = 43,
    /// (x).
    Log = 44,
    /// (x).
    Sin = 45,
    /// (x).
    Cos = 46,
    /// (x).
    Tanh = 47,
    /// (x).
    Sigmoid = 48,
    /// (x).
    Relu = 49,
    /// (x).
    Relu6 = 50,
    /// (x).
    Gelu = 51,
    /// (x).
    Silu = 52,
    /// (x).
    LeakyRelu = 53,
    /// (x).
    Clamp = 54,
    /// (x).
    Elu = 55,
    /// (x).
    HardSwish = 56,
    /// (x).
    HardSigmoid = 57,
    /// (x).
    Softplus = 58,
    /// (x).
    GeluTanh = 59,
    /// (x).
    Sum = 60,
    /// (x).
    Mean = 61,
    /// (x).
    Variance = 62,
    /// (x).
    Max = 63,
    /// (x).
    Min = 64,
    /// (x).
    Softmax = 65,
    /// (x).
    LogSoftmax = 66,
    /// (a, b).
    Matmul = 70,
    /// (x, weight, bias?).
    Linear = 71,
    /// (x, weight, bias?).
    Conv1d = 80,
    /// (x, weight, bias?).
    Conv2d = 81,
    /// (x).
    MaxPool1d = 82,
    /// (x).
    MaxPool2d = 83,
    /// (x).
    AvgPool1d = 84,
    /// (x).
    AvgPool2d = 85,
    /// (x, weight, bias?).
    ConvTranspose2d = 86,
    /// (x, weight?, bias?).
    LayerNorm = 90,
    /// (x, running_mean, running_variance).
    Moments = 91,
    /// (mean, variance).
    FrozenMoments = 92,
    /// (x, moments, weight?, bias?).
    BatchNorm = 93,
    /// (prediction, target).
    MseLoss = 100,
    /// (prediction, target).
    L1Loss = 101,
    /// (prediction, target).
    HuberLoss = 102,
    /// (logits, target).
    BceWithLogits = 103,
    /// (logits, labels).
    CrossEntropy = 104,
    /// (logits, probabilities).
    SoftCrossEntropy = 105,
    /// (x).
    WithScale = 110,
    /// (x).
    Quantize = 111,
    /// (x).
    Dequantize = 112,
    /// (x).
    Requantize = 113,
    /// (x, weight, multipliers, bias?).
    QuantizedConv2d = 114,
    /// (x, weight, multipliers, bias?).
    QuantizedDepthwiseConv2d = 115,
    /// (x, weight, multipliers, bias?).
    QuantizedLinear = 116,
    /// (a, b).
    QuantizedAdd = 117,
    /// (a, b).
    QuantizedSub = 118,
    /// (a, b).
    QuantizedMul = 119,
    /// (x).
    QuantizedMaxPool2d = 120,
    /// (x).
    QuantizedAvgPool2d = 121,
    /// (x).
    QuantizedMean = 122,
    /// (x).
    QuantizedSoftmax = 123,
    /// (x).
    QuantizedSigmoid = 124,
    /// (x).
    QuantizedTanh = 125,
    /// (x).
    QuantizedHardSwish = 126,
    /// (x).
    QuantizedLeakyRelu = 127,
    /// (x).
    QuantizedClamp = 128,
    /// (x).
    QuantizedPad = 129,
    /// (parts*).
    QuantizedConcat = 130,
    /// (x).
    Argmax = 131,
    /// (x, weight_ih, weight_hh, start?).
    Lstm = 140,
    /// (x, weight_ih, weight_hh, start?).
    Gru = 141,
    /// (x, weight_ih, weight_hh, start?).
    Rnn = 142,
    /// (x, window?).
    Rfft = 150,
    /// (x).
    ComplexMagnitude = 151,
    /// (x).
    ComplexPower = 152,
    /// ().
    HannWindow = 153,
    /// ().
    HammingWindow = 154,
    /// (x).
    Mel = 155,
    /// (x).
    Dct = 156,
    /// Never a node: names a C call whose arguments could not be read.
    Arguments,
    /// (loss): 1, after checking that the loss is finite in a guarded run.
    Seed,
    /// The entry of a reverse pass. Attributes: its first node, 1 if training, 1 if it is the optimiser's.
    End,
    /// (gradient): stops the run if any of it is not finite, or too large to accumulate.
    CheckFinite,
    /// (gradient): persistent; the sum since the last update.
    Accumulate,
    /// (gradient, optional earlier sum): adds the squares, as `Squares`, if the run applies an update.
    SquareSum,
    /// (parameter, gradient, optional square sum): one update.
    Sgd,
    /// As `Sgd`; persistent f32[1, len], the velocity in the parameter's row-major order.
    Momentum,
    /// As `Sgd`; persistent f32[2, len], the two moments.
    Adam,
    /// Memory that the node which takes it may use as it likes. Only the compiler makes one.
    Scratch,
    /// (x, constants, scratch, optional residual): a quantised layer that the compiler has repacked for a board.
    Packed,
    /// (gradient).
    SliceGradient,
    /// (gradient).
    SelectGradient,
    /// (gradient).
    WindowsGradient,
    /// (indices, gradient).
    IndexSelectGradient,
    /// (indices, gradient).
    GatherGradient,
    /// (condition, gradient): its attribute is the truth value that lets the gradient through.
    Mask,
    /// (quotient, divisor, gradient).
    DivGradient,
    /// (a, b, gradient): for a.
    MaximumGradient,
    /// (base, exponent, gradient).
    PowBaseGradient,
    /// (base, exponent, gradient).
    PowExponentGradient,
    /// (x, gradient).
    AbsGradient,
    /// (result, gradient).
    SqrtGradient,
    /// (x, gradient).
    SinGradient,
    /// (x, gradient).
    CosGradient,
    /// (result, gradient).
    TanhGradient,
    /// (result, gradient).
    SigmoidGradient,
    /// (result, gradient).
    ReluGradient,
    /// (result, gradient).
    Relu6Gradient,
    /// (x, gradient).
    GeluGradient,
    /// (x, gradient).
    SiluGradient,
    /// (x, gradient).
    LeakyReluGradient,
    /// (x, gradient).
    ClampGradient,
    /// (x, gradient).
    EluGradient,
    /// (x, gradient).
    HardSwishGradient,
    /// (x, gradient).
    HardSigmoidGradient,
    /// (x, gradient).
    SoftplusGradient,
    /// (x, gradient).
    GeluTanhGradient,
    /// (gradient).
    MeanGradient,
    /// (x less its mean, gradient).
    VarianceGradient,
    /// (a, b): 1 or 0.
    Equal,
    /// (result, gradient).
    SoftmaxGradient,
    /// (result, gradient).
    LogSoftmaxGradient,
    /// (a, b): its attributes are the `Form` of a, b and the result. It sums over batch axes that the result lacks.
    MatmulGradient,
    /// (weight, gradient): rank 3 is one-dimensional.
    ConvInputGradient,
    /// (x, gradient).
    ConvWeightGradient,
    /// (gradient): f32[C], summed over every axis but 1.
    ChannelSum,
    /// (x, gradient): rank 3 is one-dimensional.
    MaxPoolGradient,
    /// (gradient): rank 3 is one-dimensional.
    AvgPoolGradient,
    /// (x, gradient, optional weight).
    LayerNormGradient,
    /// (x, gradient).
    LayerNormWeightGradient,
    /// (x, moments, gradient, optional weight): a second attribute is 1 if `Moments` made them.
    BatchNormGradient,
    /// (x, moments, gradient).
    BatchNormWeightGradient,
    /// (x, weight_ih, weight_hh, tape): every operand's gradient, as `Regions` lays them out.
    LstmGradient,
    /// (gradient, history): the rows of the first, up to its attribute, and then those of the second.
    RecurrentTape,
    /// (x, weight_ih, weight_hh, tape).
    GruGradient,
    /// (x, weight_ih, weight_hh, tape).
    RnnGradient,
    /// (prediction, target, gradient).
    MseGradient,
    /// (prediction, target, gradient).
    L1Gradient,
    /// (prediction, target, gradient).
    HuberGradient,
    /// (logits, target, gradient).
    BceGradient,
    /// (logits, target, gradient).
    BceTargetGradient,
    /// (logits, labels, gradient).
    CrossEntropyGradient,
    /// (logits, probabilities, gradient).
    SoftCrossEntropyGradient,
    /// (logits, probabilities, gradient).
    ProbabilitiesGradient,
}

/// The name of the recorded op with this number.
pub(crate) fn op_name(number: u32) -> Option<&'static str> {
    match number {
        1 => Some("input"),
        2 => Some("parameter"),
        3 => Some("frozen"),
        4 => Some("state"),
        5 => Some("scalar"),
        6 => Some("carry"),
        7 => Some("group"),
        8 => Some("custom"),
        10 => Some("reshape"),
        11 => Some("transpose"),
        12 => Some("permute"),
        13 => Some("slice"),
        14 => Some("select"),
        15 => Some("flip"),
        16 => Some("broadcast"),
        17 => Some("windows"),
        18 => Some("stop_gradient"),
        20 => Some("concat"),
        21 => Some("pad"),
        22 => Some("index_select"),
        23 => Some("gather"),
        24 => Some("where"),
        25 => Some("cast"),
        26 => Some("dropout"),
        27 => Some("compare"),
        30 => Some("add"),
        31 => Some("sub"),
        32 => Some("mul"),
        33 => Some("div"),
        34 => Some("minimum"),
        35 => Some("maximum"),
        36 => Some("pow"),
        40 => Some("neg"),
        41 => Some("abs"),
        42 => Some("sqrt"),
        43 => Some("exp"),
        44 => Some("log"),
        45 => Some("sin"),
        46 => Some("cos"),
        47 => Some("tanh"),
        48 => Some("sigmoid"),
        49 => Some("relu"),
        50 => Some("relu6"),
        51 => Some("gelu"),
        52 => Some("silu"),
        53 => Some("leaky_relu"),
        54 => Some("clamp"),
        55 => Some("elu"),
        56 => Some("hard_swish"),
        57 => Some("hard_sigmoid"),
        58 => Some("softplus"),
        59 => Some("gelu_tanh"),
        60 => Some("sum"),
        61 => Some("mean"),
        62 => Some("variance"),
        63 => Some("max"),
        64 => Some("min"),
        65 => Some("softmax"),
        66 => Some("log_softmax"),
        70 => Some("matmul"),
        71 => Some("linear"),
        80 => Some("conv1d"),
        81 => Some("conv2d"),
        82 => Some("max_pool1d"),
        83 => Some("max_pool2d"),
        84 => Some("avg_pool1d"),
        85 => Some("avg_pool2d"),
        86 => Some("conv_transpose2d"),
        90 => Some("layer_norm"),
        91 => Some("moments"),
        92 => Some("frozen_moments"),
        93 => Some("batch_norm"),
        100 => Some("mse_loss"),
        101 => Some("l1_loss"),
        102 => Some("huber_loss"),
        103 => Some("bce_with_logits"),
        104 => Some("cross_entropy"),
        105 => Some("soft_cross_entropy"),
        110 => Some("with_scale"),
        111 => Some("quantize"),
        112 => Some("dequantize"),
        113 => Some("requantize"),
        114 => Some("quantized_conv2d"),
        115 => Some("quantized_depthwise_conv2d"),
        116 => Some("quantized_linear"),
        117 => Some("quantized_add"),
        118 => Some("quantized_sub"),
        119 => Some("quantized_mul"),
        120 => Some("quantized_max_pool2d"),
        121 => Some("quantized_avg_pool2d"),
        122 => Some("quantized_mean"),
        123 => Some("quantized_softmax"),
        124 => Some("quantized_sigmoid"),
        125 => Some("quantized_tanh"),
        126 => Some("quantized_hard_swish"),
        127 => Some("quantized_leaky_relu"),
        128 => Some("quantized_clamp"),
        129 => Some("quantized_pad"),
        130 => Some("quantized_concat"),
        131 => Some("argmax"),
        140 => Some("lstm"),
        141 => Some("gru"),
        142 => Some("rnn"),
        150 => Some("rfft"),
        151 => Some("complex_magnitude"),
        152 => Some("complex_power"),
        153 => Some("hann_window"),
        154 => Some("hamming_window"),
        155 => Some("mel"),
        156 => Some("dct"),
        _ => None,
    }
}

/// A pattern for the maps, the losses and their gradients.
#[cfg(feature = "host")]
#[rustfmt::skip]
macro_rules! maps_and_losses {
    () => {
        Code::Add | Code::Sub | Code::Mul
            | Code::Div | Code::DivGradient | Code::Minimum
            | Code::Maximum | Code::MaximumGradient | Code::Pow
            | Code::PowBaseGradient | Code::PowExponentGradient | Code::Neg
            | Code::Abs | Code::AbsGradient | Code::Sqrt
            | Code::SqrtGradient | Code::Exp | Code::Log
            | Code::Sin | Code::SinGradient | Code::Cos
            | Code::CosGradient | Code::Tanh | Code::TanhGradient
            | Code::Sigmoid | Code::SigmoidGradient | Code::Relu
            | Code::ReluGradient | Code::Relu6 | Code::Relu6Gradient
            | Code::Gelu | Code::GeluGradient | Code::Silu
            | Code::SiluGradient | Code::LeakyRelu | Code::LeakyReluGradient
            | Code::Clamp | Code::ClampGradient | Code::Elu
            | Code::EluGradient | Code::HardSwish | Code::HardSwishGradient
            | Code::HardSigmoid | Code::HardSigmoidGradient | Code::Softplus
            | Code::SoftplusGradient | Code::GeluTanh | Code::GeluTanhGradient
            | Code::Softmax | Code::SoftmaxGradient | Code::LogSoftmax
            | Code::LogSoftmaxGradient | Code::MseLoss | Code::MseGradient
            | Code::L1Loss | Code::L1Gradient | Code::HuberLoss
            | Code::HuberGradient | Code::BceWithLogits | Code::BceGradient
            | Code::BceTargetGradient | Code::CrossEntropy | Code::CrossEntropyGradient
            | Code::SoftCrossEntropy | Code::SoftCrossEntropyGradient | Code::ProbabilitiesGradient
    };
}
#[cfg(feature = "host")]
pub(crate) use maps_and_losses;
