"""Writes each person's recordings as FOLDER/person-N.safetensors. Usage: recordings.py FOLDER

The data set comes from the seglearn package; README.md credits its authors.
"""

import sys
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

# As in windows.c. The sensor's range is then 32 g, or 32 radians a second, each way.
COUNTS_PER_UNIT = 1024


def people() -> dict[int, dict[str, np.ndarray]]:
    """Each person's recordings, under names such as "ROW.left", as [time, 6] in g and radians a second."""
    # What seglearn's load_watch does, without importing the rest of the package.
    path = distribution("seglearn").locate_file("seglearn/data/watch_dataset.npy")
    data = np.load(str(path), allow_pickle=True).item()
    found: dict[int, dict[str, np.ndarray]] = {}
    for samples, exercise, side, person in zip(data["X"], data["y"], data["side"], data["subject"], strict=True):
        found.setdefault(int(person), {})[f"{data['y_labels'][exercise]}.{'right' if side else 'left'}"] = samples
    return found


def as_sensor_counts(samples: np.ndarray) -> np.ndarray:
    return np.rint(samples * COUNTS_PER_UNIT).clip(-32768, 32767).astype(np.int16, order="C")


if __name__ == "__main__":
    for person, recordings in people().items():
        counts = {name: as_sensor_counts(samples) for name, samples in recordings.items()}
        save_file(counts, Path(sys.argv[1], f"person-{person}.safetensors"))
