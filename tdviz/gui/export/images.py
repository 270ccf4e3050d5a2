"""Encode pixels as PNG and as GIF."""

import io
from collections.abc import Iterable
from typing import BinaryIO, NamedTuple

import numpy as np
lazy from PIL import GifImagePlugin, Image

from tdviz.core.arrays import AnyArray
from tdviz.gui.theme.palette import Palette

FRAME_MS = 50
_LAST_FRAME_MS = 2000
_UNCHANGED = 255  # an index that the palette leaves free


class Pixels(NamedTuple):
    """Qt's RGB32, which is blue, green, red and an unused byte."""

    size: tuple[int, int]
    data: bytes

    def to_image(self) -> Image.Image:
        """Return the pixels as Pillow's image."""
        return Image.frombytes("RGB", self.size, self.data, "raw", "BGRX")

    def encode_png(self) -> bytes:
        """Return the pixels as a PNG file."""
        file = io.BytesIO()
        self.to_image().save(file, "PNG")
        return file.getvalue()


def _create_gif_palette(colors: Palette) -> Image.Image:
    """Every color on screen is a role's color thinned with the panel's, or close to one."""
    roles = (
        colors.foreground,
        colors.muted,
        colors.step_size,
        colors.target,
        colors.error,
        *colors.learners,
    )
    solid_colors = (
        colors.panel,
        colors.window,
        colors.card,
        colors.border,
        colors.grid,
        colors.edge,
        colors.warning,
    )
    strengths = (0.07, 0.13, *(each / 17 for each in range(3, 18)))
    all_colors = [
        *solid_colors,
        *(colors.get_tint(role, strength) for role in roles for strength in strengths),
    ]
    palette = Image.new("P", (1, 1))
    palette.putpalette(b"".join(bytes.fromhex(color[1:]) for color in all_colors))
    return palette


def write_gif(file: BinaryIO, frames: Iterable[Pixels], colors: Palette) -> None:
    """Write `frames` as they come, and only where they differ. `Image.save` would keep all."""
    palette = _create_gif_palette(colors)
    previous_indices = None

    def write_frame(indices: AnyArray, milliseconds: int) -> None:
        patch = Image.frombytes("P", indices.shape[::-1], indices.tobytes())
        file.writelines(
            GifImagePlugin.getdata(
                patch, duration=milliseconds, transparency=_UNCHANGED, disposal=1
            )
        )

    for pixels in frames:
        frame = pixels.to_image().quantize(palette=palette, dither=Image.Dither.NONE)
        indices = np.asarray(frame)
        if previous_indices is None:
            file.writelines(GifImagePlugin.getheader(frame, info={"loop": 0, "optimize": False})[0])
        write_frame(
            indices
            if previous_indices is None
            else np.where(indices == previous_indices, _UNCHANGED, indices),
            FRAME_MS,
        )
        previous_indices = indices
    write_frame(np.full((1, 1), _UNCHANGED, np.uint8), _LAST_FRAME_MS)
    file.write(b";")
