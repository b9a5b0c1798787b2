"""What lets a transformer multiply in 8-bit integers with no calibration data.

A few channels are far larger than the rest, which would round to nothing beside them. Rotating inputs and
weights alike spreads those channels out, and leaves their product as it is.
"""

import math
from functools import cache

import numpy as np

# Larger blocks cost more time than they gain in accuracy.
_BLOCK = 32


@cache
def rotation(width: int) -> np.ndarray:
    """A Hadamard matrix for each block of a row. Irregular signs keep it from gathering a positive block."""
    size = math.gcd(width, _BLOCK)
    signs = [
        [(-1) ** ((row & column).bit_count() + (row & row >> 1).bit_count()) for column in range(size)]
        for row in range(size)
    ]
    return (np.array(signs) / math.sqrt(size)).astype(np.float32)


def quantize_weights(weight: np.ndarray, bits: int = 8) -> tuple[np.ndarray, np.ndarray]:
    """The rotated rows as signed levels of so many bits, and each row's step between levels."""
    block = rotation(weight.shape[1])
    rotated = (weight.reshape(-1, len(block)) @ block).reshape(weight.shape)
    steps = np.abs(rotated).max(axis=1).clip(1e-30) / (2 ** (bits - 1) - 1)
    rotated /= steps[:, None]
    return np.rint(rotated, out=rotated).astype(np.int8), steps
