"""Writes tests/fixtures/dma_example.txt: what examples/dma must print, worked out with NumPy."""

from pathlib import Path

import numpy as np

FRAMES, CHANNEL, WINDOW, HOP = 32, 1, 16, 12

frame = np.arange(WINDOW + 3 * HOP)
signal = (frame % 8 - 4) * (frame + 1) * (CHANNEL + 1) * 32
lines = []
for first in range(0, 4 * HOP, HOP):
    # Every partial sum is exact in f32, so the order of summation does not matter.
    energy = np.float32(np.sum((signal[first : first + WINDOW] / 32768) ** 2))
    wrapped = " (wrapped)" if first % FRAMES + WINDOW > FRAMES else ""
    lines.append(f"frames {first:2} to {first + WINDOW - 1:2}: energy {energy!s}{wrapped}")

ring = np.roll(signal[-FRAMES:], len(signal) % FRAMES)
lines.append("sums in place: " + ", ".join(str(ring[start : start + WINDOW].sum()) for start in (0, 8, 16)))
(Path(__file__).resolve().parents[2] / "tests/fixtures/dma_example.txt").write_text("\n".join(lines) + "\n")
