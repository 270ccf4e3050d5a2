"""Text is legible on every background, and hues differ with deficient color vision too."""

from itertools import combinations

import numpy as np
import pytest
from PySide6.QtGui import QColor

from tdviz.algorithms.base import Hue
from tdviz.gui.theme.palette import DARK, LIGHT

RGB_TO_XYZ = np.array(
    [[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]]
)
# Approximations in linear RGB.
VISION_MATRICES = {
    "normal": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
}


def to_linear_rgb(color):
    parts = np.array(QColor(color).getRgbF()[:3])
    return np.where(parts <= 0.04045, parts / 12.92, ((parts + 0.055) / 1.055) ** 2.4)


def compute_luminance(color):
    return RGB_TO_XYZ[1] @ to_linear_rgb(color)


def compute_cielab(color, vision):
    rgb = np.clip(VISION_MATRICES[vision] @ to_linear_rgb(color), 0, 1)
    x, y, z = np.cbrt(RGB_TO_XYZ @ rgb / RGB_TO_XYZ.sum(axis=1))
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


@pytest.mark.parametrize("vision", VISION_MATRICES)
@pytest.mark.parametrize("palette", [LIGHT, DARK], ids=["light", "dark"])
def test_the_first_five_hues_are_distinct(palette, vision):
    for pair in combinations((Hue.BLUE, Hue.ORANGE, Hue.VIOLET, Hue.TEAL, Hue.RED), 2):
        first, second = (compute_cielab(palette.learners[hue], vision) for hue in pair)
        assert np.linalg.norm(first - second) >= 20, pair


@pytest.mark.parametrize("palette", [LIGHT, DARK], ids=["light", "dark"])
def test_text_has_enough_contrast(palette):
    for text in (
        palette.foreground,
        palette.muted,
        palette.step_size,
        palette.target,
        palette.error,
        palette.warning,
        *palette.learners,
    ):
        for background in (palette.panel, palette.card, palette.window):
            dark, light = sorted(map(compute_luminance, (text, background)))
            assert (light + 0.05) / (dark + 0.05) >= 4.5, (text, background)
