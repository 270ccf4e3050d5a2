"""n-step SARSA and Dyna-Q, and agents on chains and bandits."""

import json

import numpy as np
import pytest

import tdviz
from tdviz.algorithms.agent import Draws
from tdviz.algorithms.q_learning import QLearning
from tdviz.cli import main
from tdviz.core.random_streams import RandomStreams, Stream
from tdviz.environments.bandit import ArmSampler
from tdviz.environments.steps import BanditSource, ChainSource, MDPSource
from tdviz.environments.trajectory_sampler import TrajectorySampler
from tdviz.lessons.lesson import create_lesson
from tdviz.lessons.loader import parse_lesson
from tdviz.simulation.base import AdvanceOptions
from tdviz.simulation.control.driver import Progress, drive_agent
from tdviz.simulation.control.state import create_agent
from tdviz.simulation.timeline import Timeline
from tests.support.mdps import make_mdp_lesson

LOOP = """[control]
gamma = 0.5
episodes = ["A, right, 0, B, left, -1, A, right, 0, B, right, 4, end"]
initial_value = { A = { right = 1 }, B = { left = 2 } }
learners = [{ method = "2-step SARSA" }, { method = "Dyna-Q, 2 planning steps" }]"""
MAZE = ".......#G\n..#....#.\nS.#....#.\n..#......\n.....#...\n........."


def test_two_step_sarsa_on_a_loop():
    values = tdviz.run(parse_lesson(LOOP, "loop")).learners[0].values
    assert values == {"A right": 1.1875, "B left": 0.5, "B right": 2}


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    ("general", "method"),
    [
        ({"method": "n-step-sarsa", "n": 1}, "sarsa"),
        ({"method": "dyna-q", "planning_steps": 0}, "q-learning"),
    ],
)
def test_the_smallest_setting_is_the_one_step_method(general, method, seed):
    lesson = make_mdp_lesson(seed, [general, {"method": method}], step_limit=4)
    first, second = tdviz.run(lesson, steps=300).learners
    assert first.updates.new.tolist() == second.updates.new.tolist()


def list_moves(lesson, step_count):
    simulation = Timeline(lesson.get_config()).simulation
    moves = simulation.advance_steps(step_count, AdvanceOptions())[1].moves[0]
    return moves, lesson.get_config().environment


@pytest.mark.parametrize("seed", range(8))
def test_n_step_sarsa_follows_the_books_box(seed):
    n = 2 + seed % 3
    lesson = make_mdp_lesson(seed, [{"method": "n-step-sarsa", "n": n, "alpha": 0.3}], step_limit=6)
    moves, mdp = list_moves(lesson, 200)
    gamma = lesson.get_config().learners[0].gamma
    q = np.zeros(len(mdp.names))
    ends = np.flatnonzero(moves.done) + 1
    for rows in np.split(np.arange(len(moves)), ends)[:-1]:
        pairs, rewards, last = moves.pair[rows].tolist(), moves.reward[rows], rows[-1]
        if moves.truncated[last]:
            pairs.append(mdp.get_pair(moves.next_state[last], moves.next_action[last]))
        for time in range(len(rows)):
            stop = min(time + n, len(rows))
            target = sum(gamma**k * reward for k, reward in enumerate(rewards[time:stop]))
            target += gamma ** (stop - time) * q[pairs[stop]] if stop < len(pairs) else 0
            q[pairs[time]] += 0.3 * (target - q[pairs[time]])
    assert tdviz.run(lesson, steps=int(ends[-1])).learners[0].estimates == pytest.approx(q)


@pytest.mark.parametrize("seed", range(8))
def test_dyna_q_follows_the_books_box(seed):
    lesson = make_mdp_lesson(seed, [{"method": "dyna-q", "planning_steps": 3, "alpha": 0.3}])
    moves, mdp = list_moves(lesson, 150)
    gamma = lesson.get_config().learners[0].gamma
    draws = iter(
        RandomStreams(lesson.get_config().seed).draw_uniform_pairs(Stream.AGENT, 0, 450)[..., 0].T
    )
    q = np.zeros(len(mdp.names))
    model = {}

    def update_pair(pair, reward, next_state):
        next_value = max(q[mdp.pair_states == next_state], default=0)
        q[pair] += 0.3 * (reward + gamma * next_value - q[pair])

    for state, pair, *outcome in zip(
        moves.state, moves.pair, moves.reward, moves.next_state, strict=True
    ):
        update_pair(pair, *outcome)
        model.setdefault(state, {})[pair] = outcome
        for _, (state_draw, action_draw) in zip(range(3), draws, strict=False):
            outcomes = list(model.values())[int(state_draw * len(model))]
            planned = list(outcomes)[int(action_draw * len(outcomes))]
            update_pair(planned, *outcomes[planned])
    learner = tdviz.run(lesson, steps=150).learners[0]
    assert learner.estimates == pytest.approx(q)
    assert learner.updates.simulated.tolist() == [False, True, True, True] * 150


