"""A curve with more points than pixels keeps its shape."""

import numpy as np
import pytest

from tdviz.gui.plotting.chart import Chart
from tdviz.gui.plotting.figure import Figure, Series
from tdviz.gui.theme.palette import LIGHT
from tdviz.gui.theme.theme import Theme
from tests.support.painting import ChartRecording


def test_decimation_keeps_every_maximum_and_minimum(qtbot):
    spikes = {3_001: 9, 7_777: -6, 12_345: 4, 18_002: -8}
    x = np.arange(20_000)
    y = np.zeros(len(x))
    y[list(spikes)] = list(spikes.values())
    qtbot.addWidget(chart := Chart(Theme()))
    chart.resize(900, 500)
    chart.show()
    chart.show_figure(Figure([Series("spikes", x, y, LIGHT.error)], (0, len(x)), (-10, 10)))
    recording = ChartRecording(chart)
    painted_x, painted_y = recording.read_curve(LIGHT.error)
    assert len(painted_x) < len(x) / 4
    for step, value in spikes.items():
        extreme = max(painted_y[np.abs(painted_x - step) < 200], key=abs)
        assert extreme == pytest.approx(value, abs=recording.get_y_tolerance())
