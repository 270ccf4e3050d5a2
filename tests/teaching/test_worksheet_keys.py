"""Every answer of a key follows from what its sheet prints, on seeded random problems."""

import math
import random
import re
from fractions import Fraction

import pytest

from tdviz.teaching.worksheets.worksheet import create_worksheets
from tests.support import worksheet_solver as solver
from tests.support.lessons import make_lesson
from tests.support.mdps import FIGURE_4_1, make_control_lesson, make_transitions
from tests.support.worksheet_solver import NUMBER, normalize_text

# Sums of these tie exactly, but not in floating point.
REWARDS = (0, 0.1, 0.2, 0.3, -0.1, -0.3)
SEEDS = range(50)


def make_model(seed, has_actions=True):
    rng = random.Random(seed)
    rows = [row | {"reward": rng.choice(REWARDS)} for row in make_transitions(seed)]
    if has_actions:
        return rows
    return [
        {key: value for key, value in row.items() if key != "action"}
        for row in rows
        if row["action"] == "a"
    ]


def draw_initial_value(rng, names):
    return rng.choice([0, 0.3, {name: rng.choice(REWARDS) for name in names}])


def read_sheet(sheet):
    """Return the facts, the two tasks, and the answers by their questions' first two words."""
    answers = {
        " ".join(each.text.split()[:2]): normalize_text(each.answer) for each in sheet.questions
    }
    tasks = [normalize_text(each) for each in (sheet.task, sheet.second_task)]
    return normalize_text(sheet.facts), tasks, answers


def assert_printed_values(text, expected):
    printed = solver.parse_equations(normalize_text(text))
    assert printed
    assert {name: float(value) for name, value in printed.items()} == pytest.approx(
        {name: float(expected[name]) for name in printed}, rel=5e-4, abs=0
    )


def assert_final_estimates(sheet, expected_tables):
    for exercise, expected in zip((sheet.first, sheet.second), expected_tables, strict=True):
        assert_printed_values(exercise.format_estimates(exercise.final_estimates), expected)


def parse_greedy_actions(answer):
    return [
        {state: actions.split(" or ") for state, actions in re.findall(r"(\w+\d) ([^;]+)", text)}
        for text in re.findall(r": ([^.:]+)\.", answer)
    ]


@pytest.mark.parametrize("seed", SEEDS)
def test_chain_keys(seed):
    rng = random.Random(seed)
    model = make_model(seed, has_actions=False)
    states = list(solver.list_actions(model))
    alpha, visits = rng.choice(["1/n", 0.5, 0.1, 1]), rng.choice(["first", "every"])
    bootstrapping = [
        {"method": "td", "alpha": alpha},
        {"method": "n-step", "n": rng.randint(2, 3), "alpha": alpha},
        {"method": "td-lambda", "traces": rng.choice(["accumulating", "replacing"])},
        {"method": "batch-td"},
    ]
    sampling = [{"method": "mc", "alpha": alpha}, {"method": "batch-mc"}]
    learners = [bootstrapping[seed % 4], rng.choice(sampling) | {"visits": visits}]
    rng.shuffle(learners)
    chain = {
        "transitions": model,
        "terminal": ["end"],
        "start": states,
        "gamma": rng.choice([1, 1, 0.5]),
        "initial_value": draw_initial_value(rng, states),
        "learners": [learners[0] | rng.choice([{}, {"initial_value": 0.1}]), learners[1]],
    }
    (sheet,) = create_worksheets(make_lesson(seed=seed, chain=chain), episodes=4)
    facts, tasks, answers = read_sheet(sheet)
    episodes = solver.parse_chain_episodes(map(normalize_text, sheet.episodes))
    truth = solver.solve_chain_truth(model, solver.find_number("γ =", facts))
    finals, first_changes, errors = [], [], []
    for task in tasks:
        initial = solver.parse_initial_values(states, facts, task)
        learner = solver.parse_chain_learner(facts, task)
        history = list(solver.iterate_chain_values(initial, episodes, learner))
        changes = (f"after step {step}" for step, each in enumerate(history, 1) if each.has_changed)
        first_changes.append(next(changes, "never"))
        finals.append(history[-1])
        errors.append(math.sqrt(sum((finals[-1][s] - truth[s]) ** 2 for s in states) / len(states)))

    assert_final_estimates(sheet, finals)
    assert re.findall(r": (after step \d+|never)", answers["After which"]) == first_changes
    assert_printed_values(answers["Find the"], truth)
    printed_errors = [float(each) for each in re.findall(rf"({NUMBER}) for", answers["Find the"])]
    assert printed_errors == pytest.approx(errors, rel=5e-3, abs=0)
    closer = (sheet.first, sheet.second)[errors[1] < errors[0]].name
    is_level = printed_errors[0] == printed_errors[1]
    assert ("they are level" if is_level else f"so {closer} is closer") in answers["Find the"]
    assert "TD" in answers["Which of"].partition(":")[0]


