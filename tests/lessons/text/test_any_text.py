"""Any text gives a problem or a message, in every field, and so does each answer to a question."""

import random
from contextlib import suppress

import pytest

from tdviz.core.errors import LessonError
from tdviz.lessons.loader import parse_lesson
from tdviz.teaching.homework.pasting import distribute_text
from tdviz.teaching.homework.sheet import AnswerSheet
from tests.support.typed_text import create_fields, list_lessons

FRAGMENTS = [
    *'()[]{},;:=|.…→"\t\n\n\n',
    *[" A", " B", " 1", " 2", " -2", " 0", "0,5", " end", ", ", "    ", " left", "Class", " Clas"],
    *["r=", "V(A)", "Q(A, left)", "V(s)", "Episode 1", "Run 2", "t=1", "(i)", "(1, 2)", " True"],
    *["from to p r\n", "arm reward\n", "state reward\n", "Reward:", "Episodes:\n", "1."],
]
SHEET = AnswerSheet.from_config(
    parse_lesson('[chain]\nepisodes = ["A 1 B 2", "B 1"]', "").get_config().select_learner(0),
    "step",
)
READERS = {
    "episodes": lambda text: list_lessons(create_fields(text)),
    "samples": lambda text: list_lessons(create_fields(text, "control")),
    "pulls": lambda text: list_lessons(create_fields(text, "bandit")),
    "initial values": lambda text: list_lessons(create_fields("A -1 B 2", initial_value=text)),
    "answers": lambda text: distribute_text(SHEET, text, (0, 0)).cells,
}


@pytest.mark.parametrize("kind", READERS)
def test_any_text_is_read_or_refused(kind, text_count=1500):
    read_count = 0
    for seed in range(text_count):
        rng = random.Random(seed)
        fragments = rng.choice([FRAGMENTS, FRAGMENTS[14:28], FRAGMENTS[14:]])
        with suppress(LessonError):
            read_count += bool(READERS[kind]("".join(rng.choices(fragments, k=rng.randint(1, 9)))))
    assert 0 < read_count < text_count
