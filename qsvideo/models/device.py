"""The device and number type that torch models run in."""

import torch

from qsvideo.models.precision import named_precision
from qsvideo.schemas.errors import InputError

# What is not multiplied in int8 stays in fp32.
_PRECISIONS = {"fp32": torch.float32, "bf16": torch.bfloat16, "int8": torch.float32}


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def best_dtype() -> torch.dtype:
    return _PRECISIONS[_precision()]


def prefers_int8() -> bool:
    return _precision() == "int8"


def _precision() -> str:
    """Only what the hardware has, since emulating bf16 or int8 is slower than fp32."""
    # Without VNNI, sums of 8-bit products can overflow, so torch falls back on a plain loop.
    has_int8 = not torch.cuda.is_available() and torch.cpu._is_vnni_supported()
    if named := named_precision():
        if named == "int8" and not has_int8:
            raise InputError(
                "This model runs in int8 only on a CPU with AVX-512 VNNI. Unset QSVIDEO_PRECISION."
            )
        return named
    if torch.cuda.is_available():
        has_bf16 = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        has_bf16 = torch.cpu._is_avx512_bf16_supported()
    return "bf16" if has_bf16 else "int8" if has_int8 else "fp32"
