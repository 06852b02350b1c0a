"""Cheaper copies of a transformer. They share with it whatever they do not change."""

import copy
from itertools import chain
from typing import Any

import torch
from torch import Tensor, nn

# Weights get 7 bits, or two products could overflow on a CPU that lacks VNNI.
WEIGHT_STEPS, INPUT_STEPS, INPUT_ZERO = 63, 127, 128


def has_int8() -> bool:
    return torch.backends.cpu.get_cpu_capability().startswith("AVX")


def in_int8(model: nn.Module) -> nn.Module:
    linear = (module for module in model.modules() if type(module) is nn.Linear)
    return _with(model, {id(module): Int8Linear(module) for module in linear})


def first_layers(model: Any, count: int) -> nn.Module:
    stacks = (module for module in model.modules() if isinstance(module, nn.ModuleList))
    return _with(model, {id(x): x[:count] for x in stacks if len(x) == depth_of(model)})


def depth_of(model: Any) -> int:
    return model.config.num_hidden_layers


class Int8Linear(nn.Module):
    """Each token has a scale of its own, so its result does not depend on the rest of the batch."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        weights = linear.weight.detach()
        scales = _largest(weights) / WEIGHT_STEPS
        packed = torch.ops.onednn.qlinear_prepack((weights / scales).round().to(torch.int8), None)
        self.weights = packed, scales.flatten(), torch.zeros(len(weights), dtype=torch.int64)
        self.bias = torch.zeros(len(weights)) if linear.bias is None else linear.bias.detach()
        self.zero = torch.tensor(INPUT_ZERO + 0.5)  # the half rounds

    def forward(self, inputs: Tensor) -> Tensor:
        scales = _largest(inputs) / INPUT_STEPS
        steps = torch.addcmul(self.zero, inputs, 1 / scales).to(torch.uint8)
        sums = torch.ops.onednn.qlinear_pointwise(
            steps, 1.0, INPUT_ZERO, *self.weights, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(self.bias, sums, scales, out=sums)


def _largest(rows: Tensor) -> Tensor:
    return torch.maximum(rows.amax(-1, keepdim=True), -rows.amin(-1, keepdim=True)).clamp(1e-12)


def _with(model: nn.Module, replaced: dict[int, Any]) -> nn.Module:
    """Return a copy in which the modules that have these ids are replaced."""
    int8 = (module for module in model.modules() if isinstance(module, Int8Linear))
    shared = {id(x): x for x in chain(model.parameters(), model.buffers(), int8)}
    return copy.deepcopy(model, shared | replaced)
