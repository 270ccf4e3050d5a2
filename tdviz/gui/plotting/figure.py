"""What a chart shows, as plain data. The screen, the exports and the CSV all read this."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from tdviz.core.arrays import AnyArray
from tdviz.core.formatting import format_number, format_superscript
from tdviz.reports.encoding import escape_spreadsheet_text, format_csv, nullify_non_finite

type Interval = tuple[float, float]
type Ticks = Sequence[tuple[float, str]]

_ROUND_MANTISSAS = (1, 1.5, 2, 3, 5, 7.5, 10)
_MAX_MAGNITUDE = 1e300


@dataclass(frozen=True, eq=False)
class Series:
    name: str
    x: AnyArray
    y: AnyArray
    color: str
    kind: Literal["line", "dashes", "dots", "stems", "bars", "markers", "arrows"] = "line"
    width: float = 2.4
    label: str = ""  # written at its end
    label_color: str = ""
    has_head: bool = False  # a dot marks its last point
    base: AnyArray | None = None  # where arrows start
    stderr: AnyArray | None = None  # drawn as a band
    click_values: AnyArray | None = None  # for each point, the value that a click reports
    owner: int = 0  # a learner or an arm
    is_faint: bool = False  # it has no read-out
    is_background: bool = False  # it is drawn behind the other curves


class Shade(NamedTuple):
    start: float
    end: float
    color: str | None
    label: str = ""


class Note(NamedTuple):
    text: str
    color: str


@dataclass(frozen=True, eq=False)
class Figure:
    series: Sequence[Series] = ()
    x_range: Interval = (0, 1)
    y_range: Interval = (0, 1)  # with `log`, in powers of ten
    x_label: str = ""
    y_label: str = ""
    x_ticks: Ticks | None = None
    point_labels: Ticks = ()  # under the axis, in place of ticks; they wrap onto the next row
    group_labels: Ticks = ()  # under those, in place of the axis's name
    shades: Sequence[Shade] = ()
    notes: Sequence[Note] = ()  # above the plot
    x_remark: str = ""  # follows the axis's name
    log: bool = False
    is_sparse: bool = False  # its segments are long, so one that leaves the plot keeps its slope
    message: str = ""

    def iterate_csv(self) -> Iterator[str]:
        """Yield a row for each point of each series."""
        labels = (self.x_label or "x", self.y_label or "y")
        yield format_csv([("series", *map(escape_spreadsheet_text, labels), "stderr")])
        for each in self.series:
            errors = (
                [None] * len(each.x) if each.stderr is None else nullify_non_finite(each.stderr)
            )
            rows = zip(nullify_non_finite(each.x), nullify_non_finite(each.y), errors, strict=True)
            yield format_csv((escape_spreadsheet_text(each.name), *row) for row in rows)


def round_up(value: float, mantissas: Sequence[float] = _ROUND_MANTISSAS) -> float:
    """Return the next round number. Ranges grow in such jumps, so axes are seldom redrawn."""
    value = min(max(value, 1 / _MAX_MAGNITUDE), _MAX_MAGNITUDE)
    power = 10.0 ** math.floor(math.log10(value))
    return next(
        mantissa * power for mantissa in mantissas if mantissa * power >= value * (1 - 1e-12)
    )


def get_tick_spacing(interval: float, count: float) -> float:
    """Return a round spacing that divides `interval` into at most `count` parts."""
    spacing = interval / max(1, count)
    power = 10.0 ** math.floor(math.log10(spacing))
    return next(
        mantissa * power for mantissa in (1, 2, 5, 10) if mantissa * power >= spacing * (1 - 1e-9)
    )


def get_value_range(*columns: AnyArray | Sequence[float], includes_zero: bool = True) -> Interval:
    """Return a round range that holds every finite value of `columns`."""
    values = np.concatenate([[], *map(np.ravel, columns)])
    values = values[np.abs(values) < _MAX_MAGNITUDE]
    if not len(values) or np.abs(values).max() < 1 / _MAX_MAGNITUDE:
        return 0, 1
    low = float(values.min())
    high = float(values.max())
    if includes_zero or high - low <= 1e-9 * abs(high):
        low = min(low, 0)
        high = max(high, 0)
    step = get_tick_spacing(high - low, 12)
    return step * math.floor(low / step + 1e-9), step * math.ceil(high / step - 1e-9)


def get_log_range(*columns: AnyArray) -> Interval:
    """Return a range of exponents that holds every positive value of `columns`."""
    values = np.concatenate([[], *map(np.ravel, columns)])
    values = np.log10(values[np.isfinite(values) & (values > 0)])
    if not len(values):
        return 0, 1
    low = max(float(values.min()), -12)
    high = float(values.max())
    return (-math.ceil(round_up(-low)) if low < 0 else 0), math.ceil(round_up(max(high, 1)))


def create_ticks(
    interval: Interval, count: float, is_integer: bool = False, log: bool = False
) -> Ticks:
    """Return about `count` labelled ticks in `interval`. With `log`, it holds exponents."""
    low, high = interval
    step = max(get_tick_spacing(high - low, count), 1 if is_integer or log else 0)
    values = [
        step * i for i in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    ]
    if len(values) < 2 and count < 8:  # one tick gives no scale
        return create_ticks(interval, max(1, count) * 1.5, is_integer, log)
    if log:
        return [
            (value, {0: "1", 1: "10"}.get(int(value), f"10{format_superscript(int(value))}"))
            for value in values
        ]
    return [
        (
            value,
            f"{value:,.0f}".replace("-", "−")
            if is_integer
            else format_number(float(f"{value:.12g}")),
        )
        for value in values
    ]
