"""The transport, the step size and the method toggle."""

import numpy as np
import pytest
from PySide6.QtCore import QLocale, QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QWheelEvent
from PySide6.QtWidgets import QAbstractButton, QAbstractSlider, QApplication

import tdviz
from tdviz.core.formatting import format_values
from tdviz.gui.theme.palette import LIGHT
from tests.support.driver import process_events, to_pixel
from tests.support.painting import Recording


def test_nine_steps_then_the_toggle(open_driver):
    driver = open_driver()
    assert "Press →" in driver.read_description("chain.card")
    driver.click_widget("chain.step", 8)
    assert "1.375 = 1 + 0.5 [1 + 1 × 0.75 − 1]" in driver.read_description("chain.card")
    driver.click_widget("chain.step")
    assert driver.read_description("chain.view") == "TD(0): W 1.5, X 1.375, Y 0.875"
    driver.finish_animation()
    errors = np.concatenate([each.y for each in driver["chain.chart.errors"].figure.series])
    assert errors.tolist() == [1, 1, 1, 1, 1, 0.5, 1, 0.75, 0.25]
    driver.click_widget("chain.learner.1")
    assert driver.read_description("chain.view") == "Monte Carlo: W 3, X 2, Y 1"
    driver.click_widget("chain.learner.all")
    assert driver.read_description("chain.view").endswith("0.875; Monte Carlo: W 3, X 2, Y 1")
    assert driver["chain.whose"].text() == "Monte Carlo"
    assert driver["chain.timeline"].value() == 9


def test_monte_carlo_waits_and_then_fills_one_node_after_another(open_driver):
    driver = open_driver()
    driver.press_keys("Right", "M", "Right")
    assert driver.read_description("chain.view") == "Monte Carlo: W 0, X 0, Y 0"
    assert "rewards so far: 1 + 1 + …" in driver.read_description("chain.card")
    driver.press_keys("Right")
    seen = []
    for _ in range(30):
        driver.advance_time(0.1, 1)
        seen.append(driver.read_description("chain.card")[:4])
    assert list(dict.fromkeys(seen)) == ["V(W)", "V(X)", "V(Y)"]
    driver.click_widget("chain.later")
    assert "3 = 0 + 1/1 [3 − 0]. G = 1 + 1 + 1" in driver.read_description("chain.card")
    driver.click_widget("chain.earlier")
    assert driver.read_description("chain.card").startswith("V(Y)")


def test_a_node_fills_to_its_share_of_the_scale(open_driver):
    driver = open_driver()
    driver.click_widget("chain.skip", 3)
    driver.advance_time(2, 2)
    view = driver["chain.view"]
    image = view.grab().toImage()
    radius = view.chain_geometry.radius
    center = driver.get_node_center("W")
    level = complex(center.real, view.scale.map_value(1.5, center, radius))
    assert image.pixelColor(to_pixel(level + 5j)) == QColor(
        LIGHT.get_tint(LIGHT.get_learner_color(0), 0.3)
    )
    assert image.pixelColor(to_pixel(level - 5j)) == QColor(LIGHT.panel)
    assert view.scale.normalize_value(1.5) == pytest.approx(view.scale.normalize_value(3) / 2)


def test_play_keeps_each_panels_pace_and_a_step_pauses(open_driver, monkeypatch):
    monkeypatch.setattr("tdviz.simulation.playback.FRAME_TIMEOUT", 60.0)
    driver = open_driver()
    driver.press_keys("Space")
    driver.advance_time(3.5, 70)
    assert driver["chain.timeline"].value() == 4
    assert driver["bandit.timeline"].value() == 106
    driver.click_widget("chain.step")
    assert (driver["chain.play"].text(), driver["bandit.play"].text()) == ("Play", "Pause")
    driver.click_widget("bandit.play")
    driver["chain.speed"].setCurrentIndex(driver["chain.speed"].count() - 1)
    driver.click_widget("chain.play")
    driver.advance_time(0.1, 6)
    assert driver["chain.timeline"].value() > 90
    assert driver["bandit.timeline"].value() == 106


