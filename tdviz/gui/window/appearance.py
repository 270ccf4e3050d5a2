"""The window's scale, colors and presenter mode."""

import sys
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from tdviz.gui.theme.palette import LIGHT, PALETTES
from tdviz.gui.theme.scaling import compute_scale
from tdviz.gui.theme.theme import Theme
from tdviz.gui.window.displays import FullScreenSwitch, find_screen
from tdviz.gui.window.preferences import Preferences

_MAX_PRESENTING_TEXT_SIZE = 3
_SETTLE_MS = 1000 if sys.platform == "darwin" else 400


class AppearanceController(QObject):
    presenting_changed = Signal(bool)

    def __init__(
        self, window: QWidget, theme: Theme, preferences: Preferences, palette_name: str | None
    ) -> None:
        super().__init__(window)
        self._window = window
        self._theme = theme
        self._preferences = preferences
        self._text_size = 0
        self._panel_count = 1
        self._switch = FullScreenSwitch(window)
        # While it runs, a change of the window's state may be a late effect of our own request.
        self._settle_timer = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._settle_timer.timeout.connect(self.sync_window_state)
        if isinstance(application := QGuiApplication.instance(), QGuiApplication):
            application.screenRemoved.connect(self._handle_screen_removal)
        theme.colors = PALETTES.get(palette_name or preferences.get_value("theme"), LIGHT)
        theme.reduced_motion = preferences.get_value("motion") == "reduced"

    def toggle_presenting(self) -> None:
        """Enter or leave presenter mode."""
        self.set_presenting(not self._theme.is_presenting)

    def set_presenting(self, is_presenting: bool) -> None:
        """Go full screen on the preferred display, or return to the window."""
        if is_presenting == self._theme.is_presenting:
            return
        self._theme.set_appearance(self._theme.colors, self._theme.scale, is_presenting)
        self._settle_timer.start()
        if is_presenting:
            self._switch.enter_full_screen(find_screen(self._preferences.get_value("display")))
        else:
            self._switch.leave_full_screen()
        self.update_scale()
        self.presenting_changed.emit(is_presenting)

    def present_on_display(self, description: str) -> None:
        """Present on the display with `description`, now and in future."""
        self._preferences.set_value("display", description)
        if self._theme.is_presenting:  # leaving full screen takes time, above all on macOS
            self.set_presenting(False)
            QTimer.singleShot(_SETTLE_MS, self, partial(self.set_presenting, True))
        else:
            self.set_presenting(True)

    def sync_window_state(self) -> None:
        """Leave presenter mode if the system has ended full screen."""
        window = self._window
        is_windowed = not (window.isFullScreen() or window.isMinimized())
        if is_windowed and not self._settle_timer.isActive():
            self.set_presenting(False)

    def _handle_screen_removal(self) -> None:
        """If the projector is unplugged, the presentation goes on where the window now is."""
        if self._theme.is_presenting:
            self._settle_timer.start()
            QTimer.singleShot(0, self, lambda: self._switch.fill_screen(self._window.screen()))

    def toggle_palette(self) -> None:
        """Switch between light and dark."""
        name = "dark" if self._theme.colors is LIGHT else "light"
        self._preferences.set_value("theme", name)
        self._theme.set_appearance(PALETTES[name], self._theme.scale, self._theme.is_presenting)

    def toggle_motion(self) -> None:
        """Switch between full and reduced motion."""
        self._theme.reduced_motion = not self._theme.reduced_motion
        self._preferences.set_value("motion", "reduced" if self._theme.reduced_motion else "full")

    def change_text_size(self, offset: int) -> None:
        """Make everything `offset` tenths larger, as far as it fits."""
        previous_appearance = self._theme.cache_key
        self._text_size = max(-3, self._text_size + offset)
        self.update_scale()
        if offset > 0 and self._theme.cache_key == previous_appearance:
            self._text_size -= offset

    def update_scale(self, panel_count: int | None = None) -> None:
        """Fit the scale to the window. The default `panel_count` is the previous one."""
        theme = self._theme
        self._panel_count = panel_count or self._panel_count
        scale = compute_scale(
            self._window.size(), self._panel_count, self._text_size, theme.is_presenting
        )
        text_scale = (
            1.1 ** min(self._text_size, _MAX_PRESENTING_TEXT_SIZE) if theme.is_presenting else 1
        )
        theme.set_appearance(theme.colors, scale, theme.is_presenting, text_scale)
