"""What makes frames cheap must not change what they show."""

import pytest

from tdviz.gui.plotting import incremental_curves
from tests.support.chains import UNUSUAL_CHAINS
from tests.support.driver import process_events


@pytest.mark.parametrize("lesson", ["intro", "td-lambda", "deadly-triad", "cliff", "slippery-grid"])
def test_cached_parts_follow_every_change(open_driver, lesson):
    driver = open_driver(lesson, size=(1024, 768))
    for key in ("Right", "E", "M", "T", "D", "Right", "M", "Left", "F5", "E", "R"):
        driver.press_keys(key)
        for _ in range(3):
            driver.advance_time(0.4, frame_count=1)
            driver.assert_cache_matches_fresh_drawing()


def test_cached_parts_cut_nothing_off(open_driver):
    driver = open_driver(size=(1024, 768), present=True)
    for lesson in UNUSUAL_CHAINS.values():
        driver.open_lesson(lesson)
        process_events()
        driver.controller.select_learner(None)
        driver.press_keys("Right")
        driver.assert_cache_matches_fresh_drawing()


@pytest.mark.parametrize("stop", ["pause", "slow down", "long frame"])
def test_in_play_parts_lag_a_moment_at_most_and_then_catch_up(open_driver, stop):
    driver = open_driver("doctor")
    driver.model.playback.frame_timeout = 60  # the machine's speed must not limit a frame's steps
    driver.select_chart("bandit", "error")
    driver["bandit.speed"].setCurrentText("1×")

    def get_shown_steps():
        chart = driver["bandit.chart.error"].figure.series[0]
        return int(driver["bandit.position"].text.split()[1]), chart.x[-1]

    driver.click_widget("bandit.play")
    for _ in range(60):
        driver.advance_time(1 / 60)
        assert driver.get_series("bandit.view", "true mean").x[-1] == driver.model.simulation.step
        assert min(get_shown_steps()) >= driver.model.simulation.step - 3
    while get_shown_steps() == (driver.model.simulation.step,) * 2:
        driver.advance_time(1 / 60)
    if stop == "pause":
        driver.click_widget("bandit.play")
    elif stop == "slow down":
        driver["bandit.speed"].setCurrentIndex(0)
        driver.advance_time(2 / 60)
    else:
        driver.advance_time(0.2, frame_count=1)
    assert get_shown_steps() == (driver.model.simulation.step,) * 2


@pytest.mark.parametrize("frame_count", [3, 4])
def test_slowing_down_drops_the_steps_that_were_due_at_the_old_speed(open_driver, frame_count):
    driver = open_driver("doctor")
    driver.model.playback.frame_timeout = 60
    driver["bandit.speed"].setCurrentText("100×")
    driver.click_widget("bandit.play")
    driver.advance_time(frame_count / 60)
    step = driver.model.simulation.step
    driver["bandit.speed"].setCurrentText("⅓/s")
    driver.advance_time(1)
    assert driver["bandit.position"].text.split()[1] == str(step + 1)


@pytest.mark.parametrize("step", [500, 1900])
def test_play_adds_to_the_curves_without_drawing_them_again(open_driver, monkeypatch, step):
    driver = open_driver("doctor")
    driver.controller.toggle_hidden("weights")
    driver.controller.jump_to_step(step)
    driver["bandit.speed"].setCurrentText("1×")
    driver.click_widget("bandit.play")
    drawn_counts = []
    draw_series = incremental_curves._draw_series

    def record_call(*arguments):
        drawn_counts.append(sum(arguments[-1]))
        draw_series(*arguments)

    monkeypatch.setattr(incremental_curves, "_draw_series", record_call)
    for _ in range(40):
        driver.advance_time(1 / 30, frame_count=1)
    assert driver.model.simulation.step > step + 30
    assert len(drawn_counts) > 30
    assert drawn_counts.count(0) <= 2  # the range may have had to jump
