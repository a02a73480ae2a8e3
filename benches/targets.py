"""What each row is held to, and the figures that are quoted rather than measured."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Faster:
    """The peer's figure over ours is at least this."""

    ratio: float

    def __str__(self) -> str:
        return f"{self.ratio:g}x"

    def is_met(self, ours: float, peer: float) -> bool:
        return peer >= self.ratio * ours


@dataclass(frozen=True)
class AtMost:
    limit: float

    def __str__(self) -> str:
        return f"at most {self.limit:,.10g}"

    def is_met(self, ours: float, peer: float = 0) -> bool:
        return ours <= self.limit


Target = Faster | AtMost

KERNELS: dict[str, dict[str, Target]] = {
    "m4": {
        "matmul 4x4x4": Faster(1.0),
        "matmul 16x16x16": Faster(2.2),
        "matmul 64x64x64": Faster(2.5),
        "matmul 25x63x37": Faster(2.2),
        "matmul 43x50x30": Faster(2.2),
        "matmul 30x30x30": Faster(2.2),
        "matmul 15x31x15": Faster(2.2),
        "matrix 128x640 by vector": Faster(1.3),
        "transpose 64x64": Faster(1.3),
        "add 1,024": Faster(1.1),
        "add 16": AtMost(400),
        "dot 1,024": Faster(1.0),
        "exp 1,024": Faster(2.5),
        "real FFT 256": Faster(1.0),
        "real FFT 512": Faster(1.0),
    },
    "m55": {
        "matmul 16x16x16": Faster(1.1),
        "matmul 64x64x64": Faster(1.4),
        "matmul 25x63x37": Faster(1.2),
        "matrix 128x640 by vector": Faster(1.0),
        "transpose 64x64": Faster(1.0),
        "add 1,024": Faster(0.9),
        "dot 1,024": Faster(0.9),
        "exp 1,024": Faster(1.0),
        "real FFT 256": Faster(1.0),
        "real FFT 512": Faster(1.0),
    },
}

# Modelled Cortex-M4 cycles for each element or multiply-add.
FUNCTIONS = {
    **dict.fromkeys(("sigmoid", "tanh", "sine", "cosine"), AtMost(60)),
    "GELU": AtMost(100),
    **dict.fromkeys((f"128 products of {sides}" for sides in ("3x3x3", "4x4x4")), AtMost(8)),
    **dict.fromkeys((f"64 products of {sides}" for sides in ("5x5x5", "6x6x6")), AtMost(8)),
    **dict.fromkeys((f"row by matrix {sides}" for sides in ("128x256", "128x256, with a bias")), AtMost(4)),
}

SOFTFP_GROWTH_PERCENT = AtMost(3)

# Modelled Cortex-M4 cycles for each multiply-add.
CONVOLUTIONS = {"depthwise 3x3, 64x25x5, forward": AtMost(6), "pointwise, 64x25x5, forward": AtMost(3.3)}


@dataclass(frozen=True)
class Step:
    """AIfES 2.2.0 on the Cortex-M4, and our targets against it."""

    peer_cycles: int
    speed: Faster
    peer_ram: int
    ram: AtMost


TRAINING = {
    "MLP, SGD, batch 1": Step(452_403, Faster(8), 28_144, AtMost(22_500)),
    "MLP, SGD, batch 16": Step(1_929_528, Faster(6), 37_024, AtMost(29_600)),
    "MLP, Adam, batch 16": Step(4_855_076, Faster(10), 56_464, AtMost(45_100)),
    "CNN, SGD, batch 1": Step(16_909_527, Faster(15), 55_576, AtMost(44_400)),
    "CNN, Adam, batch 8": Step(135_956_285, Faster(15), 189_064, AtMost(151_200)),
}

# For compiled models, the speed and the RAM that are held to something. Predicting is held to a graph's speed.
COMPILED_SPEED: dict[str, Target] = {
    "MLP inference": Faster(1),
    "MLP, SGD, batch 1": Faster(12),
    "MLP, Adam, batch 16": AtMost(471_351),
    "CNN, SGD, batch 1": Faster(18),
    "CNN, Adam, batch 8": AtMost(7_500_000),
}
COMPILED_RAM = {
    "MLP, SGD, batch 1": AtMost(11_300),
    "MLP, Adam, batch 16": AtMost(36_000),
    "CNN, SGD, batch 1": AtMost(30_000),
    "CNN, Adam, batch 8": AtMost(94_500),
}

# The speed and the RAM of a compiled GRU on the Cortex-M4.
RECURRENT = {"GRU inference": (AtMost(2_500_000), AtMost(2 * 1024)), "GRU, SGD, batch 1": (None, AtMost(80 * 1024))}


@dataclass(frozen=True)
class Int8Model:
    """CMSIS-NN's speed on each board, and TFLite Micro's arena and code on the m4, with our targets against them."""

    title: str
    speed: dict[str, tuple[int, Faster]]
    peer_ram: int
    ram: AtMost
    peer_code: int
    has_needless_channels: bool = False


def against(m4: tuple[int, float], m55: tuple[int, float], m0: int, rv32: int) -> dict[str, tuple[int, Faster]]:
    boards = {"m4": m4, "m55": m55, "m0": (m0, 1.3), "rv32": (rv32, 1.3)}
    return {board: (peer, Faster(ratio)) for board, (peer, ratio) in boards.items()}


# By the name of the file.
INT8 = {
    "kws_ref_model": Int8Model(
        "Keywords", against((9_019_283, 2.2), (1_693_226, 1.7), 25_022_197, 16_279_144), 22_820, AtMost(14_000), 46_149
    ),
    "vww_96_int8": Int8Model(
        "Wake words",
        against((28_536_990, 2.3), (6_025_296, 2.2), 74_790_522, 48_720_772),
        100_708,
        AtMost(56_000),
        46_149,
        has_needless_channels=True,
    ),
    "pretrainedResnet_quant": Int8Model(
        "ResNet-8", against((35_621_562, 2.0), (4_417_171, 1.9), 97_550_694, 63_671_664), 54_996, AtMost(40_000), 43_359
    ),
    "ad01_int8": Int8Model(
        "Anomaly", against((708_032, 1.8), (60_524, 1.3), 1_758_796, 1_474_172), 2_580, AtMost(2_400), 23_111
    ),
}
INT8_CODE = AtMost(16 * 1024)
INT8_START = AtMost(1000)

# By the start of a row's name.
HOST = {"MLP": Faster(10), "CNN": Faster(2), "matmul 256x256x256": Faster(0.7)}


@dataclass(frozen=True)
class Image:
    """A program in benches/images. `peer_flash` is AIfES's."""

    title: str
    flash: AtMost
    peer_flash: int | None = None


IMAGES = {
    "views": Image("create and reshape", AtMost(2 * 1024)),
    "eager": Image("plus f32 add and matmul", AtMost(8 * 1024)),
    "mlp-inference": Image("MLP inference", AtMost(14 * 1024)),
    "mlp-training": Image("MLP training with Adam", AtMost(24 * 1024), 16_172),
    "cnn-training": Image("CNN training with Adam", AtMost(32 * 1024), 22_344),
    "compiled-mlp-inference": Image("MLP inference, compiled", AtMost(8 * 1024)),
    "compiled-mlp-training": Image("MLP training with Adam, compiled", AtMost(14 * 1024), 16_172),
    "compiled-cnn-training": Image("CNN training with Adam, compiled", AtMost(20 * 1024), 22_344),
}

STACK = AtMost(1536)
