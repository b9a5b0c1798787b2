"""The precision that the user asks for. Loads no torch."""

import os

from qsvideo.schemas.errors import InputError


def named_precision() -> str | None:
    named = os.environ.get("QSVIDEO_PRECISION") or None
    if named not in (None, "fp32", "bf16", "int8"):
        raise InputError(f"QSVIDEO_PRECISION is {named!r}. Set it to fp32, bf16 or int8, or unset it.")
    return named
