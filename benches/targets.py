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
        "matrix 128x640 by vector": Faster(1.3),
        "transpose 64x64": Faster(1.3),
        "add 1,024": Faster(1.1),
        "add 16": AtMost(400),
        "dot 1,024": Faster(1.0),
        "exp 1,024": Faster(2.5),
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
    },
}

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
