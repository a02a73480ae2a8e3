"""From a float model to an int8 one."""

from collections.abc import Sequence
from dataclasses import dataclass

from numpy.typing import ArrayLike

from ._native import ModelFile
from ._ports import Path, progress, raw


@dataclass(frozen=True, repr=False)
class QuantizeReport:
    """How near the int8 model comes to the float one, on the calibration samples. It prints as a table."""

    # By layer and by output: the root of the mean squared difference, as a share of the float model's values.
    layer_errors: dict[str, float]
    output_errors: dict[str, float]
    # By output that has classes: the share of the samples whose top class is still the same.
    agreement: dict[str, float]
    text: str

    def __repr__(self) -> str:
        return self.text


def quantize(
    path: Path, calibration: ArrayLike | tuple[ArrayLike, ...], output: Path, *, keep: str | Sequence[str] = ()
) -> QuantizeReport:
    """Writes a model file whose convolutions and linear layers are int8, with the same inputs and outputs.

    `calibration` holds typical samples along axis 0, or is a tuple with those of each input. The layers that `keep`
    names stay f32, and can train.
    """
    samples = [raw(each) for each in (calibration if isinstance(calibration, tuple) else (calibration,))]
    with progress("Calibrating", "run") as advance:
        names = [keep] if isinstance(keep, str) else list(keep)
        quantized, (text, layers, outputs) = ModelFile(path).quantize(samples, names, advance)
    quantized.save(output, path)
    return QuantizeReport(
        layer_errors=dict(layers),
        output_errors={name: error for name, error, _ in outputs},
        agreement={name: share for name, _, share in outputs if share is not None},
        text=text,
    )