@pytest.mark.parametrize(
    ("planning_steps", "expected"),
    [
        (0, [(502, 24), (124, 6), (26.3, 0.6)]),
        (5, [(66, 2.2), (17.3, 0.2), (16.8, 0.1)]),
        (50, [(17.5, 0.3), (17.1, 0.2), (16.9, 0.1)]),
    ],
)
def test_the_dyna_maze(planning_steps, expected):
    """Steps in episodes 3, 10 and 21 to 30 (Sutton and Barto, Figure 8.2), against a plain loop."""
    learner = {"method": "dyna-q", "alpha": 0.1, "planning_steps": planning_steps}
    table = {"map": MAZE, "gamma": 0.95, "step_reward": 0, "goal_reward": 1, "step_limit": 10**6}
    config = create_lesson({"control": table | {"learners": [learner]}}, "maze").get_config()
    lengths = []
    for run in range(16):
        agent = create_agent(config.environment, config.learners[0])
        streams, steps, progress, ends = (
            RandomStreams(0, range(run, run + 1)),
            range(0),
            Progress(),
            [0],
        )

        def count_step(transition, agent=agent, ends=ends):
            agent.observe_transition(transition)
            ends[-1] += 1
            ends += [0] * transition.terminated

        while len(progress.returns) < 30:
            steps = range(steps.stop, steps.stop + 1000)
            agent.draws = Draws(streams, steps)
            drive_agent(
                agent, MDPSource(config.environment, streams, steps), progress, 1000, 30, count_step
            )
        lengths.append([ends[2], ends[9], np.mean(ends[20:30])])
    errors = np.std(lengths, axis=0, ddof=1) / len(lengths) ** 0.5
    for mean, error, (value, value_error) in zip(
        np.mean(lengths, axis=0), errors, expected, strict=True
    ):
        assert abs(mean - value) <= 4 * np.hypot(error, value_error)


def test_the_json_marks_simulated_updates(tmp_path, capsys):
    (path := tmp_path / "loop.toml").write_text(LOOP)
    assert main(["run", str(path), "--format", "json"]) == 0
    n_step, dyna = json.loads(capsys.readouterr().out)["learners"]
    assert "simulated" not in n_step["updates"][0]
    assert [each["simulated"] for each in dyna["updates"][:4]] == [False, True, True, False]


def test_the_card_the_table_and_rewinding(open_driver):
    driver = open_driver(parse_lesson(LOOP, "loop"))
    driver.press_keys("Right")
    assert "waiting for 2 rewards" in driver.read_description("control.card")
    driver.press_keys("Right")
    card = driver.read_description("control.card")
    assert (
        "r₁ + γ r₂ + γ² Q(A, right)" in card
        and "0.375 = 1 + 0.5 [0 + 0.5 × (−1) + 0.25 × 1 − 1]" in card
    )
    driver.press_keys("Right", "Right", "Left", "Left")
    assert driver.read_description("control.card") == card
    driver.press_keys("M")
    assert "simulated: reward" in driver.read_description("control.card")


def run_q_learning(source, streams, initial_values, step_count, **settings):
    learner = QLearning(**settings)
    agent = learner.agent_type(learner, initial_values)
    agent.draws = Draws(streams, range(step_count))
    drive_agent(agent, source, Progress(), step_count)
    return agent.q


@pytest.mark.parametrize("name", ["noisy-rewards", "random-walk", "predictor"])
def test_an_agent_on_a_chain_gets_the_array_learners_experience(name):
    """With one action in each state, Q-learning is TD(0)."""
    data = tdviz.load(name).data
    table = {
        key: value
        for key, value in data["chain"].items()
        if key not in ("show", "initial_value", "position")
    }
    lesson = create_lesson(
        data | {"chain": table | {"learners": [{"method": "td", "alpha": 0.2}]}}, name
    )
    config = lesson.get_config()
    streams = RandomStreams(config.seed)
    _, trajectory = TrajectorySampler.create_initial_state(
        config.environment, streams
    ).sample_steps(300)
    zeros = [[0.0] for _ in config.environment.names]
    q = run_q_learning(
        ChainSource(trajectory),
        streams,
        zeros,
        len(trajectory),
        alpha=0.2,
        gamma=config.learners[0].gamma,
    )
    expected = tdviz.run(lesson, steps=len(trajectory)).learners[0].estimates
    assert np.ravel(q).tolist() == expected.tolist()


def test_an_agent_on_a_bandit_gets_the_array_learners_experience():
    """With one state, Q-learning is the ε-greedy bandit."""
    arms = [
        {"name": "A", "mean": 0.4, "rewards": "bernoulli"},
        {"count": 3, "spread": 1, "drift": {"kind": "walk", "sd": 0.1}},
    ]
    lesson = create_lesson(
        {"bandit": {"arms": arms, "pulls": [["A", 2]], "learners": [{"alpha": 0.2}]}}, ""
    )
    bandit = lesson.get_config().environment
    streams = RandomStreams(0)
    _, block = ArmSampler.create_initial_state(bandit, streams).sample_steps(300)
    q = run_q_learning(
        BanditSource(bandit, block, range(300)), streams, [[0.0] * 4, [0.0]], 300, alpha=0.2
    )
    assert q[0] == tdviz.run(lesson, steps=300).learners[0].estimates.tolist()


def test_a_changed_rule_is_printed_even_if_its_first_steps_make_no_update(tmp_path, capsys):
    text = LOOP.replace('"2-step SARSA"', '"1-step SARSA"')
    text += '\nevents = [{ step = 1, set = "n", value = 3, learner = 0 },'
    text += '{ step = 2, set = "gamma", value = 1 }]'
    (path := tmp_path / "loop.toml").write_text(text)
    assert main(["run", str(path)]) == 0
    assert "r₁ + γ r₂ + γ² r₃" in capsys.readouterr().out


def test_a_worksheets_limit_counts_planning_updates(tmp_path, capsys):
    (path := tmp_path / "maze.toml").write_text(
        '[control]\nmap = "S.G"\nlearners = [{ method = "dyna-q", planning_steps = 1000 }]'
    )
    assert main(["worksheet", str(path), "--steps", "5", "-o", str(tmp_path / "a.pdf")]) == 2
    assert "5,005 updates" in capsys.readouterr().err