def test_the_clock_stops_when_nothing_moves(open_driver, qtbot):
    driver = open_driver()
    clock = driver.window.panels.clock
    clock.is_manual = False
    driver.click_widget("bandit.play")
    qtbot.waitUntil(lambda: driver["bandit.timeline"].value() > 2)
    driver.click_widget("bandit.play")
    qtbot.waitUntil(lambda: not clock.is_running)


@pytest.mark.parametrize("lesson", ["random-walk", "doctor", "cliff", "deadly-triad", "td-lambda"])
def test_back_is_exact_and_the_window_agrees_with_python(open_driver, lesson):
    driver = open_driver(lesson, seed=5)
    panel = driver.model.name
    driver.click_widget(f"{panel}.learner.0")
    driver.click_widget(f"{panel}.skip", 2)
    driver.advance_time(1, 20)
    step = driver[f"{panel}.timeline"].value()
    seen = driver.read_description(f"{panel}.view")
    learner = tdviz.run(tdviz.load(lesson), steps=step, seed=5).learners[0]
    assert seen == f"{learner.name}: {format_values(learner.values)}"
    driver.click_widget(f"{panel}.back", 3)
    driver.press_keys("PgDown", "Right", "PgDown", "PgUp", "Left", "Right", "Right")
    driver.advance_time(1, 20)
    assert driver.model.simulation.get_estimates(0).tolist() == learner.estimates.tolist()
    driver.click_widget(f"{panel}.reset")
    driver.click_widget(f"{panel}.skip", 2)
    driver.advance_time(1, 20)
    assert driver.read_description(f"{panel}.view") == seen


def test_from_now_marks_the_timeline_and_a_change_in_the_past_drops_it(open_driver):
    driver = open_driver()
    driver.press_keys("E")
    driver.drag_slider("chain.alpha", 100)
    driver.press_keys("E")
    assert driver.read_description("chain.view") == "TD(0): W 1.5, X 1.5, Y 1"
    assert driver["chain.timeline"]._markers == [3]
    driver.drag_slider("chain.timeline", 1)
    assert driver["chain.alpha_value"].value() == 0.5
    driver.press_keys("]")
    assert (driver["chain.timeline"]._markers, driver["chain.alpha_value"].value()) == ([1], 0.55)
    driver.press_keys("[", "[", "R")
    assert (driver["chain.timeline"]._markers, driver["chain.alpha_value"].value()) == ([], 0.45)


def test_whole_run_replays_during_a_drag_and_keeps_the_previous_curve(open_driver):
    driver = open_driver()
    driver.press_keys("E", "E", "E")
    driver.open_settings("chain")
    driver.click_widget("chain.scope.run")
    driver.drag_slider("chain.alpha", 50, 80, 100, release=False)
    assert driver.read_description("chain.view") == "TD(0): W 3, X 2, Y 1"
    assert driver.get_series("chain.chart.values", "TD(0), W, before").y[-1] == 1.5
    driver.drag_slider("chain.alpha", 50)
    driver.click_widget("chain.scope.now")
    assert driver.read_description("chain.view") == "TD(0): W 1.5, X 1.375, Y 0.875"


@pytest.mark.parametrize(
    ("typed", "alpha"), [("0.1", 0.1), ("0,1", 0.1), ("1/4", 0.25), ("1.5", 0.5), ("x", 0.5)]
)
def test_alpha_is_typed_alike_in_a_german_locale(open_driver, typed, alpha):
    before = QLocale()
    QLocale.setDefault(QLocale("de_DE"))
    driver = open_driver()
    QLocale.setDefault(before)
    driver.type_text("chain.alpha_value", typed)
    driver.press_keys("Right")
    assert driver.read_description("chain.view") == f"TD(0): W {alpha}, X 0, Y 0"


