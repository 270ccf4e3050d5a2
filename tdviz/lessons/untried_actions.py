"""Given samples need not show every action of a state. Ask about the others where they matter."""

from dataclasses import replace

import numpy as np

from tdviz.core.arrays import FloatArray
from tdviz.core.errors import LessonError, quote_value
from tdviz.environments.mdp import TabularMDP
from tdviz.lessons.episodes.parser import parse_episodes
from tdviz.lessons.schema.control import ControlTable
from tdviz.lessons.schema.panel import PanelTable
from tdviz.lessons.text.errors import AmbiguityError, Choice
from tdviz.simulation.config import RunConfig, RunLength
from tdviz.simulation.runner import SimulationRunner


def list_doubtful_actions(table: PanelTable, config: RunConfig) -> list[str]:
    """Return all actions, if the states share one and so may share the others too."""
    mdp = config.environment
    if not isinstance(mdp, TabularMDP) or mdp.has_model or table.is_given("actions"):
        return []
    action_lists = [*filter(None, mdp.action_names)]
    actions = list(dict.fromkeys([*each for each in action_lists]))
    pair_count = sum(map(len, action_lists))
    return actions if len(actions) < pair_count < len(actions) * len(action_lists) else []


def check_untried_actions(table: PanelTable, config: RunConfig) -> None:
    """Raise LessonError if a learner's values depend on whether every state has every action."""
    if not isinstance(table, ControlTable) or not (actions := list_doubtful_actions(table, config)):
        return
    mdp = config.environment
    assert isinstance(mdp, TabularMDP)
    full_table = table.model_copy(update={"actions": tuple(actions)})
    try:
        full_mdp = full_table.create_environment()
    except LessonError:
        return  # that reading is past the limit on actions
    settings = full_table.get_shared_settings(full_mdp)
    full_learners = [each.create_learner(settings) for each in table.parse_learners(table.learners)]
    first_differences = []
    for index, full_learner in enumerate(full_learners):
        own = replace(config.select_learner(index), events=())
        full = replace(own, environment=full_mdp, learners=(full_learner,))
        steps, new_values = _list_updates(own)
        is_same = np.isclose(new_values, _list_updates(full)[1], 1e-9, 0, equal_nan=True)
        first_differences += steps[~is_same][:1].tolist()
    if first_differences:
        raise _create_question(table, mdp, min(first_differences), actions)


def _list_updates(config: RunConfig) -> FloatArray:
    """Return the step and the new value of each update, as two rows."""
    length = RunLength(steps=config.environment.given_step_count)
    updates = [each.updates[0] for _, each in SimulationRunner(config).iterate_rollouts(length)]
    return np.hstack([np.array([each.step, each.new]) for each in updates])


def _create_question(
    table: ControlTable, mdp: TabularMDP, step: float, actions: list[str]
) -> LessonError:
    """Ask about the state that `step` reaches, as its actions decided that step's target."""
    state = int(mdp.given.next_state[int(step) - 1])
    name = mdp.state_names[state]
    missing = [action for action in actions if action not in mdp.action_names[state]] or actions
    position = next(
        position
        for episode in parse_episodes(table.episodes, table.get_declarations())
        for own_name, position in zip(episode.states, episode.positions, strict=True)
        if own_name == name
    )
    listed = ", ".join(f'"{action}"' for action in actions)
    choices = [
        Choice(
            "Every state has every action",
            f"If so, add actions = [{listed}]",
            (),
            "actions",
            actions,
        ),
        Choice(
            "Only those shown", "if a state has only those shown, add actions = []", (), "actions"
        ),
    ]
    question = f"does {quote_value(name)} have {' and '.join(map(quote_value, missing[:3]))} too?"
    return AmbiguityError(position, question, choices).add_context(table.episodes, "episodes")
