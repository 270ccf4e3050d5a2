"""Read text through the form's fields, and answer its questions."""

from contextlib import suppress
from dataclasses import replace

import tdviz
from tdviz.core.errors import LessonError
from tdviz.lessons.form.fields import ProblemFields, create_problem
from tdviz.lessons.form.methods import MethodChoice
from tdviz.lessons.form.questions import apply_choice
from tdviz.lessons.text.errors import AmbiguityError

MEAN_RETURN = (MethodChoice("Monte Carlo, first visit", is_averaging=True),)


def create_fields(text, kind="chain", **changes):
    return replace(ProblemFields().select_kind(kind), text=text, **changes)


def list_answers(fields):
    """Return the fields after each answer to the question that `fields` raise, by its label."""
    try:
        create_problem(fields)
    except LessonError as error:
        if not isinstance(error.origin, AmbiguityError):
            raise
        return {each.label: apply_choice(fields, error, each) for each in error.origin.choices}
    return {}


def list_lessons(fields, remaining_depth=4):
    """Return the lesson of `fields`, or those that answers to its questions lead to."""
    if not (answers := list_answers(fields)):
        return [create_problem(fields)]
    lessons = []
    for answered in answers.values() if remaining_depth else ():
        with suppress(LessonError):  # a wrong answer may give an invalid lesson
            lessons += list_lessons(answered, remaining_depth - 1)
    return lessons


def compute_values(fields, **length):
    return tdviz.run(create_problem(fields), **length).learners[0].values


def list_steps(lesson):
    """Return each given step as (state, reward, next state or None, whether it is the last)."""
    environment = lesson.get_config().environment
    names = getattr(environment, "state_names", environment.names)
    given = environment.given
    columns = (given.state, given.reward, given.next_state, given.terminated, given.done)
    return [
        (names[state], reward, None if terminated else names[next_state], done)
        for state, reward, next_state, terminated, done in zip(
            *(column.tolist() for column in columns), strict=True
        )
    ]
