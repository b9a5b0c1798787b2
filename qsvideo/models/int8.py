"""A linear layer of a torch model that multiplies in 8-bit integers."""

import torch

from qsvideo.models.rotation import quantize_weights, rotation


class Int8Linear:
    """Each token and each output has its own scale, so no token's result depends on another's."""

    def __init__(self, weight: torch.Tensor) -> None:
        self._levels, self._steps = map(torch.from_numpy, quantize_weights(weight.detach().float().numpy()))
        self._rotation = torch.tensor(rotation(weight.shape[1]))

    def __call__(self, tokens: torch.Tensor) -> torch.Tensor:
        rows = (tokens.reshape(-1, len(self._rotation)) @ self._rotation).view(-1, tokens.shape[-1])
        steps = rows.abs().amax(dim=1, keepdim=True).clamp_min(1e-30) / 127
        sums = torch._int_mm(rows.mul_(1 / steps).round_().to(torch.int8), self._levels.T)
        # In place, since a second array would push the first out of the cache.
        return sums.view(torch.float32).copy_(sums).mul_(steps).mul_(self._steps).view(*tokens.shape[:-1], -1)
