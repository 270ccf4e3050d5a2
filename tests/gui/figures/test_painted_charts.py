"""What the charts paint, read back through their own tick labels."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

import tdviz
from tdviz.gui.figures.experiments import plot_error_decomposition
from tdviz.gui.theme.palette import LIGHT
from tdviz.lessons.lesson import create_lesson
from tdviz.lessons.loader import parse_lesson
from tdviz.simulation.experiment import Curve, ExperimentResult, LearnerCurves
from tests.gui.diagrams.test_painted_diagrams import BLUE, CHAIN, ORANGE
from tests.support.lessons import make_given_chain, vary_lesson
from tests.support.painting import ChartRecording, Recording


def assert_curve_passes_through(chart, color, expected_x, expected_y):
    x, y = chart.read_curve(color)
    order = np.argsort(x, kind="stable")
    painted = np.interp(expected_x, x[order], y[order])
    assert painted == pytest.approx(np.array(expected_y), abs=chart.get_y_tolerance(4))


def list_bar_heights(chart, color):
    """Return the value at the end of each bar or stem, from left to right."""
    shapes = [*chart.find_shapes(tag="rect", fill=color), *chart.find_shapes(stroke=color)]
    ends = {
        round(shape.center.real): max(chart.read_y(shape.points.imag), key=abs)
        for shape in shapes
        if not shape.text
    }
    return [ends[x] for x in sorted(ends)]


def open_tab(driver, panel, key):
    driver.select_chart(panel, key)
    driver.wait_for_experiment()
    return ChartRecording(driver[f"{panel}.chart.{key}"])


def test_values_chart(open_driver):
    driver = open_driver(parse_lesson(CHAIN, "chain"))
    driver.press_keys("E", "E")
    driver.finish_animation()
    chart = ChartRecording(driver["chain.chart.values"])
    assert_curve_passes_through(chart, BLUE, [0, 1, 2, 3, 4], [4, 2.75, 2.75, 1.9375, 1.9375])
    for label, value in {"true A": 1, "true B": 6, "A": 1.9375, "B": 3.75}.items():
        assert chart.read_y(chart.find_text(label).center.imag) == pytest.approx(value, abs=0.3)


def test_error_chart(open_driver):
    driver = open_driver(parse_lesson(CHAIN, "chain"))
    driver.press_keys("E", "Right")
    driver.finish_animation()
    chart = ChartRecording(driver["chain.chart.errors"])
    heights = list_bar_heights(chart, LIGHT.get_tint(LIGHT.error, 0.55))
    heights += list_bar_heights(chart, LIGHT.error)
    assert heights == pytest.approx([-5, 4, -3.25], abs=chart.get_y_tolerance())
    assert [text for text in chart.texts if text in "AB"] == ["A", "B", "A"]


def test_bandit_estimate_and_true_mean(open_driver):
    lesson = parse_lesson("[bandit]\narms = [{ mean = 3 }]\nlearners = [{ alpha = 0.5 }]", "bandit")
    driver = open_driver(lesson)
    driver.press_keys(*["Right"] * 4)
    chart = ChartRecording(driver["bandit.view"])
    updates = tdviz.run(lesson, steps=4).learners[0].updates
    assert_curve_passes_through(chart, BLUE, updates.step, updates.new)
    assert_curve_passes_through(chart, LIGHT.foreground, [0, 4], [3, 3])
    assert chart.read_dots(LIGHT.edge)[1] == pytest.approx(updates.target, abs=0.06)

    weights = ChartRecording(driver["bandit.chart.weights"])
    heights = list_bar_heights(weights, LIGHT.get_tint(BLUE, 0.8)) + list_bar_heights(weights, BLUE)
    expected = [0.5, 0.25, 0.125, 0.0625, 0.0625]
    assert heights == pytest.approx(expected, abs=weights.get_y_tolerance())
    errors = open_tab(driver, "bandit", "error")
    assert_curve_passes_through(errors, BLUE, updates.step, np.abs(updates.new - 3))


def test_many_arms_are_painted_as_bars(open_driver):
    pulls = [[name, reward] for name, reward in zip("ABCDE", [4, -2, 1, 3, 6], strict=True)]
    bandit = {"pulls": pulls, "learners": [{"alpha": 0.5}], "position": 5}
    driver = open_driver(tdviz.load("intro").replace_data({"bandit": bandit}))
    chart = ChartRecording(driver["bandit.view"])
    heights = list_bar_heights(chart, LIGHT.get_tint(BLUE, 0.75))
    assert heights == pytest.approx([2, -1, 0.5, 1.5, 3], abs=chart.get_y_tolerance())


def test_return_chart(open_driver):
    lesson = parse_lesson('[control]\nmap = "S.G"\nlearners = [{ method = "sarsa" }]', "grid")
    driver = open_driver(lesson)
    driver.press_keys("E")
    first_length = driver["control.timeline"].value()
    driver.press_keys("E", "E")
    driver.finish_animation()
    lengths = np.diff([tdviz.run(lesson, episodes=count).steps for count in range(4)])
    assert lengths[0] == first_length
    chart = ChartRecording(driver["control.chart.returns"])
    x, y = chart.read_curve(BLUE)
    assert y[-1] == pytest.approx(-lengths[-1], abs=chart.get_y_tolerance())
    assert x[-1] == pytest.approx(3, abs=0.05)


@pytest.fixture
def noisy_lesson():
    chain = tdviz.load("noisy-rewards").data["chain"]
    learners = [{"method": "td", "alpha": 0.5}, {"method": "mc"}]
    experiment = {"runs": 6, "episodes": 8}
    keys = {key: value for key, value in chain.items() if key != "show"}
    return tdviz.load("intro").replace_data(
        {"chain": keys | {"learners": learners, "experiment": experiment}}
    )


def test_mean_curves_and_standard_error_bands(open_driver, noisy_lesson):
    chart = open_tab(open_driver(noisy_lesson), "chain", "runs")
    for color, learner in zip((BLUE, ORANGE), tdviz.experiment(noisy_lesson).learners, strict=True):
        curve = learner.curves["rms"]
        assert_curve_passes_through(chart, color, np.arange(1, 9), curve.mean)
        (band,) = chart.find_shapes(tag="polygon", fill=color)
        edges = chart.read_y(band.points.imag)
        assert edges[15:7:-1] - edges[:8] == pytest.approx(2 * curve.stderr, rel=0.02)
        assert chart.find_text(learner.name).fill == color


def test_sweep_marks_the_best_alpha(open_driver, noisy_lesson):
    experiment = {"runs": 6, "episodes": 8, "alphas": [0.9, 0.1, 0.4]}
    lesson = noisy_lesson.replace_data(
        {"chain": noisy_lesson.data["chain"] | {"experiment": experiment}}
    )
    chart = open_tab(open_driver(lesson), "chain", "sweep")
    means = tdviz.experiment(lesson).learners[0].curves["rms"].mean
    assert_curve_passes_through(chart, BLUE, experiment["alphas"], means)
    best_alpha = experiment["alphas"][means.argmin()]
    assert chart.read_dots(BLUE)[0] == pytest.approx([best_alpha], abs=0.01)


def test_bias_and_variance_notes(open_driver):
    chart = open_tab(open_driver(parse_lesson(CHAIN, "chain")), "chain", "bias")
    assert chart.find_text("TD(0): bias −2, variance 0").fill == BLUE
    assert chart.find_text("Monte Carlo: bias 0, variance 0").fill == ORANGE
    assert chart.read_curve(LIGHT.foreground)[0] == pytest.approx(1, abs=0.02)


def test_each_label_identifies_its_own_curve(open_driver):
    """A label is level with its curve's end or has a leader from it, or else is in a legend."""
    driver = open_driver()
    driver.present_at(1024, 768)
    views = {
        "four-state": "values",
        "batch": "runs",
        "td-lambda": "sweep",
        "deadly-triad": "error",
        "ads": "picture",
        "random-walk": "profile",
    }
    for lesson, key in views.items():
        driver.open_lesson(lesson)
        driver.model.view_state.load_view(replace(driver.model.view, main=key, chart=""))
        driver.press_keys("E", "E", "E")
        driver.window.panels.active_panel.refresh_all()
        driver.finish_animation()
        driver.wait_for_experiment()
        panel = driver.model.name
        chart = driver[f"{panel}.view" if key == "picture" else f"{panel}.chart.{key}"]
        recording = Recording(chart)
        labelled = [series for series in chart.figure.series if series.label]
        assert len(labelled) > 1, lesson
        labels = [recording.find_text(series.label) for series in labelled]
        assert not any(first.overlaps_shape(second) for first, second in combinations(labels, 2))
        for series, label in zip(labelled, labels, strict=True):
            assert label.fill == (series.label_color or series.color)
            if label.bottom < chart.plot_transform.box.top() - 8:
                keys = recording.find_shapes(stroke=series.color)
                assert any(abs(each.center - label.center) < label.width for each in keys)
                continue
            row = np.flatnonzero(np.isfinite(series.y))[-1]
            end = driver.map_chart_point(chart.objectName(), series.x[row], series.y[row])
            start = complex(label.left, label.center.imag)
            leaders = [shape.points for shape in recording.shapes if len(shape.points) == 2]
            has_leader = any(np.abs(points - [end, start]).max() < 5 for points in leaders)
            assert has_leader or abs(start - end) < 14, (lesson, series.label)


