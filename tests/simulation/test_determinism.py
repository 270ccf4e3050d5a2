"""However a run is cut up, batched or rewound, its numbers are the same."""

import random
from types import SimpleNamespace

import numpy as np
import pytest
from pytest import approx

import tdviz
from tdviz.gui.workers.experiments import compute_experiment
from tdviz.lessons.experiments import create_lesson_request
from tdviz.simulation.base import AdvanceOptions
from tdviz.simulation.config import RunLength
from tdviz.simulation.experiment import create_recorder
from tdviz.simulation.history import extract_curve
from tdviz.simulation.request import ExperimentRequest
from tdviz.simulation.runner import SimulationRunner
from tdviz.simulation.statistics import Moments
from tdviz.simulation.timeline import Timeline
from tests.support.lessons import (
    LESSON_FACTORIES,
    assert_same_columns,
    get_curve_means,
    make_lesson,
    make_random_bandit,
    make_random_chain,
    make_random_grid,
    make_transition,
    make_triad,
    vary_lesson,
)


@pytest.mark.parametrize("factory", LESSON_FACTORIES)
@pytest.mark.parametrize("seed", range(8))
def test_slicing_changes_no_bit(factory, seed):
    rng = random.Random(seed)
    simulation = initial = SimulationRunner(factory(seed).get_config()).create_simulation()
    parts = []
    while simulation.step < 60:
        count = rng.choice([1, 1, 2, 3, 11])
        options = AdvanceOptions(simulation.step + 1 + np.arange(count))
        simulation, rollout = simulation.advance_steps(count, options)
        parts.append(rollout)
    options = AdvanceOptions(1 + np.arange(simulation.step))
    final, whole = initial.advance_steps(simulation.step, options)
    for learner, updates in enumerate(whole.updates):
        first, *rest = (part.updates[learner] for part in parts)
        assert_same_columns(first.append_rows(*rest), updates)
        assert np.array_equal(simulation.get_estimates(learner), final.get_estimates(learner))
    for name, rows in whole.samples.items():
        np.testing.assert_array_equal(np.concatenate([each.samples[name] for each in parts]), rows)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    ("factory", "length"),
    [
        (make_random_chain, RunLength(episodes=5)),
        (make_random_chain, RunLength(steps=25)),
        (make_random_bandit, RunLength(steps=50)),
        (make_random_grid, RunLength(episodes=5)),
        (make_triad, RunLength(steps=30)),
    ],
)
def test_a_run_in_a_batch_is_the_same_as_alone(factory, length, seed):
    config = factory(seed).get_config()
    alphas = (0.05, 0.2) if seed % 3 == 0 else ()
    tracked_state = 0 if factory is make_random_chain else None
    request = ExperimentRequest(
        config.environment, config.learners, seed, 40, length, alphas, tracked_state
    )
    together = create_recorder(request).measure_runs(range(3, 40))
    for run in (3, 11, 39):
        for name, curve in create_recorder(request).measure_runs(range(run, run + 1)).items():
            assert together[name][..., run - 3] == approx(curve[..., 0], rel=1e-14, abs=0)


def test_expected_sarsa_breaks_ties_the_same_in_a_batch():
    config = vary_lesson(
        "cliff", learners=[{"method": "expected-sarsa", "alpha": 0.3}]
    ).get_config()
    request = ExperimentRequest(config.environment, config.learners, 0, 32, RunLength(episodes=30))
    alone = [
        create_recorder(request).measure_runs(range(run, run + 1))["return"] for run in range(32)
    ]
    assert (create_recorder(request).measure_runs(range(32))["return"] == np.dstack(alone)).all()


