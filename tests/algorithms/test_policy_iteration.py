import json

import numpy as np
import pytest

import tdviz
from tdviz.cli import main
from tdviz.simulation.timeline import Timeline
from tdviz.teaching.truth import OTHER_SOLUTION_REMARK
from tests.support.lessons import save_lesson, vary_lesson
from tests.support.mdps import (
    FIGURE_4_1,
    FREE_LOOP,
    SEALED_CELL,
    compute_action_values,
    make_control_lesson,
    make_mdp_lesson,
    make_transitions,
)


@pytest.fixture
def run_command(tmp_path, capsys):
    def run(keys, *options):
        save_lesson(make_control_lesson(**keys), path := tmp_path / "lesson.toml")
        assert main(["run", str(path), *options]) == 0
        return capsys.readouterr().out

    return run


def seek_simulation(lesson, step):
    timeline = Timeline(lesson.get_config())
    timeline.seek_step(step)
    return timeline.simulation


def test_the_defaults_solve_the_cliff():
    rows = ["." * 12] * 3 + ["S" + "C" * 10 + "G"]
    lesson = make_control_lesson(map=rows, learners=[{"method": "policy-iteration"}])
    assert tdviz.run(lesson, sweeps=1100, summary=True).learners[0].state_values["r4c1"] == -13


def test_a_sealed_cell_does_not_block_improvement(run_command):
    text = run_command(SEALED_CELL, "--sweeps", "1100", "--summary")
    assert "Policy iteration: r1c1 −3, r1c2 −2, r1c3 −1," in text
    assert "No optimal value in r1c6" in text


@pytest.mark.parametrize("options", [(), ("--summary",)])
def test_a_free_loop_has_two_solutions(run_command, options):
    text = run_command(FREE_LOOP, "--sweeps", "40", *options)
    policy_iteration, value_iteration = text.split("Value iteration")
    assert "A −1.0000" in policy_iteration and OTHER_SOLUTION_REMARK in policy_iteration
    assert OTHER_SOLUTION_REMARK not in value_iteration


@pytest.mark.parametrize(
    ("changes", "step", "expected"),
    [
        ({}, 5, [False, False]),  # still moving
        ({"initial_value": 5}, 60, [True, True]),  # value iteration stays at 5
        ({"gamma": 0.99}, 60, [False, False]),
    ],
)
def test_only_a_settled_planner_has_another_solution(changes, step, expected):
    lesson = make_control_lesson(**FREE_LOOP | changes)
    simulation = seek_simulation(lesson, step)
    assert list(map(simulation.has_other_solution, range(2))) == expected


def test_run_gives_the_truth_of_the_policy_beside_the_optimum(run_command):
    assert "True values of the random policy: r1c2 −14, r1c3 −20," in run_command(FIGURE_4_1)
    document = json.loads(run_command(FIGURE_4_1, "--summary", "--format", "json"))
    policy_iteration, value_iteration = document["learners"]
    assert policy_iteration["true_policy_values"]["r1c2"] == -14
    assert document["true_state_values"]["r1c2"] == -1
    assert "true_policy_values" not in value_iteration


@pytest.mark.parametrize("seed", range(8))
def test_each_evaluation_ends_at_the_truth_of_its_policy(seed):
    lesson = make_mdp_lesson(seed, [{"method": "policy-iteration", "tolerance": 1e-10}])
    updates = tdviz.run(lesson, sweeps=300).learners[0].updates
    ends = updates.step[updates.changed_state_count >= 0][:3].tolist()
    assert len(ends) == 3
    for step in ends:
        learner = tdviz.run(lesson, steps=step).learners[0]
        assert learner.true_policy_values == pytest.approx(learner.state_values, abs=1e-8)


@pytest.mark.parametrize("seed", range(8))
def test_greedy_actions_are_greedy_for_the_current_values(seed):
    lesson = make_mdp_lesson(seed, FREE_LOOP["learners"])
    for step in range(8):
        simulation = seek_simulation(lesson, step)
        mdp = simulation.environment
        for index in range(2):
            values = dict(zip(mdp.state_names, simulation.get_state_values(index), strict=True))
            for state in np.flatnonzero(mdp.is_active):
                row = compute_action_values(
                    make_transitions(seed), values, mdp.state_names[state], 0.9
                )
                expected = [each == pytest.approx(max(row.values())) for each in row.values()]
                assert simulation.find_greedy_actions(index)[state, : len(row)].tolist() == expected


def test_the_sweep_count_restarts_with_each_policy_however_a_run_is_divided():
    learners = [{"method": "Policy iteration, 3-sweep evaluation", "tolerance": 0}]
    lesson = vary_lesson("slippery-grid", learners=learners)
    timeline = Timeline(lesson.get_config())
    for step in range(0, 85, 4):
        timeline.seek_step(step)
    updates = timeline.recent.updates[0]
    assert updates.step[updates.changed_state_count >= 0].tolist() == [27, 54, 81]


def test_an_evaluation_needs_a_sweep():
    with pytest.raises(tdviz.LessonError, match=r"evaluation_sweeps.*1 or more"):
        make_control_lesson(
            map="SG", learners=[{"method": "policy-iteration", "evaluation_sweeps": 0}]
        )
