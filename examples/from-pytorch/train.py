"""Trains the network in PyTorch, and saves its state dict. Usage: train.py OUTPUT.safetensors"""

import sys

import torch
from network import Network, digits, percent_correct
from safetensors.torch import save_file

EPOCHS, BATCH = 6, 32

torch.manual_seed(1)
torch.set_num_threads(1)
network = Network()
optimizer = torch.optim.Adam(network.parameters(), lr=0.005)
images, labels = digits(held_out=False)
for _ in range(EPOCHS):
    for batch in torch.randperm(len(images)).split(BATCH):
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(network(images[batch]), labels[batch]).backward()
        optimizer.step()

images, labels = digits(held_out=True)
print(f"PyTorch: trained to {percent_correct(network.eval()(images), labels):.1f}% on held-out digits")
save_file(network.state_dict(), sys.argv[1])