def test_the_slider_turns_one_over_n_off_and_the_wheel_moves_nothing(open_driver):
    driver = open_driver()
    driver.click_widget("chain.average")
    driver.press_keys("Right")
    assert driver.read_description("chain.view") == "TD(0): W 1, X 0, Y 0"
    driver.drag_slider("chain.alpha", 20)
    assert not driver["chain.average"].isChecked()
    for name in ("chain.alpha", "chain.alpha_value", "chain.speed"):
        nothing = (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier)
        turn = (QPoint(), QPoint(0, 120), *nothing, Qt.ScrollPhase.NoScrollPhase, False)
        QApplication.sendEvent(driver[name], QWheelEvent(QPointF(5, 5), QPointF(5, 5), *turn))
    assert (driver["chain.alpha_value"].value(), driver["chain.speed"].currentText()) == (0.2, "1×")


def test_gamma_epsilon_and_the_initial_value_change_live(open_driver):
    driver = open_driver()
    driver.type_text("chain.discount_value", "0.5")
    driver.click_widget("chain.parameters")
    assert driver["chain.gamma_value"].value() == 0.5
    assert driver.get_series("chain.chart.values", "true W").y[0] == 1.75
    driver.press_keys("Right")
    driver.type_text("chain.initial_value_value", "2")
    assert driver.read_description("chain.view") == "TD(0): W 2, X 2, Y 2"
    driver.click_widget("bandit.parameters")
    driver.drag_slider("bandit.epsilon", 0)
    driver.press_keys("E")
    assert (
        driver.read_description("bandit.view").count(" 0,")
        + driver.read_description("bandit.view").count("B 0;")
        >= 1
    )
    assert [each.epsilon for each in driver.model.simulation.learners] == [0, 0]


def test_learners_come_and_go_without_a_reset(open_driver):
    driver = open_driver("four-state")
    driver.press_keys("E", "P")
    driver.select_menu_item("chain.add_learner", "n-step")
    driver.click_widget("chain.scope.run")
    driver.type_text("chain.alpha_value", "0.5")
    driver.type_text("chain.n_value", "5")
    assert driver.read_description("chain.view") == "5-step TD: W 1.5, X 1, Y 0.5"
    driver.select_menu_item("chain.add_learner", "TD(λ)")
    driver.reveal_controls("chain")
    assert not driver["chain.average"].isVisible()
    driver.type_text("chain.alpha_value", "0.5")
    driver.drag_slider("chain.lambda", 50)
    driver.press_keys("E")
    assert driver.read_description("chain.view") == "TD(λ): W 1.5625, X 1.25, Y 0.75"
    driver.click_widget("chain.learner.0")
    driver.click_widget("chain.remove_learner")
    assert driver.model.learner_names == ("Monte Carlo", "5-step TD", "TD(λ)")
    assert driver.model.simulation.get_named_estimates(2)["W"] == 1.5625


def test_a_new_seed_is_on_show_and_changes_the_draws(open_driver):
    driver = open_driver()
    driver.press_keys("2", "E")
    seen = driver.read_description("bandit.view")
    driver.open_settings("bandit")
    driver.click_widget("bandit.seed")
    assert (driver["bandit.seed"].text() != "seed 0", driver["bandit.timeline"].value()) == (
        True,
        0,
    )
    driver.press_keys("E")
    assert driver.read_description("bandit.view") != seen


def test_the_bandits_charts(open_driver):
    driver = open_driver("doctor")
    driver.click_widget("bandit.skip", 10)
    truth = driver.get_series("bandit.view", "true mean").y[365:]
    follows, flat = (
        driver.get_series("bandit.view", name).y[365:] for name in driver.model.learner_names
    )
    assert np.abs(follows - truth).mean() < 0.5 * np.abs(flat - truth).mean()
    assert [each.label for each in driver["bandit.view"].figure.shades] == ["winter"] * 3
    weights = driver.get_series("bandit.chart.weights", "constant α").y
    assert weights == pytest.approx(0.1 * 0.9 ** np.arange(40))
    driver.select_chart("bandit", "best")
    optimal = tdviz.run(tdviz.load("doctor"), steps=1000).learners[0].updates.optimal
    assert driver.get_series("bandit.chart.best", "constant α").y[-1] == pytest.approx(
        100 * optimal.mean()
    )
    driver.select_menu_item("bandit.arms", "All arms")
    assert driver.get_series("bandit.view", "true A").y[-1] == 0.5
    driver.click_widget("bandit.learner.1")
    driver.click_widget("bandit.unfold")
    assert "(R₁ + … + Rₙ) / n" in driver.read_description("bandit.card")


