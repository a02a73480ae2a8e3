"""How the version 1 fixtures were made: PyTorch trains, and Google's protobuf writes. It never replaces one.

The network has a frozen scale, a linear layer, batch norm, a recurrent state and a linear head. v1_model.btm
is it after 3 steps of Adam, and v1_checkpoint.btm after 5. v1_expected.btm holds the batch, the logits of the
model, and the losses of steps 4 to 8.

Release 0.1.0 itself wrote v1_only.btm: it loaded the model with `only` as "head", took two steps, which moved the
batch norm's statistics, and saved a checkpoint. check_format.py derives the v1_*_identity.btm files from the others.
"""

import struct

import torch
from google.protobuf.message import Message
from model_schema import FIXTURES, Model, Node, Tensor, TensorType, fingerprint, sealed
from torch.nn import functional

SETTINGS = {"learning_rate": 0.05, "beta1": 0.9, "beta2": 0.999, "epsilon": 1e-8, "accumulation_steps": 1}


def bits(value: float) -> int:
    return int(struct.unpack("<i", struct.pack("<f", value))[0])


def type_of(tensor: torch.Tensor) -> Message:
    return TensorType(base="UINT8" if tensor.dtype == torch.uint8 else "FLOAT", dimensions=tensor.shape)


def raw(tensor: torch.Tensor) -> bytes:
    return bytes(tensor.detach().numpy().tobytes())


class Network:
    def __init__(self) -> None:
        torch.manual_seed(1)
        self.x, self.labels = torch.randn(4, 3), torch.tensor([0, 1, 1, 0], dtype=torch.uint8)
        self.leaves = {
            "scale": torch.rand(3) + 0.5,
            "body.weight": torch.randn(5, 3).requires_grad_(),
            "norm.mean": torch.zeros(5),
            "norm.variance": torch.ones(5),
            "memory": torch.zeros(4, 5),
            "head.weight": torch.randn(2, 5).requires_grad_(),
            "head.bias": torch.randn(2).requires_grad_(),
        }
        self.optimizer = torch.optim.Adam([leaf for leaf in self.leaves.values() if leaf.requires_grad], lr=0.05)
        self.losses: list[float] = []

    def logits(self, training: bool) -> torch.Tensor:
        scale, body, mean, variance, memory, weight, bias = self.leaves.values()
        normal = functional.batch_norm(functional.linear(self.x * scale, body), mean, variance, training=training)
        hidden = torch.tanh(normal + memory)
        if training:
            self.leaves["memory"] = hidden.detach()
        return functional.linear(hidden, weight, bias)

    def train(self, steps: int) -> None:
        for _ in range(steps):
            self.optimizer.zero_grad()
            loss = functional.cross_entropy(self.logits(training=True), self.labels.long())
            loss.backward()
            self.optimizer.step()
            self.losses.append(loss.item())

    def nodes(self) -> list[Message]:
        return [
            Node(op=1, name="x", batch_axes=1, type=type_of(self.x)),
            Node(op=1, name="labels", training=True, batch_axes=1, type=type_of(self.labels)),
            *[Node(op=op) for op in (3, 2, 4, 4)],
            Node(op=4, attributes=[1], batch_axes=1),
            *[Node(op=op) for op in (2, 2)],
            Node(op=32, inputs=[0, 2]),
            Node(op=71, inputs=[9, 3]),
            Node(op=91, inputs=[10, 4, 5], attributes=[bits(0.1)]),
            Node(op=93, inputs=[10, 11], attributes=[bits(1e-5)]),
            Node(op=30, inputs=[12, 6]),
            Node(op=47, inputs=[13]),
            Node(op=6, inputs=[14, 6]),
            Node(op=71, inputs=[14, 7, 8], name="logits", output=True),
            Node(op=104, inputs=[16, 1], output=True, training=True),
            Node(op=1002, inputs=[17], training=True, optimizer=SETTINGS),
        ]

    def model(self) -> Message:
        progress = {"updates": len(self.losses), "pending": 0, "training_runs": len(self.losses)}
        model = Model(features=[1, 2], progress=progress, batch=4, nodes=self.nodes())
        for name, leaf in self.leaves.items():
            tensor = model.tensors.add(name=name, type=type_of(leaf), data=raw(leaf))
            if state := self.optimizer.state.get(leaf):
                tensor.first_moment, tensor.second_moment = raw(state["exp_avg"]), raw(state["exp_avg_sq"])
        return model

    def checkpoint(self) -> Message:
        model = self.model()
        about = {"sequence": 1, "fingerprint": fingerprint(model), "learning_rate": 0.05, "note": b"step 5"}
        return Model(features=[2], checkpoint=about, progress=model.progress, tensors=model.tensors[1:])


def main() -> None:
    network = Network()
    network.train(3)
    files, logits = {"model": network.model()}, network.logits(training=False)
    network.train(2)
    files["checkpoint"] = network.checkpoint()
    network.train(3)
    expected = {"x": network.x, "labels": network.labels, "logits": logits, "losses": torch.tensor(network.losses[3:])}
    tensors = [Tensor(name=name, type=type_of(value), data=raw(value)) for name, value in expected.items()]
    for name, model in (files | {"expected": Model(tensors=tensors)}).items():
        path = FIXTURES / f"v1_{name}.btm"
        if not path.exists():
            path.write_bytes(sealed(model))


if __name__ == "__main__":
    main()
