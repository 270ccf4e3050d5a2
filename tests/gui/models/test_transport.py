"""The keys that change the speed of play."""

import pytest


@pytest.mark.parametrize("lesson", ["three-state", "doctor"])
def test_a_speed_key_selects_the_adjacent_speed_and_stops_at_the_ends(open_driver, lesson):
    driver = open_driver(lesson)
    box = driver[f"{driver.model.name}.speed"]
    labels = [box.itemText(index) for index in range(box.count())]
    box.setCurrentIndex(0)

    def press_key(key):
        driver.press_keys(key)
        return box.currentText()

    assert [press_key("+") for _ in labels] == [*labels[1:], "max"]
    assert [press_key("-") for _ in labels] == [*labels[-2::-1], labels[0]]
