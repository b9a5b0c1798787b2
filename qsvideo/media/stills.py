"""A user's still picture, shaped as the encoder takes a frame."""

import os

import numpy as np
from PIL import Image, ImageOps

from qsvideo.schemas.errors import InputError
from qsvideo.schemas.paths import user_path


def square_pixels(image: str | os.PathLike[str] | Image.Image, side: int) -> np.ndarray:
    try:
        opened = image if isinstance(image, Image.Image) else Image.open(user_path(image))
        upright = ImageOps.exif_transpose(opened).convert("RGBA")
    except (OSError, Image.DecompressionBombError) as error:
        cause = getattr(error, "strerror", None) or str(error).partition(" '")[0]
        raise InputError(
            f"Cannot read the picture {image} ({cause}). Give a JPEG, PNG or WebP file."
        ) from error
    on_white = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright)
    return np.array(on_white.convert("RGB").resize((side, side), Image.Resampling.BILINEAR))