def test_the_table_and_the_charts_lead_back_to_a_step(open_driver):
    driver = open_driver()
    driver.press_keys("E", "E", "E")
    driver.finish_animation()
    driver.click_widget(
        "chain.chart.errors", position=driver.map_chart_point("chain.chart.errors", 8, 0.75)
    )
    assert driver["chain.timeline"].value() == 8
    driver.select_chart("chain", "table")
    assert driver.read_description("chain.table").endswith(
        "V(X) ← 1 + 0.5 [1 + 1 × 0.75 − 1] = 1.375"
    )
    driver.click_widget("chain.table", position=50 + 5j)
    assert driver["chain.timeline"].value() == 1


def test_a_cut_off_episode_says_so(open_driver, tmp_path):
    (path := tmp_path / "cut.toml").write_text('[chain]\nepisodes = ["A 1 Z ..."]')
    driver = open_driver(path)
    driver.press_keys("Right", "Right", "M")
    driver.select_chart("chain", "table")
    for name in ("chain.card", "chain.table"):
        assert "cut off at Z; if it ended there, list Z as terminal" in driver.read_description(
            name
        )
    assert driver["chain.timeline"].value() == 1


def test_a_panel_or_a_chart_takes_the_whole_window(open_driver):
    driver = open_driver()
    driver.click_widget("bandit.alone")
    assert not driver["chain"].isVisible()
    driver.click_widget("bandit.alone")
    driver.click_widget("chain.zoom.tabs")
    assert driver["chain.chart.values"].width() > 1400
    driver.press_keys("Esc", "?")
    assert driver["bandit"].isVisible() and driver["dialog.keys"].isVisible()
    driver["dialog.keys"].close()
    process_events()


def test_every_control_has_an_accessible_name_and_takes_the_keyboard(open_driver):
    driver = open_driver()
    driver.click_widget("chain.parameters")
    for kind in (QAbstractButton, QAbstractSlider):
        for control in filter(lambda each: each.isVisible(), driver.window.findChildren(kind)):
            assert control.accessibleName() and control.objectName()
            assert control.focusPolicy() & Qt.FocusPolicy.TabFocus
    driver["chain.step"].setFocus()
    driver.press_keys("Return", "Space")
    assert (driver["chain.timeline"].value(), driver["chain.play"].text()) == (1, "Pause")


def test_the_triads_switches(open_driver):
    driver = open_driver("deadly-triad")
    driver.click_widget("triad.skip", 30)
    driver.advance_time(1, 60)
    assert "all three: diverged" in Recording(driver["triad.chart.error"]).texts
    driver.open_settings("triad")
    driver.click_widget("triad.scope.run")
    driver.click_widget("triad.off_policy.off")
    driver.advance_time(2, 200)
    assert not Recording(driver["triad.chart.error"]).contains_text(
        f"{driver.model.learner_names[0]}: diverged"
    )
    assert np.abs(driver.model.simulation.get_estimates(0)).max() < 12


def test_a_long_replay_carries_on_over_the_next_frames(open_driver, monkeypatch):
    driver = open_driver("random-walk")
    driver.controller.jump_to_step(3000)
    driver.open_settings("chain")
    driver.click_widget("chain.scope.run")
    monkeypatch.setattr("tdviz.simulation.playback.CONTROL_TIMEOUT", 0.0)
    driver.drag_slider("chain.alpha", 15)
    assert driver["chain.position"].text.startswith("Esc stops · replaying")
    assert driver["chain.timeline"].value() == 3000
    driver.advance_time(3, 200)
    assert (
        driver.model.simulation.get_named_estimates(0)
        == tdviz.run(tdviz.load("random-walk"), steps=3000).learners[2].values
    )
