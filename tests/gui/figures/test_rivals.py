"""Rival curves are painted in different colors, and each has its label."""

import numpy as np
import pytest

from tdviz.gui.figures.experiments import plot_averages
from tdviz.gui.plotting.chart import Chart
from tdviz.gui.theme.palette import PALETTES
from tdviz.lessons.loader import list_built_in_names
from tdviz.simulation.experiment import Curve, ExperimentResult, LearnerCurves
from tests.support.lessons import vary_lesson
from tests.support.painting import ChartRecording, Recording


@pytest.mark.parametrize("theme", PALETTES)
def test_rivals_are_painted_in_different_colors_in_every_lesson(open_driver, theme):
    driver = open_driver(theme=theme)
    chart = Chart(driver.model.theme)
    chart.setParent(driver.window)
    chart.resize(900, 600)
    for name in list_built_in_names():
        driver.open_lesson(name)
        for panel in driver.window.panels.panels.values():
            model = panel.model
            curves = [
                LearnerCurves(
                    each, {"rms": Curve(np.full(2, index + 1.0), np.zeros(2))}, np.zeros(1, bool)
                )
                for index, each in enumerate(model.learner_names)
            ]
            result = ExperimentResult(runs=1, unit="step", alphas=None, learners=curves)
            chart.show_figure(plot_averages(result, "rms", 2, False, model.colors))
            recording = Recording(chart)
            fills = [recording.find_text(each).fill for each in model.learner_names]
            colored = [each for each in fills if each != PALETTES[theme].muted]
            assert fills[model.selected_index] in colored, name
            assert len(set(colored)) == len(colored) >= (len(fills) if len(fills) <= 4 else 2), name
            assert all(recording.find_shapes(stroke=each) for each in colored), name


def test_each_arm_shares_its_color_with_its_true_mean_alone(open_driver):
    driver = open_driver("ads")
    driver.press_keys("E")
    driver.finish_animation()
    chart = Recording(driver["bandit.view"])
    fills = {arm: chart.find_text(arm).fill for arm in ("Banner", "Video", "Text")}
    assert len({*fills.values(), driver.model.colors.get_learner_color(0)}) == 4
    assert {arm: chart.find_text(f"true {arm}").fill for arm in fills} == fills


def test_a_crowded_sweep_labels_a_curve_above_its_exit(open_driver):
    experiment = {"runs": 3, "episodes": 5, "alphas": [0, 0.2, 0.5, 1]}
    driver = open_driver(vary_lesson("n-step", experiment=experiment))
    driver.controller.select_learner(2)
    driver.select_main_view("chain", "sweep")
    driver.wait_for_experiment()
    widget = driver["chain.chart.sweep"]
    chart = ChartRecording(widget)
    colored = [
        n for n in 2 ** np.arange(10) if chart.find_text(f"n = {n}").fill != chart.colors.muted
    ]
    assert colored == [1, 4, 512]
    label = chart.find_text("n = 512")
    top = widget.plot_transform.box.top()
    (leader,) = (
        each
        for each in chart.find_shapes(stroke=label.fill)
        if each.bottom < top + 1 and abs(each.top - label.bottom) < 10
    )
    assert leader.points[1].real == pytest.approx(label.center.real, abs=2)
    series = driver.get_series("chain.chart.sweep", "512-step TD")
    exit_value = np.interp(chart.read_x(leader.points[0].real), series.x, series.y)
    assert exit_value == pytest.approx(chart.read_y(top), abs=chart.get_y_tolerance(4))
