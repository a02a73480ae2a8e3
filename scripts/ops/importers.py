"""The docs' table of each op by importer, from the lists in the importers' sources."""

import re
from collections import defaultdict

from table import ROOT, Table

# Rows, each with the names that belong in it, as `key` writes them. Any other name is its own row.
ROWS = {
    "Absolute value": "abs",
    "Add": "add",
    "Argmax, argmin": "argmax argmin",
    "Attention": "attention scaleddotproductattention",
    "Average pool": "avgpool averagepool",
    "Adaptive and global pools": "adaptiveavgpool adaptivemaxpool globalaveragepool globalmaxpool",
    "Batch norm": "batchnorm batchnormalization",
    "Broadcast": "expand expandas broadcastto broadcasttensors",
    "Cast": "cast castlike to tocopy typeas",
    "Choose": "where maskedfill trilu if",
    "Clamp": "clamp clip clampmin clampmax hardtanh relun1to1 relu0to1",
    "Compare": "eq ne lt le gt ge equal less lessorequal greater greaterorequal isnan",
    "Complex parts": "real imag viewasreal",
    "Concatenate": "cat concat concatenate concatenation stack pack",
    "Constants and shapes": "constant constantofshape shape size range fill",
    "Convolution": "conv depthwiseconv",
    "Convolution, transposed": "convtranspose",
    "Copy": "identity alias clone contiguous liftfreshcopy detach copy zipmap",
    "Depth and space": "depthtospace spacetodepth pixelshuffle",
    "Divide": "div divide truedivide",
    "Dropout": "dropout featuredropout",
    "ELU, SELU, CELU": "elu selu celu",
    "Flip, roll": "flip reversev2 roll",
    "Fourier transform": "fftrfft stft",
    "GELU": "gelu",
    "GLU": "glu",
    "Group and instance norm": "groupnorm groupnormalization instancenorm instancenormalization",
    "GRU": "gru grucell",
    "Hard sigmoid": "hardsigmoid",
    "Hard swish": "hardswish",
    "Layer norm": "layernorm layernormalization",
    "Leaky ReLU": "leakyrelu",
    "Linear": "linear fullyconnected gemm addmm linearclassifier linearregressor",
    "Logarithm": "log log2 log10 log1p",
    "Logic": "and or xor not logicaland logicalor logicalnot bitwiseand bitwiseor bitwisenot",
    "Look up": "gather gatherelements embedding embeddingbag index indexselect arrayfeatureextractor onehot",
    "Losses": "crossentropyloss nllloss nlllossnd mseloss l1loss huberloss smoothl1loss binarycrossentropy "
    "binarycrossentropywithlogits kldiv",
    "LSTM": "lstm lstmcell unidirectionalsequencelstm",
    "Matrix product": "matmul batchmatmul mm bmm mv dot baddbmm",
    "Max pool": "maxpool",
    "Maximum, minimum": "maximum minimum",
    "Multiply": "mul multiply",
    "Negate": "neg",
    "Normalise": "lpnormalization normalizer scaler weightnorm",
    "Pad": "pad padv2 constantpadnd",
    "Power": "pow square squareddifference reciprocal",
    "PReLU": "prelu",
    "Quantise": "quantize dequantize",
    "Reduce to a mean": "mean reducemean",
    "Reduce to a norm": "reducel1 reducel2 reducesumsquare linalgvectornorm",
    "Reduce to a product": "reduceprod",
    "Reduce to a sum": "sum reducesum reducelogsum reducelogsumexp logsumexp",
    "Reduce to a variance": "var varmean std stdmean",
    "Reduce to an extreme": "max min amax amin reducemax reducemin",
    "ReLU": "relu relu6 thresholdedrelu",
    "Repeat": "tile repeat repeatinterleave",
    "Replace a part": "selectscatter slicescatter",
    "Reshape": "reshape view unsafeview viewas reshapeas flatten unflatten squeeze unsqueeze expanddims",
    "Resize": "resize upsamplenearest upsamplenearestexact upsamplelinear upsamplebilinear",
    "RMS norm": "rmsnorm rmsnormalization",
    "RNN": "rnn rnntanh rnnrelu rnntanhcell rnnrelucell",
    "Round, remainder": "floor ceil round mod",
    "Sigmoid": "sigmoid logistic logsigmoid",
    "SiLU": "silu swish",
    "Sine, cosine, tangent": "sin cos tan",
    "Slice": "slice stridedslice narrow select",
    "Softmax": "softmax logsoftmax",
    "Split": "split splitv splitwithsizes chunk unbind unpack",
    "Square root": "sqrt rsqrt",
    "Subtract": "sub subtract rsub",
    "Transpose": "transpose permute swapaxes t mt",
}
# These are element-wise in ONNX, and reductions elsewhere.
ONNX_ROWS = {"Sum": "Add", "Mean": "Add", "Max": "Maximum, minimum", "Min": "Maximum, minimum"}


def key(name: str) -> str:
    return re.sub(r"[123]d$", "", name.lower().replace("_", ""))


def source(path: str) -> str:
    return (ROOT / "src/host/import" / path).read_text(encoding="utf-8")


def arms(path: str, mark: str, marked: str) -> list[tuple[str, str]]:
    """The names in a file's match arms. Those of an arm whose line matches `marked` get `mark`."""
    found = re.findall(r'^ +("\w+"(?: \| "\w+")*) => (.*)', source(path), re.MULTILINE)
    return [
        (name, mark if re.search(marked, rest) else "") for names, rest in found for name in re.findall(r"\w+", names)
    ]


def table(_: Table) -> str:
    torch = re.findall(r'^    \(\s*"([\w ]+)",', source("torch/operators.rs"), re.MULTILINE)
    columns = {
        "`.tflite`": arms("tflite/operators.rs", "†", r"^\((Both|Any),"),
        "ONNX": arms("onnx/operators/mod.rs", "‡", r"fold_only|remainder|constants::(product|range)|shapes::branch"),
        "PyTorch": [(name, "") for names in torch for name in names.split()],
    }
    titles = {name: title for title, names in ROWS.items() for name in names.split()}
    rows: dict[str, dict[str, list[str]]] = defaultdict(lambda: {column: [] for column in columns})
    for column, names in columns.items():
        if not names:
            raise SystemExit(f"{__file__} finds no operator for {column}")
        for name, mark in names:
            own = ONNX_ROWS.get(name) if column == "ONNX" else None
            rows[own or titles.get(key(name), key(name).capitalize())][column].append(f"`{name}`{mark}")
    lines = [
        ["Op", *columns],
        *([title, *map(", ".join, rows[title].values())] for title in sorted(rows, key=str.lower)),
    ]
    header, *body = (f"| {' | '.join(cells)} |" for cells in lines)
    return "\n".join([header, "|---" * (1 + len(columns)) + "|", *body])
