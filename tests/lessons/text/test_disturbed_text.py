"""Printed problems, disturbed as people do, give the same problem, or a question about it."""

import random
from itertools import zip_longest

import pytest

from tests.support.typed_text import create_fields, list_lessons, list_steps

SEEDS = range(60)
NAME_POOLS = [["A", "B", "C"], ["s1", "s2", "s3"], ["Home", "Work", "Pub"], ["(0,1)", "(1,1)"]]
ACTIONS = ["left", "right"]
REWARDS = [0, 1, 2, -1, 10, -0.5, 2.25]
WORDS = ["Episode", "Run", "Ep", "Trial", "Day", "Versuch", "Partie", "Walk", "试验", "Student run"]
LABELS = ["{w} {n}: ", "{w} {n} ", "{w}{n} ", "{w} {n}. ", "{w} #{n} ", "{w} {n}) ", "{w} {r}: "]
LABELS += ["{n}. ", "{n}) ", "({r}) ", "{r}. ", "({a}) ", "[{n}] ", "#{n} ", "{n} ", "{w}_{n}: "]
HEADINGS = ["{w} {n}", "{w} {n}:", "## {w} {n}", "{w}{n}", "{w} {r}:"]
TITLES = ["Observed data", "The following episodes were seen:", "Problem 2: the data"]


def format_label(template, word, number):
    roman = ["i", "ii", "iii", "iv", "v", "vi"][number - 1]
    return template.format(w=word, n=number, r=roman, a="abcdef"[number - 1])


def add_labels(rng, entries):
    """`entries` are lists of lines. The label goes before the first line of each."""
    template, word = rng.choice(LABELS), rng.choice(WORDS)
    return [
        [format_label(template, word, number) + first, *rest]
        for number, (first, *rest) in enumerate(entries, 1)
    ]


def add_headings(rng, entries):
    template, word = rng.choice(HEADINGS), rng.choice(WORDS)
    return [[format_label(template, word, n), *lines] for n, lines in enumerate(entries, 1)]


def wrap_lines(rng, entries):
    """Break lines after a comma or an arrow."""
    wrapped = []
    for (line,) in entries:
        columns = [i + 1 for i in range(len(line) - 1) if line[i : i + 2] in (", ", "→ ")]
        column = rng.choice(columns) if columns and rng.random() < 0.6 else 0
        indent = rng.choice(["", "    "])
        wrapped.append([line[:column], indent + line[column + 1 :]] if column else [line])
    return wrapped


def arrange_columns(rng, entries):
    lines = [line for (line,) in entries]
    half = (len(lines) + 1) // 2
    left, right = rng.choice([(lines[::2], lines[1::2]), (lines[:half], lines[half:])])
    width = max(map(len, left)) + rng.randint(3, 8)
    use_tab = rng.random() < 0.3
    rows = zip_longest(left, right, fillvalue="")
    return [[(f"{a}\t{b}" if use_tab else a.ljust(width) + b).rstrip()] for a, b in rows]


def change_spacing(rng, entries):
    spaces = [" ", " ", " ", "  ", "\xa0", "\t"]
    return [
        ["".join(rng.choice(spaces) if char == " " else char for char in line) for line in lines]
        for lines in entries
    ]


def add_title(rng, entries):
    return [[rng.choice(TITLES)], *entries]


DISTURBANCES = {
    "nothing": [],
    "labels": [add_labels],
    "headings": [add_headings],
    "wraps": [wrap_lines],
    "wraps and labels": [wrap_lines, add_labels],
    "wraps and headings": [wrap_lines, add_headings],
    "columns": [arrange_columns],
    "labelled columns": [add_labels, arrange_columns],
    "spacing": [change_spacing],
    "title": [add_title],
    "title and labels": [add_labels, add_title],
}


