"""Predicting and training on the desk, with the program that firmware runs."""

import pathlib
from collections.abc import Sequence
from typing import Any, Literal

from numpy.typing import ArrayLike

from ._native import Error, ModelFile, Runner
from ._ports import Array, Path, Port, array_of, ports_of, progress, raw

# These end the names of a file's tensors that a module's state dict does not have.
CONSTANT_SUFFIX, STATE_SUFFIX = ".constant", ".state"
AS_IN_THE_FILE: dict[str, object] = {"only": []} | dict.fromkeys(
    ["loss", "loss_on", "optimizer", "learning_rate", "batch"]
)


class Model:
    """A compiled model with its RAM. `load` makes one.

    It is what `baretensor compile` gives firmware, and so has the chip's bits. From the first call that needs training,
    it is what `compile --train` gives.
    """

    def __init__(self, file: ModelFile, training: dict[str, object] | None = None) -> None:
        self._file, self._runner = file, Runner(file, training)

    def _trainer(self) -> Runner:
        if not self._runner.trains():
            try:
                self._runner = Runner(self._file, AS_IN_THE_FILE)
            except Error as error:
                raise Error(f"{error}. `load` takes the options of `baretensor compile`, as in loss='mse'") from None
        return self._runner

    @property
    def inputs(self) -> tuple[Port, ...]:
        """What `predict` takes."""
        return ports_of(self._runner.predict_ports()[0])

    @property
    def outputs(self) -> tuple[Port, ...]:
        """What `predict` gives."""
        return ports_of(self._runner.predict_ports()[1])

    def predict(self, *inputs: ArrayLike) -> Any:  # noqa: ANN401
        """The output, or a tuple of several, for any number of samples along axis 0.

        They are taken one at a time and in order, so a recurrent state carries from each to the next. An output that has
        no batch axis gets a new axis 0.
        """
        with progress("Predicting", "sample") as advance:
            results = [array_of(result) for result in self._runner.predict([raw(each) for each in inputs], advance)]
        return results[0] if len(results) == 1 else tuple(results)

    def train(self, *inputs: ArrayLike) -> float:
        """Takes a step on each batch of the samples, in order, and gives their mean loss. The last batch may be short.

        The inputs are the model's, and then the loss's target. A step that fails raises, and those before it stand.
        """
        with progress("Training", "sample") as advance:
            return self._trainer().train([raw(each) for each in inputs], advance)

    @property
    def learning_rate(self) -> float:
        """That of the steps to come."""
        return self._trainer().learning_rate

    @learning_rate.setter
    def learning_rate(self, rate: float) -> None:
        self._trainer().learning_rate = rate

    def reset_state(self) -> None:
        """Zeroes the recurrent states."""
        self._runner.reset_state()

    def restore(self, dump: bytes | Path, *, by_name: bool = False) -> list[str]:
        """Restores the newest checkpoint in a dump of a device's checkpoint region, given as bytes or as a file.

        The checkpoint must be of this file, with the options that `load` was given. With `by_name` it may be of any model:
        the tensors whose names and shapes fit are restored, and the names of the checkpoint's others are returned.
        """
        region = bytes(dump) if isinstance(dump, bytes | bytearray | memoryview) else pathlib.Path(dump).read_bytes()
        return self._trainer().restore(region, by_name)

    def state_dict(self) -> dict[str, Array]:
        """Copies of the f32 weights and buffers as they are now, under the module's names."""
        tensors = dict(self._file.tensors()) | dict(self._runner.tensors())
        own = [name for name in tensors if not name.endswith((CONSTANT_SUFFIX, STATE_SUFFIX))]
        return {name: array_of(tensors[name]) for name in own if tensors[name][0] == "f32"}

    def save(self, path: Path) -> None:
        """Writes a model file with the weights as they are now. Its optimiser starts afresh."""
        old, new = dict(self._file.tensors()), {}
        for name, value in self._runner.tensors():
            if name not in old or old[name][0] != value[0]:
                raise Error(
                    f"the file's {name!r} is not f32; `quantize` leaves a layer that is to train f32 with `keep`"
                )
            # A state may have fewer rows here than in the file.
            array, rows_now = array_of(old[name]), array_of(value)
            array[tuple(slice(length) for length in rows_now.shape)] = rows_now
            new[name] = raw(array)
        self._file.replacing(new).save(path)


def load(
    path: Path,
    *,
    only: str | Sequence[str] = (),
    loss: Literal["cross-entropy", "soft-cross-entropy", "bce", "mse", "l1", "huber"] | None = None,
    loss_on: str | None = None,
    optimizer: Literal["sgd", "sgd-momentum", "adam", "adamw"] | None = None,
    learning_rate: float | None = None,
    batch: int | None = None,
) -> Model:
    """Loads a `.btm`, `.tflite` or `.onnx` file. The options say how it trains, as those of `baretensor compile` do."""
    names = [only] if isinstance(only, str) else list(only)
    training: dict[str, object] = {
        "only": names,
        "loss": loss,
        "loss_on": loss_on,
        "optimizer": optimizer,
        "learning_rate": learning_rate,
        "batch": batch,
    }
    return Model(ModelFile(path), None if training == AS_IN_THE_FILE else training)
