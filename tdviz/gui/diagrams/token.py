"""The token: the dot that marks the agent's position in every diagram."""

from collections.abc import Sequence

import numpy as np

from tdviz.gui.painting.canvas import Canvas


def draw_token(
    canvas: Canvas, path: Sequence[complex], progress: float, radius: float, color: str = ""
) -> None:
    """Draw the token at `progress` along `path`, unless that is empty. `color` is optional.

    With reduced motion, it fades from the first point of `path` to the last.
    """
    if not path:
        return
    distances = np.append(0, np.cumsum(np.abs(np.diff(path))))
    tokens = [(complex(np.interp(progress * distances[-1], distances, path)), 1.0)]
    if canvas.theme.reduced_motion and len(path) > 1:
        tokens = [(path[0], 1 - progress), (path[-1], progress)]
    for position, opacity in tokens:
        with canvas.open_layer(opacity):
            canvas.draw_circle(
                position, radius, color or canvas.colors.foreground, canvas.colors.panel, 1.5
            )
