"""The desk's half: for each wearer, trains on everyone else and writes FOLDER/WEARER.btm, with an int8 backbone.

Usage: train.py FOLDER SEED WEARER...
"""

import sys
from pathlib import Path

import baretensor
import torch
from network import Network, train, windows
from people import EXERCISES, PEOPLE
from safetensors.torch import load_file, save_file

# How the watch will train.
BATCH, RATE = 4, 0.003
CALIBRATION_WINDOWS = 300

folder, seed, wearers = Path(sys.argv[1]), int(sys.argv[2]), map(int, sys.argv[3:])
torch.set_num_threads(1)
for wearer in wearers:
    torch.manual_seed(seed)
    network, weights = Network(), folder / f"{wearer}.safetensors"
    data = windows([recording for person in PEOPLE if person != wearer for recording in PEOPLE[person]], EXERCISES)
    calibration = data[0][torch.randperm(len(data[0]))[:CALIBRATION_WINDOWS]]
    if not weights.exists():
        print(f"PyTorch trains a model that has never seen person {wearer}", flush=True)
        train(network, data, rate=0.003, batch_size=32, epochs=10)
        save_file(network.state_dict(), weights)
    network.load_state_dict(load_file(weights))

    float_model, model = folder / f"{wearer}-float.btm", folder / f"{wearer}.btm"
    optimizer = torch.optim.Adam(network.parameters(), lr=RATE)
    baretensor.export(
        network, (calibration[:BATCH],), float_model, loss=torch.nn.CrossEntropyLoss(), optimizer=optimizer
    )
    report = baretensor.quantize(float_model, calibration, model, keep=["head"])
    (folder / f"{wearer}.txt").write_text(str(report))
