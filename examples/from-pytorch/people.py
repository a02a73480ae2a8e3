"""Each person's recordings as the watch's firmware sees them."""

import torch
from network import Recordings
from recordings import COUNTS_PER_UNIT, as_sensor_counts, people

# In the order of windows.c.
EXERCISES = ["PEN", "ABD", "FEL", "IR", "ER", "TRAP", "ROW"]

PEOPLE: dict[int, Recordings] = {
    person: [(name, torch.from_numpy(as_sensor_counts(samples)) / COUNTS_PER_UNIT) for name, samples in own.items()]
    for person, own in sorted(people().items())
}