def test_values_across_states_at_chosen_episodes(open_driver):
    driver = open_driver("four-state")
    driver.select_main_view("chain", "profile")
    driver.press_keys("E", "E", "E")
    driver.finish_animation()
    driver.type_text("chain.profile.episodes", "0, 2")
    chart = ChartRecording(driver["chain.chart.profile"])
    for label, y_value in {"start": 0, "episode 2": 0.75, "now": 0.875, "true": 1}.items():
        assert chart.read_y(chart.find_text(label).center.imag) == pytest.approx(y_value, abs=0.06)
    assert driver.get_series("chain.chart.profile", "after 2 episodes").y.tolist() == [1, 1, 0.75]


def test_changes_along_an_episode(open_driver):
    driver = open_driver("commute")
    driver.press_keys("E")
    driver.finish_animation()
    chart = ChartRecording(driver["chain.chart.episode"])
    for color, expected in ((BLUE, [34, 32, 36, 38, 39]), (ORANGE, [39] * 5)):
        tips = np.array([triangle[0] for triangle in chart.find_triangles(color)])
        tips = tips[tips.imag > driver["chain.chart.episode"].plot_transform.box.top()]
        assert chart.read_y(tips.imag) == pytest.approx(expected, abs=0.15)


def test_the_weights_of_the_lambda_return_follow_the_slider(open_driver):
    chain = tdviz.load("four-state").data["chain"] | {"learners": [{"method": "td-lambda"}]}
    driver = open_driver(tdviz.load("intro").replace_data({"chain": chain}))
    driver.select_chart("chain", "lambda")
    driver.drag_slider("chain.lambda", 50)
    chart = "chain.chart.lambda"
    assert driver.get_series(chart, "n-step returns").y.tolist() == [0.5, 0.25]
    assert driver.get_series(chart, "the full return").y.tolist() == [0.25]


