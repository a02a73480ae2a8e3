//! The list of ops. Back ends and model files go by it.

macro_rules! codes {
    (
        recorded { $($(#[$doc:meta])* $recorded:ident = $number:literal $name:literal,)* }
        derived { $($(#[$derived_doc:meta])* $derived:ident,)* }
    ) => {
        /// Operands are in brackets. Float attributes are stored as their bits, and a gradient op takes
        /// the attributes of its forward op.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub(crate) enum Code {
            $($(#[$doc])* $recorded = $number,)*
            $($(#[$derived_doc])* $derived,)*
        }

        /// The name of the recorded op with this number.
        pub(crate) fn op_name(number: u32) -> Option<&'static str> {
            match number {
                $($number => Some($name),)*
                _ => None,
            }
        }
    };
}

codes! {
    // Model files hold these numbers and attributes, so they never change.
    recorded {
        /// Leaf. Attributes: the `TENSOR_INPUT_` flags.
        Input = 1 "input",
        /// Leaf, trained.
        Parameter = 2 "parameter",
        /// Leaf, never written.
        Frozen = 3 "frozen",
        /// Leaf that `Carry` and `Moments` write. Attributes: 1 if axis 0 is the batch.
        State = 4 "state",
        /// Attributes: the value.
        Scalar = 5 "scalar",
        /// (value, state): a copy of the value, written to the state when the run succeeds.
        Carry = 6 "carry",
        /// (1 to 4 nodes): an entry that computes them all.
        Group = 7 "group",
        /// (1 to 3 operands): a C callback. Not saved.
        Custom = 8 "custom",
        /// (x). Attributes: the lengths, then -2 for each unused axis. A view where possible.
        Reshape = 10 "reshape",
        /// (x). Attributes: two axes.
        Transpose = 11 "transpose",
        /// (x). Attributes: the axes.
        Permute = 12 "permute",
        /// (x). Attributes: axis, start, stop, step.
        Slice = 13 "slice",
        /// (x). Attributes: axis, index.
        Select = 14 "select",
        /// (x). Attributes: axis.
        Flip = 15 "flip",
        /// (x). Attributes: as for `Reshape`.
        Broadcast = 16 "broadcast",
        /// (x). Attributes: axis, size, step.
        Windows = 17 "windows",
        /// (x): a view.
        StopGradient = 18 "stop_gradient",
        /// (1 to 4 operands). Attributes: axis.
        Concat = 20 "concat",
        /// (x). Attributes: axis, before, after, value.
        Pad = 21 "pad",
        /// (x, indices). Attributes: axis, which the axes of `indices` replace.
        IndexSelect = 22 "index_select",
        /// (x, indices). Attributes: axis.
        Gather = 23 "gather",
        /// (condition, a, b). The condition is bool or f32.
        Where = 24 "where",
        /// (x): to f32.
        Cast = 25 "cast",
        /// (x). Attributes: probability, seed, ordinal. It is its own gradient.
        Dropout = 26 "dropout",
        /// (a, b).
        Add = 30 "add",
        /// (a, b).
        Sub = 31 "sub",
        /// (a, b).
        Mul = 32 "mul",
        /// (a, b).
        Div = 33 "div",
        /// (a, b).
        Minimum = 34 "minimum",
        /// (a, b).
        Maximum = 35 "maximum",
        /// (a, b).
        Pow = 36 "pow",
        /// (x).
        Neg = 40 "neg",
        /// (x).
        Abs = 41 "abs",
        /// (x).
        Sqrt = 42 "sqrt",
        /// (x).
        Exp = 43 "exp",
        /// (x).
        Log = 44 "log",
        /// (x).
        Sin = 45 "sin",
        /// (x).
        Cos = 46 "cos",
        /// (x).
        Tanh = 47 "tanh",
        /// (x).
        Sigmoid = 48 "sigmoid",
        /// (x).
        Relu = 49 "relu",
        /// (x).
        Relu6 = 50 "relu6",
        /// (x).
        Gelu = 51 "gelu",
        /// (x).
        Silu = 52 "silu",
        /// (x). Attributes: slope.
        LeakyRelu = 53 "leaky_relu",
        /// (x). Attributes: low, high.
        Clamp = 54 "clamp",
        /// (x). Attributes: a bit for each reduced axis, which keeps length 1. Kernels go by the shapes alone.
        Sum = 60 "sum",
        /// As `Sum`.
        Mean = 61 "mean",
        /// As `Sum`, with the correction as a second, integer attribute.
        Variance = 62 "variance",
        /// As `Sum`.
        Max = 63 "max",
        /// As `Sum`.
        Min = 64 "min",
        /// (x). Attributes: axis.
        Softmax = 65 "softmax",
        /// (x). Attributes: axis.
        LogSoftmax = 66 "log_softmax",
        /// (a, b).
        Matmul = 70 "matmul",
        /// (x, weight, optional bias).
        Linear = 71 "linear",
        /// (x, weight, optional bias). Attributes: stride, padding, dilation. The shapes give the groups.
        Conv1d = 80 "conv1d",
        /// As `Conv1d`. Attributes: two strides, two paddings, two dilations.
        Conv2d = 81 "conv2d",
        /// (x). Attributes: size, stride, padding.
        MaxPool1d = 82 "max_pool1d",
        /// (x). Attributes: two sizes, two strides, two paddings.
        MaxPool2d = 83 "max_pool2d",
        /// As `MaxPool1d`.
        AvgPool1d = 84 "avg_pool1d",
        /// As `MaxPool2d`.
        AvgPool2d = 85 "avg_pool2d",
        /// (x, optional weight, optional bias). Attributes: how many last axes, epsilon.
        LayerNorm = 90 "layer_norm",
        /// (x, running mean, running variance): f32[2, C], each channel's mean and biased variance when
        /// training, else the running ones. Attributes: momentum.
        Moments = 91 "moments",
        /// (mean, variance): the two as one f32[2, C].
        FrozenMoments = 92 "frozen_moments",
        /// (x, moments, optional weight, optional bias). Attributes: epsilon.
        BatchNorm = 93 "batch_norm",
        /// (prediction, target).
        MseLoss = 100 "mse_loss",
        /// (prediction, target).
        L1Loss = 101 "l1_loss",
        /// (prediction, target). Attributes: delta.
        HuberLoss = 102 "huber_loss",
        /// (logits, target).
        BceWithLogits = 103 "bce_with_logits",
        /// (logits, integer labels). Classes are axis 1, or axis 0 of a vector.
        CrossEntropy = 104 "cross_entropy",
        /// (logits, probabilities).
        SoftCrossEntropy = 105 "soft_cross_entropy",
    }
    // The reverse pass adds these. They are free to change.
    derived {
        /// Never a node: names a C call whose arguments could not be read.
        Arguments,
        /// (loss): 1, after checking that the loss is finite in a guarded run.
        Seed,
        /// The entry of a reverse pass. Attributes: its first node, 1 if training, 1 if it is the optimiser's.
        End,
        /// (gradient): stops the run if any of it is not finite, or too large to accumulate.
        CheckFinite,
        /// (gradient): lasting; the sum since the last update.
        Accumulate,
        /// (gradient, optional earlier sum): adds the squares, as `Squares`. Skipped unless the run applies an update.
        SquareSum,
        /// (parameter, gradient, optional square sum): one update.
        Sgd,
        /// As `Sgd`; lasting f32[1, len], the velocity in the parameter's row-major order.
        Momentum,
        /// As `Sgd`; lasting f32[2, len], the two moments.
        Adam,
        /// (a, b). Attributes: the `Form` of a, b and the result. Sums over batch axes that the result lacks.
        Product,
        /// (gradient): zeros, plus the gradient in the forward view of them. The forward attributes.
        SliceGradient,
        /// As `SliceGradient`.
        SelectGradient,
        /// As `SliceGradient`.
        WindowsGradient,
        /// (indices, gradient): scatter-add into zeros. The forward attributes.
        IndexSelectGradient,
        /// As `IndexSelectGradient`.
        GatherGradient,
        /// (condition, gradient). Attributes: the truth value that lets the gradient through.
        Mask,
        /// (a, b): 1 or 0.
        Equal,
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
        /// (gradient): broadcast, over the number of elements in each mean.
        MeanGradient,
        /// (x less its mean, gradient). The forward attributes.
        VarianceGradient,
        /// (result, gradient).
        SoftmaxGradient,
        /// (result, gradient).
        LogSoftmaxGradient,
        /// (prediction, target, gradient).
        MseGradient,
        /// As `MseGradient`.
        L1Gradient,
        /// As `MseGradient`.
        HuberGradient,
        /// As `MseGradient`.
        BceGradient,
        /// As `MseGradient`.
        BceTargetGradient,
        /// (logits, labels, gradient).
        CrossEntropyGradient,
        /// (logits, probabilities, gradient).
        SoftCrossEntropyGradient,
        /// (logits, probabilities, gradient).
        ProbabilitiesGradient,
        /// (weight, gradient). The forward attributes; rank 3 is one-dimensional.
        ConvInputGradient,
        /// (x, gradient). As `ConvInputGradient`.
        ConvWeightGradient,
        /// (gradient): f32[C], summed over every axis but 1.
        ChannelSum,
        /// (x, gradient). As `ConvInputGradient`.
        MaxPoolGradient,
        /// (gradient). As `ConvInputGradient`.
        AvgPoolGradient,
        /// (x, gradient, optional weight). The forward attributes.
        LayerNormGradient,
        /// (x, gradient). The forward attributes.
        LayerNormWeightGradient,
        /// (x, moments, gradient, optional weight). Attributes: epsilon, 1 if `Moments` made them.
        BatchNormGradient,
        /// (x, moments, gradient). Attributes: epsilon.
        BatchNormWeightGradient,
    }
}

impl Code {
    pub fn name(self) -> &'static str {
        op_name(self as u32).unwrap_or(match self {
            Self::Arguments => "arguments",
            Self::Seed => "loss",
            Self::End => "step",
            _ => "gradient",
        })
    }
}
