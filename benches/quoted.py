"""The peers' figures that are quoted rather than measured here. docs/performance.md gives their versions and method."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Step:
    """AIfES on the m4."""

    cycles: int
    ram: int


TRAINING = {
    "MLP, SGD, batch 1": Step(452_403, 28_144),
    "MLP, SGD, batch 16": Step(1_929_528, 37_024),
    "MLP, Adam, batch 16": Step(4_855_076, 56_464),
    "CNN, SGD, batch 1": Step(16_909_527, 55_576),
    "CNN, Adam, batch 8": Step(135_956_285, 189_064),
}


@dataclass(frozen=True)
class Int8Model:
    """CMSIS-NN's speed on each board, and TFLite Micro's arena and code on the m4."""

    title: str
    speed: dict[str, int]
    ram: int
    code: int
    has_needless_channels: bool = False


def on_boards(m4: int, m55: int, m0: int, rv32: int) -> dict[str, int]:
    return {"m4": m4, "m55": m55, "m0": m0, "rv32": rv32}


# By the name of the file.
INT8 = {
    "kws_ref_model": Int8Model("Keywords", on_boards(9_019_283, 1_693_226, 25_022_197, 16_279_144), 22_820, 46_149),
    "vww_96_int8": Int8Model(
        "Wake words", on_boards(28_536_990, 6_025_296, 74_790_522, 48_720_772), 100_708, 46_149, has_needless_channels=True
    ),
    "pretrainedResnet_quant": Int8Model(
        "ResNet-8", on_boards(35_621_562, 4_417_171, 97_550_694, 63_671_664), 54_996, 43_359
    ),
    "ad01_int8": Int8Model("Anomaly", on_boards(708_032, 60_524, 1_758_796, 1_474_172), 2_580, 23_111),
}


@dataclass(frozen=True)
class Image:
    """A program in benches/images, and the flash that AIfES takes for the same job."""

    title: str
    flash: int | None = None


IMAGES = {
    "views": Image("create and reshape"),
    "eager": Image("plus f32 add and matmul"),
    "mlp-inference": Image("MLP inference"),
    "mlp-training": Image("MLP training with Adam", 16_172),
    "cnn-training": Image("CNN training with Adam", 22_344),
    "compiled-mlp-inference": Image("MLP inference, compiled"),
    "compiled-mlp-training": Image("MLP training with Adam, compiled", 16_172),
    "compiled-cnn-training": Image("CNN training with Adam, compiled", 22_344),
}
