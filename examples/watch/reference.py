"""The same experiment in PyTorch, for comparison. Usage: reference.py [SEED]"""

import sys

import torch
from network import Network, accuracy, first_third, last_two_thirds, train, windows
from recordings import people

torch.set_num_threads(1)
torch.manual_seed(int(sys.argv[1]) if len(sys.argv) > 1 else 1)
PEOPLE = {
    person: [(name, torch.tensor(samples, dtype=torch.float32)) for name, samples in recordings.items()]
    for person, recordings in sorted(people().items())
}
EXERCISES = sorted({name.split(".")[0] for name, _ in PEOPLE[1]})

results = []
for wearer, own in PEOPLE.items():
    network = Network()
    others = [recording for person in PEOPLE if person != wearer for recording in PEOPLE[person]]
    train(network, windows(others, EXERCISES), rate=0.003, batch_size=32, epochs=10)
    lessons, test = windows(first_third(own), EXERCISES), windows(last_two_thirds(own), EXERCISES)
    before = accuracy(network, test)
    train(network, lessons, rate=0.001, batch_size=4, epochs=5)
    results.append((before, accuracy(network, test)))
    print(f"person {wearer:2}: {before:.1f}% -> {results[-1][1]:.1f}%")
print("mean: {:.1f}% -> {:.1f}%".format(*torch.tensor(results).mean(0)))
