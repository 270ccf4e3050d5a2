"""Encode pixels as PNG and as GIF."""

import io
from collections.abc import Iterable, Iterator
from typing import BinaryIO, NamedTuple

lazy from PIL import Image

from tdviz.gui.theme.palette import Palette

FRAME_MS = 50
_LAST_FRAME_MS = 2000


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
    """Write `frames` as they come, and only where they differ. The last one is held."""
    palette = _create_gif_palette(colors)

    def iterate_images() -> Iterator[Image.Image]:
        for pixels in frames:
            image = pixels.to_image().quantize(palette=palette, dither=Image.Dither.NONE)
            image.info["duration"] = FRAME_MS
            yield image
        image.info["duration"] = _LAST_FRAME_MS
        yield image

    images = iterate_images()
    next(images).save(file, "GIF", save_all=True, append_images=images, loop=0, disposal=1)