@pytest.mark.parametrize("seed", SEEDS)
def test_bandit_keys(seed):
    rng = random.Random(seed)
    pulls = [[arm, rng.choice(REWARDS)] for arm in ["A", "B", *rng.choices("AB", k=3)]]
    method = rng.choice(["epsilon-greedy", "ucb"])
    learners = [{"method": method, "alpha": each} for each in ("1/n", rng.choice([0.5, 1]))]
    rng.shuffle(learners)
    learners[0] |= rng.choice([{}, {"initial_value": 0.1}])
    events = [{"step": 2, "set": "alpha", "value": 0.25, "learner": 0}] * (seed % 4 == 0)
    bandit = {"pulls": pulls, "learners": learners, "events": events}
    bandit["initial_value"] = draw_initial_value(rng, "AB")
    (sheet,) = create_worksheets(make_lesson(bandit=bandit))
    _, tasks, answers = read_sheet(sheet)
    drawn_values = normalize_text(sheet.first.format_estimates(sheet.first.initial_estimates))
    pulls = [(arm, Fraction(str(reward))) for arm, reward in pulls]
    finals = [
        solver.learn_pulls(solver.parse_initial_values("AB", drawn_values, task), pulls, task)
        for task in tasks
    ]
    assert_final_estimates(sheet, finals)
    greedy_arms = re.findall(r"([^.:]+): (A or B|A|B)", answers["Which arm"])
    assert [arms for _, arms in greedy_arms] == [
        " or ".join(solver.find_best_keys(each)) for each in finals
    ]
    assert ["average" in name for name, _ in greedy_arms] == ["average" in each for each in tasks]

    # An estimate is linear in its inputs, so a weight is the estimate when that input alone is 1.
    arm = re.search(r"final Q\((\w)\)", sheet.questions[0].text)[1]
    latest = max(index for index, pull in enumerate(pulls) if pull[0] == arm)
    weights = [
        solver.learn_pulls(
            dict.fromkeys("AB", Fraction(index is None)),
            [(name, Fraction(each == index)) for each, (name, _) in enumerate(pulls)],
            task,
        )[arm]
        for task in tasks
        for index in (latest, None)
    ]
    printed = re.findall(rf"(?:reward|estimate) (?:≈ )?({NUMBER})", answers["In each"])
    assert list(map(float, printed)) == pytest.approx(weights, rel=5e-4, abs=0)