def disturb_lines(rng, lines, name):
    entries = [[line] for line in lines]
    for disturb in DISTURBANCES[name]:
        entries = disturb(rng, entries)
    return rng.choice(["\n", "\n\n", "\r\n"]).join("\n".join(lines) for lines in entries)


def print_episodes(rng, has_actions):
    names = rng.choice(NAME_POOLS)
    styles = [("{}, {}", ", "), ("{} {}", " "), ("{} {}", " → "), ("{} {}", ", ")]
    step, separator = rng.choice(styles[: 2 if has_actions else 4])
    ending = rng.choice([[], ["end"]])
    lines = []
    steps = []
    for _ in range(rng.randint(2, 5)):
        states = rng.choices(names, k=rng.randint(1, 4))
        rewards = rng.choices(REWARDS, k=len(states))
        subjects = [step.format(s, rng.choice(ACTIONS)) if has_actions else s for s in states]
        lines.append(separator.join([*map(step.format, subjects, rewards, strict=True), *ending]))
        steps += [(*each, each[2] is None) for each in zip_longest(states, rewards, states[1:])]
    return lines, steps


def check_readings(fields, read_problem, expected):
    readings = [read_problem(lesson) for lesson in list_lessons(fields)]
    assert expected in readings, fields.text
    return len(readings) > 1


@pytest.mark.parametrize("disturbance", DISTURBANCES)
def test_episodes(disturbance):
    question_count = 0
    for seed in SEEDS:
        rng = random.Random(seed)
        has_actions = rng.random() < 0.3
        lines, steps = print_episodes(rng, has_actions)
        text = disturb_lines(rng, lines, disturbance)
        fields = (
            create_fields(text, "control", actions="left, right")
            if has_actions
            else create_fields(text)
        )
        question_count += check_readings(fields, list_steps, steps)
    assert disturbance != "nothing" or question_count == 0


@pytest.mark.parametrize("disturbance", DISTURBANCES)
def test_pulls(disturbance):
    def read_pulls(lesson):
        return sorted(lesson.get_table("bandit").pulls, key=lambda pull: pull[0])

    for seed in SEEDS:
        rng = random.Random(seed)
        arms = rng.choice([*NAME_POOLS[:3], ["a1", "a2"], ["1", "2", "3"]])
        template = rng.choice(
            ["{}, {}", "{} {}", "({}, {})", "{}: {}", "A={}, R={}"][: 5 - 2 * arms[0].isdigit()]
        )
        pulls = [(rng.choice(arms), rng.choice(REWARDS)) for _ in range(rng.randint(2, 6))]
        text = disturb_lines(rng, [template.format(*pull) for pull in pulls], disturbance)
        check_readings(
            create_fields(text, "bandit"), read_pulls, sorted(pulls, key=lambda pull: pull[0])
        )


@pytest.mark.parametrize("disturbance", ["nothing", "labels", "wraps", "spacing", "title"])
def test_tables(disturbance):
    def read_rows(lesson):
        rows = lesson.get_table("chain").transitions
        return [(each.source, each.to, each.probability, each.reward) for each in rows]

    for seed in SEEDS:
        rng = random.Random(seed)
        names = rng.choice(NAME_POOLS)
        rows = [
            (name, target, probability, rng.choice(REWARDS))
            for name in names
            for target, probability in ((rng.choice(names), 0.25), ("end", 0.75))
        ]
        headings = [
            rng.choice(each)
            for each in (
                ["from", "s", "State"],
                ["to", "s′"],
                ["p", "Probability"],
                ["r", "Reward"],
            )
        ]
        order = rng.sample(range(4), 4)
        separator = rng.choice([", ", " ", " | ", "\t", "   ", " & "])
        heading, *lines = (separator.join(str(row[i]) for i in order) for row in [headings, *rows])
        if disturbance == "title":
            text = disturb_lines(rng, [heading, *lines], disturbance)
        else:
            text = f"{heading}\n{disturb_lines(rng, lines, disturbance)}"
        check_readings(create_fields(text), read_rows, rows)
