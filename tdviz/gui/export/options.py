"""What an export is asked for, and how it reports progress."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tdviz.gui.theme.palette import PALETTES, WHITE, Palette


@dataclass(frozen=True)
class ExportOptions:
    """The options of `tdviz export`."""

    output: Path
    panel: str | None = None
    chart: str | None = None
    view: str | None = None
    episodes: int | None = None
    steps: int | None = None
    start: int = 0
    size: tuple[int, int] = (1600, 900)
    theme: str | None = None
    white: bool = False
    present: bool = False
    tour: bool = False

    @property
    def palette(self) -> Palette:
        return WHITE if self.white else PALETTES[self.theme or "light"]

    @property
    def suffix(self) -> str:
        return self.output.suffix.lower().removeprefix(".")


class ProgressCounter:
    def __init__(self, report: Callable[[int], object]) -> None:
        self._report = report
        self._percent = 0.0

    def add_fraction(self, fraction: float) -> None:
        """Count `fraction` of the whole as complete, and report the further per cent."""
        previous = self._percent
        self._percent = min(100, self._percent + 100 * fraction)
        self._report(int(self._percent) - int(previous))