@pytest.mark.parametrize("seed", SEEDS)
def test_control_keys(seed):
    rng = random.Random(seed)
    model = make_model(seed)
    actions = solver.list_actions(model)
    methods = rng.sample(["sarsa", "q-learning", "expected-sarsa", "double-q", "mc"], 2)
    lesson = make_control_lesson(
        transitions=model,
        terminal=["end"],
        start=list(actions),
        gamma=rng.choice([1, 0.5]),
        epsilon=0.5,
        step_limit=rng.choice([2, 10]),
        initial_value=rng.choice([0, 0.3]),
        learners=[{"method": each, "alpha": rng.choice([0.5, "1/n"])} for each in methods],
    )
    (sheet,) = create_worksheets(lesson, steps=rng.randint(10, 25))
    facts, tasks, answers = read_sheet(sheet)
    lines = list(map(normalize_text, sheet.episodes))
    finals, greedy_actions = [], []
    for exercise, task in zip((sheet.first, sheet.second), tasks, strict=True):
        tables = {update.step: update.table for update in exercise.updates}  # printed in each row
        values, states = solver.learn_action_values(model, facts, task, lines, tables)
        finals.append(values)
        greedy_actions.append(
            {s: solver.find_best_keys({a: values[f"{s} {a}"] for a in actions[s]}) for s in states}
        )
    assert_final_estimates(sheet, finals)
    assert parse_greedy_actions(answers["In each"]) == greedy_actions


@pytest.mark.parametrize("seed", SEEDS)
def test_planner_keys(seed):
    rng = random.Random(seed)
    has_actions = seed % 4 > 0
    model = make_model(seed, has_actions)
    actions = solver.list_actions(model)
    limits = {"tolerance": rng.choice([0, 0.0437]), "evaluation_sweeps": rng.choice([1, 2, 1000])}
    methods = [{"method": "value-iteration"}, {"method": "policy-iteration", **limits}]
    methods = rng.sample(methods, rng.randint(1, 2)) if has_actions else [{"method": "dp"}]
    by_pair = {s: {a: rng.choice(REWARDS) for a in actions[s]} for s in actions}
    keys = {
        "transitions": model,
        "terminal": ["end"],
        "gamma": rng.choice([1, 0.5]),
        "initial_value": rng.choice([0, by_pair])
        if has_actions
        else draw_initial_value(rng, actions),
        "learners": [each | {"sweep": rng.choice(["synchronous", "in-place"])} for each in methods],
    }
    lesson = make_lesson(**{"control" if has_actions else "chain": keys})
    (sheet,) = create_worksheets(lesson, steps=rng.choice([None, rng.randint(1, 16)]))
    facts, tasks, answers = read_sheet(sheet)
    results = [solver.plan_values(model, facts, task) for task in tasks]
    assert_final_estimates(sheet, [values for values, _ in results])
    assert re.findall("reads the (newest|previous)", answers["What does"]) == [
        "newest" if "in-place" in task else "previous" for task in tasks
    ]
    if has_actions:
        gamma = solver.find_number("γ =", facts)
        assert parse_greedy_actions(answers["In each"]) == [
            {
                s: solver.find_best_keys(solver.compute_action_values(model, values, s, gamma))
                for s in states
            }
            for values, states in results
        ]


def test_a_planners_greedy_actions_follow_its_latest_sweep():
    (sheet,) = create_worksheets(make_control_lesson(**FIGURE_4_1))
    for greedy_actions in parse_greedy_actions(sheet.questions[0].answer):
        assert (greedy_actions["r1c3"], greedy_actions["r2c2"]) == (["left"], ["up", "left"])
    assert "Start from the uniform random policy" in sheet.task


def test_the_cliffs_reward_is_stated_when_every_move_slips():
    lesson = make_control_lesson(map="....\nSCCG", slip=1, learners=[{"method": "sarsa"}])
    sheets = create_worksheets(lesson, steps=4, variants=2)
    for sheet, reward in zip(sheets, (100, 200), strict=True):
        assert f"The cliff pays −{reward}," in sheet.facts


def test_rounding_error_is_not_a_first_change():
    chain = {"episodes": ["A 0.1 B 0.2 end"], "initial_value": {"A": 0.3, "B": 0.2}}
    (sheet,) = create_worksheets(make_lesson(chain=chain))
    assert read_sheet(sheet)[2]["After which"].count(": never") == 2
