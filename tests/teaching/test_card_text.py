"""What the update card states."""

from tdviz.lessons.schema.view import View
from tdviz.simulation.timeline import Timeline
from tdviz.teaching.card_text import create_card_text
from tests.support.lessons import make_lesson


def test_the_card_says_when_another_arm_than_the_shown_one_was_pulled():
    timeline = Timeline(make_lesson(bandit={"pulls": [["Red", 1], ["Blue", 0]]}).get_config())
    timeline.seek_step(1)
    update = timeline.get_latest_updates(0).get_row(0)
    assert create_card_text(timeline, 0, update, View(arm=1)).note.startswith(
        "Red was pulled, not Blue"
    )
    assert "was pulled" not in create_card_text(timeline, 0, update, View(arm=0)).note
