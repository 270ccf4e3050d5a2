"""Every printed equation of every method is true: its numbers give its printed result."""

import random
import re

import pytest

from tdviz.algorithms.families import BanditAlgorithm, LinearAlgorithm, MDPAlgorithm
from tdviz.algorithms.registry import ALGORITHMS
from tdviz.core.formatting import PRINT_DIGITS, SCREEN_DIGITS
from tdviz.lessons.lesson import create_lesson
from tdviz.reports.replay import Replay
from tdviz.simulation.config import RunLength
from tdviz.teaching.formula import format_formula
from tests.support.mdps import make_transitions

SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")


def evaluate_text(text):
    """Return the value of printed arithmetic, such as "1 + 0.5 [2 + 0.9² × (−1) − 1]"."""
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹]+", lambda match: "**" + match[0].translate(SUPERSCRIPTS), text)
    text = text.translate(str.maketrans("−×[]\xa0", "-*() "))
    return eval(re.sub(r"(?<=[\d)]) *\(", " * (", text), {"__builtins__": {"max": max}})


def create_random_lesson(algorithm, seed):
    rng = random.Random(seed)
    choices = {
        "alpha": [0.5, 0.3, "1/n"][: 2 + algorithm.supports_sample_average],
        "n": [1, 2, 3, 9],
        "lambda": [0.5, 0.9],
        "epsilon": [0.1, 0.5],
        "initial_value": [0, -1.5],
        "replay": [False, True],
        "bootstrapping": [False, True],
        "sweep": ["synchronous", "in-place"],
    }
    keys = [each.key for each in algorithm.parameters if each.key in choices]
    table = {
        "learners": [{"method": algorithm.method} | {key: rng.choice(choices[key]) for key in keys}]
    }
    if issubclass(algorithm, BanditAlgorithm):
        return create_lesson(
            {"seed": seed, "bandit": table | {"arms": [{"count": 3, "spread": 1}]}}, ""
        )
    if issubclass(algorithm, LinearAlgorithm):
        return create_lesson({"seed": seed, "triad": table}, "")
    rows = make_transitions(seed)
    table |= {"gamma": rng.choice([1, 0.9, 0.5]), "terminal": ["end"]}
    if issubclass(algorithm, MDPAlgorithm):
        return create_lesson(
            {"seed": seed, "control": table | {"transitions": rows, "step_limit": 12}}, ""
        )
    edges = [{key: row[key] for key in ("from", "to", "reward")} for row in rows]
    return create_lesson({"seed": seed, "chain": table | {"transitions": edges}}, "")


@pytest.mark.parametrize(
    "algorithm", [each for each in ALGORITHMS if not each.is_batch], ids=lambda each: each.__name__
)
def test_each_equation_gives_its_result(algorithm):
    """A batch method prints its fixed point, and no equation."""
    equation_count = 0
    for seed in range(8):
        config = create_random_lesson(algorithm, seed).get_config()
        replay = Replay(config, RunLength(steps=40))
        for rollout in replay.iterate_rollouts(0):
            for update in rollout.updates[0]:
                for digits in (SCREEN_DIGITS, PRINT_DIGITS, 12):
                    explanation = replay.explainer.explain_update(
                        config.learners[0], update, rollout, digits
                    )
                    text = format_formula(explanation.right_side)
                    if re.search(r"\d more|the mean of", text):
                        continue  # a long sum is abbreviated in words
                    # Each rounded number has a relative error, so the terms' sizes bound the sum's.
                    scale = evaluate_text(re.sub("(?<!e)−", "+", text))
                    tolerance = scale * (1e-9 if explanation.is_exact else 10.0 ** (1 - digits))
                    assert evaluate_text(text) == pytest.approx(
                        evaluate_text(explanation.result), abs=tolerance
                    ), text
                    if terms := re.fullmatch(r"G = ([^a-z]+)", explanation.note):
                        assert evaluate_text(terms[1]) == pytest.approx(
                            update.target,
                            abs=10.0 ** (1 - digits) * evaluate_text(terms[1].replace("−", "+"))
                            + 1e-9,
                        )
                    equation_count += 1
    assert equation_count > 50
