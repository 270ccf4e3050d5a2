"""The summary that confirms what was typed."""

import pytest

from tdviz.teaching.descriptions import summarize_problem
from tests.support.lessons import make_lesson, make_transition

TRANSITIONS = [make_transition("A", "B"), make_transition("B", "C")]


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        ({"control": {"map": "S..\n..G"}}, "2 rows and 3 columns"),
        ({"chain": {"transitions": TRANSITIONS, "terminal": "C"}}, "3 states and 2 transitions"),
        ({"chain": {"episodes": ["A 1 B 2", "B 3"]}}, "2 episodes with 3 transitions"),
        ({"bandit": {"pulls": [["A", 1], ["B", 0], ["A", 2]]}}, "3 pulls of 2 arms"),
    ],
)
def test_the_summary_gives_the_size_of_the_problem(document, expected):
    assert summarize_problem(make_lesson(**document).get_config().environment) == f"✓ {expected}."
