"""A new algorithm needs one module and one registry entry, and changes no existing lesson."""

import json
from collections import defaultdict, deque
from dataclasses import dataclass

import numpy as np
import pytest

import tdviz
from tdviz.algorithms import registry
from tdviz.algorithms.agent import Agent
from tdviz.algorithms.base import Hue
from tdviz.algorithms.families import ControlAlgorithm
from tdviz.algorithms.registry import ALGORITHMS, get_parameters, list_algorithms
from tdviz.cli import main
from tdviz.lessons.experiments import create_lesson_request
from tdviz.lessons.loader import parse_lesson
from tdviz.simulation.experiment import create_recorder
from tdviz.simulation.timeline import Timeline
from tests.support.mdps import make_mdp_lesson

LESSON = """[control]
map = "S.G"
initial_value = 2
learners = [{ method = "pessimist" }, { method = "q-learning" }]
experiment = { runs = 40, episodes = 20 }
"""


class PessimistAgent(Agent):
    def observe_transition(self, transition):
        next_value = np.max(self.q[transition.next_state]) - 1
        self.update_value(transition, transition.reward + self.gamma * next_value, next_value)


@dataclass(frozen=True, kw_only=True)
class Pessimist(ControlAlgorithm):
    method = "pessimist"
    display_name = "Pessimist"
    target_formula = "r + γ (max Q(S′, ·) − 1)"
    target_description = "subtracts 1"
    hue = Hue.RED
    agent_type = PessimistAgent


@pytest.fixture
def registered(monkeypatch):
    monkeypatch.setattr(registry, "ALGORITHMS", [*registry.ALGORITHMS, Pessimist])


def test_an_unregistered_method_is_rejected():
    with pytest.raises(tdviz.LessonError, match="unknown method 'pessimist'"):
        parse_lesson(LESSON, "test")


def test_run_and_experiment_use_the_new_rule(registered, tmp_path, capsys):
    (path := tmp_path / "new.toml").write_text(LESSON)
    assert main(["run", str(path), "--steps", "1", "--format", "json"]) == 0
    learners = json.loads(capsys.readouterr().out)["learners"]
    assert [learner["updates"][0]["target"] for learner in learners] == [0, 1]
    new, old = (each.curves["return"].mean for each in tdviz.experiment(tdviz.load(path)).learners)
    assert new.tolist() != old.tolist()


def test_a_runs_curve_does_not_depend_on_the_number_of_runs(registered):
    recorder = create_recorder(create_lesson_request(parse_lesson(LESSON, "test"), None))
    few, many = (recorder.measure_runs(range(count))["return"] for count in (3, 40))
    assert (few == many[..., :3]).all()


def test_default_learners_are_unchanged(registered):
    assert len(tdviz.run(parse_lesson('[control]\nmap = "SG"', "test")).learners) == 3


def test_the_window_offers_explains_and_asks_about_it(registered, open_driver):
    driver = open_driver(parse_lesson(LESSON.replace('"pessimist"', '"sarsa"'), "test"))
    driver.press_keys("P")
    driver.select_menu_item("control.add_learner", "Pessimist")
    driver.press_keys("Esc", "Q")
    for part, answer in (("target", "0"), ("error", "-2"), ("new", "1")):
        driver.type_text(f"control.predict.{part}", answer)
    driver.click_widget("control.predict.finish")
    assert driver.message == "3 of 3 answers right."
    assert "− 1)" in driver.read_description("control.card")


def test_a_key_names_one_parameter_in_every_algorithm():
    parameters = [each for algorithm in ALGORITHMS for each in algorithm.parameters]
    assert [get_parameters()[each.key] for each in parameters] == parameters


class ReplayAgent(Agent):
    def __init__(self, learner, initial_values):
        super().__init__(learner, initial_values)
        self.episodes = deque([[]], maxlen=5)
        self.steps_by_state = defaultdict(list)
        self.counts = np.zeros(len(initial_values))

    def observe_transition(self, transition):
        self.episodes[-1].append(transition)
        self.steps_by_state[transition.state].append(transition)
        self.counts[transition.state] += 1
        for step in (transition, self.episodes[0][0]):
            bonus = len(self.episodes[-1]) / self.counts[step.state] / len(self.steps_by_state)
            next_value = max(self.q[step.next_state])
            self.update_value(step, step.reward + bonus + self.gamma * next_value, next_value)

    def finish_episode(self):
        super().finish_episode()
        self.episodes.append([])


@dataclass(frozen=True, kw_only=True)
class Replayer(Pessimist):
    method = "replay"
    display_name = "Replay"
    agent_type = ReplayAgent


@pytest.mark.parametrize(
    "algorithm", [*list_algorithms(ControlAlgorithm), Replayer], ids=lambda each: each.method
)
def test_any_state_of_an_agent_is_rewound(monkeypatch, algorithm):
    monkeypatch.setattr(registry, "ALGORITHMS", [*registry.ALGORITHMS, Replayer])
    config = make_mdp_lesson(1, [{"method": algorithm.method}]).get_config()
    rewound, fresh = Timeline(config), Timeline(config)
    rewound.seek_step(3000)
    for timeline in (rewound, fresh):
        timeline.seek_step(1300)
    assert rewound.simulation.get_named_estimates(0) == fresh.simulation.get_named_estimates(0)