def test_a_rare_long_episode_is_finished_too():
    transitions = [("A", "Z", 0.99), ("A", "B", 0.01), ("B", "B", 0.999), ("B", "Z", 0.001)]
    transitions = [make_transition(a, b, 1, probability=p) for a, b, p in transitions]
    config = make_lesson(chain={"terminal": "Z", "transitions": transitions}).get_config()
    request = ExperimentRequest(config.environment, config.learners, 0, 100, RunLength(episodes=4))
    alone = [
        create_recorder(request).measure_runs(range(run, run + 1))["rms"] for run in range(100)
    ]
    assert create_recorder(request).measure_runs(range(100))["rms"] == approx(
        np.concatenate(alone, axis=2)
    )
    assert min(each[1, -1, 0] for each in alone) < 700  # only a visit to B gets below this


def test_the_first_run_of_an_experiment_is_the_one_played():
    walk = tdviz.load("random-walk")
    played = tdviz.run(walk, episodes=100, seed=4)
    averaged = tdviz.experiment(walk, runs=1, seed=4)
    for learner, curve in zip(played.learners, get_curve_means(averaged, "rms"), strict=True):
        errors = [value - played.true_values[state] for state, value in learner.values.items()]
        assert curve[-1] == approx(np.sqrt(np.mean(np.square(errors))))


def test_the_worker_sends_growing_averages_and_ends_at_the_same_bits():
    lesson = tdviz.load("doctor")
    previews = []
    context = SimpleNamespace(check_cancelled=lambda: None, send_result=previews.append)
    result = compute_experiment(create_lesson_request(lesson, None), context)
    run_counts = [each.runs for each in (*previews, result)]
    assert run_counts == sorted(run_counts) and run_counts[0] == 1
    expected = get_curve_means(tdviz.experiment(lesson), "reward")
    assert np.array_equal(get_curve_means(result, "reward"), expected)


@pytest.mark.parametrize(
    ("name", "curve", "length"),
    [
        ("random-walk", "rms", RunLength(episodes=9)),
        ("first-guess", "reward", RunLength(steps=50)),
        ("testbed", "optimal", RunLength(steps=50)),
        ("cliff", "return", RunLength(episodes=2)),
    ],
)
def test_the_overlaid_run_is_an_experiment_of_one(name, curve, length):
    lesson = vary_lesson(name, experiment={f"{length.unit}s": length.count})
    timeline = Timeline(lesson.get_config())
    timeline.seek_step(2000)
    x, y = extract_curve(timeline.samples, 1, curve, length)
    assert y[x > 0] == approx(get_curve_means(tdviz.experiment(lesson, runs=1), curve)[1])


def test_batches_of_runs_add_up_to_the_whole(monkeypatch):
    short = vary_lesson("testbed", experiment={"runs": 90, "steps": 30})
    whole = tdviz.experiment(short)
    monkeypatch.setattr("tdviz.simulation.metric_recorder._BATCH_ELEMENT_COUNT", 1000)
    for first, other in zip(whole.learners, tdviz.experiment(short).learners, strict=True):
        for name, curve in first.curves.items():
            assert other.curves[name].mean == approx(curve.mean)
            assert other.curves[name].stderr == approx(curve.stderr)


def test_standard_errors_survive_a_large_offset():
    small = np.random.default_rng(0).integers(0, 9, (2, 3, 50)).astype(float)
    total = Moments.from_values(small[..., :20] + 1e9) + Moments.from_values(small[..., 20:] + 1e9)
    assert total.standard_error == approx(small.std(axis=-1, ddof=1) / 50**0.5)


@pytest.mark.parametrize("alpha", [0.1, "1/n"])
def test_monte_carlo_in_waves_gives_the_bits_that_it_gives_in_order(monkeypatch, alpha):
    walk = tdviz.load("random-walk")
    learners = [{"method": "mc", "visits": "every", "alpha": alpha}]
    lesson = walk.replace_data({"chain": walk.data["chain"] | {"learners": learners, "gamma": 0.9}})
    updates = []
    for width in (0, 10**9):
        monkeypatch.setattr("tdviz.simulation.prediction.return_updates._MIN_WAVE_SIZE", width)
        updates.append(tdviz.run(lesson, steps=500).learners[0].updates)
    assert_same_columns(*updates)
