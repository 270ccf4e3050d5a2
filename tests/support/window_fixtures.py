"""Fixtures that open windows, in isolation from the user's settings and the machine's speed."""

import threading

import pytest
from PySide6.QtCore import QProcess, QTimer
from PySide6.QtWidgets import QApplication

import tdviz
from tdviz.gui.window import preferences, recovery
from tdviz.gui.window.main_window import MainWindow
from tdviz.gui.workers import background
from tdviz.simulation import playback
from tests.support.driver import WindowDriver, process_events


@pytest.fixture(autouse=True)
def config_directory(tmp_path, monkeypatch):
    """No test reads or changes the real user's settings."""
    directory = tmp_path / "settings"
    for module in (preferences, recovery):
        monkeypatch.setattr(module, "get_config_directory", lambda: directory)
    return directory


@pytest.fixture(autouse=True)
def long_timeouts(monkeypatch):
    """On a slow machine too, a control finishes its work before it returns."""
    monkeypatch.setattr(playback, "CONTROL_TIMEOUT", 60.0)
    monkeypatch.setattr(background, "INLINE_TIMEOUT", 60.0)


@pytest.fixture
def open_driver(qtbot):
    """Opens windows, and fails the test if one leaves a widget, timer, process or thread."""
    drivers = []
    threads = set(threading.enumerate())

    def open_window(lesson="intro", size=(1600, 900), **options):
        lesson = lesson if isinstance(lesson, tdviz.Lesson) else tdviz.load(lesson)
        window = tdviz.open_window(lesson, **options)
        window.resize(*size)
        drivers.append(WindowDriver(window))
        return drivers[-1]

    yield open_window
    for driver in drivers:
        driver.window.panels.shut_down()
        states = {each.state() for each in driver.window.findChildren(QProcess)}
        assert states <= {QProcess.ProcessState.NotRunning}
        driver.window.hide()
        timers = driver.window.findChildren(QTimer)
        assert not [each for each in timers if each.isActive() and not each.isSingleShot()]
        driver.close_window()
    process_events()
    ours = [each for each in QApplication.allWidgets() if hasattr(each, "theme")]
    assert not [each for each in ours if isinstance(each.window(), MainWindow) or not each.parent()]
    assert set(threading.enumerate()) <= threads