def test_pulls_that_are_not_greedy_are_marked(open_driver):
    pulls = [["Tea", 2], ["Jam", 3], ["Jam", -3], ["Jam", 6], ["Pie", 1]]
    bandit = {"pulls": pulls, "learners": [{"alpha": "1/n"}], "position": 5}
    lesson = tdviz.load("intro").replace_data({"bandit": bandit})
    driver = open_driver(lesson)
    chart = ChartRecording(driver["bandit.view"])
    x, y = chart.read_dots(LIGHT.error)
    assert (x.round().tolist(), y.round().tolist()) == ([2, 4, 5], [3, 6, 1])
    assert chart.contains_text("pulls: Tea 1, Jam 3, Pie 1")
    assert "not greedy" in driver.read_description("bandit.card")
    assert tdviz.run(lesson).learners[0].updates.greedy.tolist() == [1, 0, 1, 0, 0]


def test_numbered_arms_are_kept_apart_from_their_pull_counts(open_driver):
    bandit = {"pulls": [[1, 2], [2, 0], [2, 1]], "learners": [{"alpha": "1/n"}], "position": 3}
    driver = open_driver(create_lesson({"bandit": bandit}, "numbered"))
    assert Recording(driver.window).contains_text("pulls: 1 of arm 1, 2 of arm 2")


def test_labels_of_equal_curves_stay_clear_of_the_ticks(open_driver):
    driver = open_driver(make_given_chain(["Study 1 Cafe 2 Exam 3 Home 4"], {"method": "td"}))
    chart = Recording(driver["chain.chart.values"])
    lowest_label = max(
        chart.find_text(name).center.imag for name in ("Study", "Cafe", "Exam", "Home")
    )
    assert lowest_label < chart.find_text("4").top


def test_a_batch_methods_errors_stand_over_the_states_that_changed(open_driver):
    text = """[chain]
episodes = ["A 0 B 0 end", "C 3 end", "B 1 end", "A 2 C 3 end"]
learners = [{ method = "batch-td" }]"""
    driver = open_driver(parse_lesson(text, "batch"))
    driver.controller.jump_to_step(6)
    chart = ChartRecording(driver["chain.chart.errors"])
    colors = (LIGHT.get_tint(LIGHT.error, 0.55), LIGHT.error)
    heads = [
        each.center for color in colors for each in chart.find_shapes(tag="circle", fill=color)
    ]
    labels = [each for each in chart.shapes if each.text in ("A", "B", "C")]
    states = [
        min(labels, key=lambda each: abs(each.center.real - head.real)).text for head in heads
    ]
    assert states == ["C", "A", "B", "A"]
    assert chart.read_y(np.imag(heads)) == pytest.approx(
        [3, 0.5, 0.5, 2.25], abs=chart.get_y_tolerance()
    )


def test_a_sweep_of_rewards_marks_the_largest(open_driver):
    alphas = [0.05, 0.4, 1]
    lesson = vary_lesson("doctor", experiment={"runs": 5, "steps": 200, "alphas": alphas})
    chart = open_tab(open_driver(lesson), "bandit", "sweep")
    means = tdviz.experiment(lesson).learners[0].curves["reward"].mean
    assert means.argmax() != means.argmin()
    assert chart.read_dots(BLUE)[0] == pytest.approx([alphas[means.argmax()]], abs=0.01)


def test_bias_and_variance_add_up_to_the_mean_squared_error():
    estimates = np.array([1.0, 2.0, 6.0])
    curve = Curve(estimates.mean(keepdims=True), estimates.std(ddof=1, keepdims=True) / 3**0.5)
    learner = LearnerCurves("TD(0)", {"value": curve}, np.array([False]))
    result = ExperimentResult(3, "episode", None, (learner,))
    figure = plot_error_decomposition(result, 0, true_value=5, length=1, colors=LIGHT)
    assert {each.name: each.y[0] for each in figure.series} == pytest.approx(
        {"squared error": (16 + 9 + 1) / 3, "bias²": 4, "variance": (4 + 1 + 9) / 3}
    )
