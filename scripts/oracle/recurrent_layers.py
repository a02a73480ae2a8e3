"""Recurrent layers for the table of op cases, with the arguments that tests/ops/harness/vocabulary/recurrent.rs reads."""

import torch
import torch.nn.functional as F

GATES = {"lstm": 4, "gru": 3, "gru_reset_first": 3, "rnn_tanh": 1, "rnn_relu": 1}


def reset_first(x: torch.Tensor, hidden: torch.Tensor, weights: list[torch.Tensor], reverse: bool) -> list[torch.Tensor]:
    """ONNX's GRU without `linear_before_reset`, which PyTorch lacks."""
    (weight_r, weight_z, weight_n), (bias_r, bias_z, bias_n), outputs = weights[1].chunk(3), weights[3].chunk(3), []
    for frame in x.unbind(1)[:: -1 if reverse else 1]:
        r, z, n = F.linear(frame, weights[0], weights[2]).chunk(3, 1)
        r, z = (r + F.linear(hidden, weight_r, bias_r)).sigmoid(), (z + F.linear(hidden, weight_z, bias_z)).sigmoid()
        hidden = (1 - z) * (n + F.linear(r * hidden, weight_n, bias_n)).tanh() + z * hidden
        outputs.append(hidden)
    return [torch.stack(outputs[:: -1 if reverse else 1], 1), hidden]


def recurrent(*items: object) -> torch.Tensor:
    """Takes the operands, the kind, the names of the operands after the weights, whether to reverse, and what to read.

    That is "sequence", "last", "states", or "all" of them joined.
    """
    (kind, given, read), reverse = (item for item in items if isinstance(item, str)), items[-2] is True
    x, weight_ih, weight_hh, *rest = (item.double() for item in items if isinstance(item, torch.Tensor))
    if 0 in (*x.shape[1:], *weight_hh.shape):
        raise ValueError("only the batch may be empty")
    (rows, units), optional = weight_hh.shape, dict(zip(given.split(), rest, strict=True))
    weights = [weight_ih, weight_hh, *(optional.get(name, x.new_zeros(rows)) for name in ("bias_ih", "bias_hh"))]
    hidden, cell = (optional.get(name, x.new_zeros(1, units)).expand(len(x), units) for name in ("hidden", "cell"))
    if kind == "gru_reset_first":
        sequence, *states = reset_first(x, hidden, weights, reverse)
    else:
        both = [torch.stack([state, state]) for state in (hidden, cell)]
        # One layer, with biases and no dropout, in both directions, with the batch first.
        sequence, *states = getattr(torch, kind)(x, both if kind == "lstm" else both[0], weights * 2, True, 1, 0.0, True, True, True)
        sequence, states = sequence.chunk(2, 2)[reverse], [state[int(reverse)] for state in states]
    joined = torch.stack(states, 1)
    return {"sequence": sequence, "last": states[0], "states": joined, "all": torch.cat([sequence, joined], 1)}[read].float()
