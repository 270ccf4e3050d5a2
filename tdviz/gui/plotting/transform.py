"""A snapshot of a view box's mapping from data to pixels, for NumPy arrays."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from PySide6.QtCore import QRectF

from tdviz.gui.plotting.figure import Interval


@dataclass(frozen=True)
class PlotTransform:
    """Its methods take a number or an array."""

    box: QRectF
    x_range: Interval
    y_range: Interval  # exponents, if `is_logarithmic`
    is_logarithmic: bool
    overflow: float = 0.2  # how far outside `box` a point may map; distant points are slow to clip

    def map_x(self, value: Any) -> Any:
        """Return the pixel x of `value`."""
        low, high = self.x_range
        return self.box.left() + (value - low) / (high - low) * self.box.width()

    @np.errstate(all="ignore")
    def to_axis_value(self, value: Any) -> Any:
        """Return `value` in the units of `y_range`, limited to within `overflow` of that range."""
        low, high = self.y_range
        margin = self.overflow * (high - low)
        axis_value = np.log10(value) if self.is_logarithmic else value
        return np.minimum(np.maximum(axis_value, low - margin), high + margin)

    def map_y(self, value: Any) -> Any:
        """Return the pixel y of `value`."""
        return self.map_axis_value(self.to_axis_value(value))

    def map_axis_value(self, value: Any) -> Any:
        """Return the pixel y of `value`, which is in the units of `y_range`."""
        low, high = self.y_range
        return self.box.bottom() - (value - low) / (high - low) * self.box.height()

    def map_y_inside(self, value: Any) -> Any:
        """Return the pixel y of `value`, limited to the box."""
        return np.minimum(np.maximum(self.map_y(value), self.box.top()), self.box.bottom())

    def unmap_y(self, y: float) -> float:
        """Return the value at the pixel `y` of a linear axis."""
        low, high = self.y_range
        return low + (self.box.bottom() - y) / self.box.height() * (high - low)
