"""The keys of [control]: a grid's map, or an MDP's transitions, or episodes alone."""

from dataclasses import replace
from itertools import compress
from typing import Annotated, Any, override

from pydantic import BeforeValidator

from tdviz.algorithms.families import MDPAlgorithm
from tdviz.algorithms.parameters import EPSILON, INITIAL_VALUE
from tdviz.core.errors import LessonError, create_unknown_error, locate_error, locate_errors
from tdviz.core.validators import NumberValidator, validate_number
from tdviz.environments.gridworld import Cell, GridWorld
from tdviz.environments.mdp import TabularMDP
from tdviz.lessons.episodes.parser import parse_episodes
from tdviz.lessons.episodes.records import Declarations
from tdviz.lessons.schema.chain import GraphTable, TransitionTable
from tdviz.lessons.schema.chain_builder import Edge, create_trajectory
from tdviz.lessons.schema.events import create_terminal_value_error
from tdviz.lessons.schema.fields import (
    Name,
    Names,
    Number,
    Proportion,
    declare_key,
    declare_parameter,
    validate_name,
    validate_named_numbers,
)
from tdviz.lessons.schema.grid_map import (
    LEGEND,
    check_map,
    describe_cell,
    split_map,
    validate_exits,
)
from tdviz.lessons.schema.learners import LearnerParser
from tdviz.lessons.schema.mdp_builder import attach_episodes, build_mdp
from tdviz.lessons.text.errors import TextError

_GRID_KEYS = {"map", "step_reward", "cliff_reward", "goal_reward", "exits", "slip", "wind"}
_GRAPH_KEYS = {"start", "terminal", "states", "actions", "transitions", "places"}


class ActionTransitionTable(TransitionTable):
    example = '{ from = "A", action = "left", to = "B", reward = 1 }'

    action: Name = declare_key(..., "The action that is taken.")


def _validate_initial_value(value: object) -> object:
    if not isinstance(value, dict):
        return validate_number(value)
    rows: dict[str, object] = {}
    for state, row in value.items():
        with locate_errors(state):
            is_table = isinstance(row, dict)
            rows[validate_name(state)] = (
                validate_named_numbers(row, NumberValidator()) if is_table else validate_number(row)
            )
    return rows


def _declare_cells(grid: GridWorld) -> Declarations:
    terminal, active = (
        frozenset(compress(grid.state_names, mask)) for mask in (grid.is_terminal, grid.is_active)
    )
    return Declarations(active | terminal, terminal, active, is_complete=True, needs_actions=True)


_StepLimit = Annotated[int, BeforeValidator(NumberValidator(1, 1_000_000, is_integer=True))]
_Wind = Annotated[int, BeforeValidator(NumberValidator(-1000, 1000, is_integer=True))]
_InitialValue = Annotated[
    float | dict[str, float | dict[str, float]], BeforeValidator(_validate_initial_value)
]


class ControlTable(GraphTable):
    learner_parser = LearnerParser(MDPAlgorithm, '{ method = "sarsa", alpha = 0.5 }')
    default_learners = ({"method": "sarsa"}, {"method": "q-learning"}, {"method": "expected-sarsa"})
    length_units = ("episodes",)

    transitions: tuple[ActionTransitionTable, ...] = declare_key((), "An MDP's transitions.")
    actions: Names = declare_key(
        (), "Without transitions: actions that every state has, tried or not. [] means none."
    )
    initial_value: _InitialValue = declare_parameter(  # type: ignore[assignment]
        INITIAL_VALUE, 0.0, "One number, or by state a number or a table by action."
    )
    epsilon: Proportion = declare_parameter(EPSILON, 0.1)
    step_limit: _StepLimit = declare_key(1000, "An episode is cut off after this many steps.")
    map: Annotated[tuple[str, ...], BeforeValidator(split_map)] = declare_key(
        (), f"A grid, with a letter a cell: {LEGEND}."
    )
    step_reward: Number = declare_key(-1.0, "The reward of an ordinary move.")
    cliff_reward: Number = declare_key(
        -100.0, "The reward of a fall, which leads back to the start."
    )
    goal_reward: Number | None = declare_key(
        None, "The last move's reward. The default is step_reward."
    )
    exits: Annotated[dict[str, float], BeforeValidator(validate_exits)] = declare_key(
        {}, "More letters. Entering such a cell gives this reward and ends the episode."
    )
    slip: Proportion = declare_key(0.0, "How often a move goes to one side or the other.")
    wind: tuple[_Wind, ...] = declare_key(
        (), "For each column, how far a move from it is pushed up."
    )

    @override
    def create_environment(self) -> TabularMDP:
        is_grid = self.is_given("map")
        keys = set(type(self).model_fields) - (_GRAPH_KEYS if is_grid else _GRID_KEYS)
        if not (is_grid or self.transitions or self.episodes):
            raise LessonError('give a map, or transitions, or episodes such as ["A, left, 1, end"]')
        self.restrict_keys(keys, "a grid" if is_grid else "a problem without a map")
        try:
            return self._create_grid() if is_grid else self._create_mdp()
        except TextError as error:
            raise error.add_context(self.episodes, "episodes") from None

    @override
    def get_declarations(self) -> Declarations:
        if self.is_given("map"):
            return _declare_cells(self._create_empty_grid())
        return replace(super().get_declarations(), needs_actions=True)

    @override
    def list_initial_values(
        self, by_name: dict[str, Any], environment: TabularMDP
    ) -> tuple[float, ...]:
        values = {}
        for state, row in by_name.items():
            if state not in environment.state_names:
                raise create_unknown_error("state", state, environment.state_names)
            index = environment.state_names.index(state)
            actions = environment.action_names[index]
            if not environment.is_active[index]:
                if any(row.values()) if isinstance(row, dict) else row:
                    raise create_terminal_value_error(state)
            elif row and not actions:
                raise locate_error(
                    state,
                    error="its actions are unknown; give a value for each, or list them in actions",
                )
            else:
                for action, value in (
                    row if isinstance(row, dict) else dict.fromkeys(actions, row)
                ).items():
                    if action not in actions:
                        raise locate_error(
                            state, error=create_unknown_error("action", action, actions)
                        )
                    values[f"{state} {action}"] = value
        return tuple(values.get(name, 0.0) for name in environment.names)

    def _create_mdp(self) -> TabularMDP:
        if self.transitions and self.actions:
            raise locate_error("actions", error="the transitions name the actions; remove it")
        edges = [
            Edge(each.source, each.to, each.probability, each.reward, each.noise, each.action)
            for each in self.transitions
        ]
        chain, episodes = self.create_chain([each._replace(probability=None) for each in edges])
        pairs = [(state, action) for state in chain.names for action in self.actions]
        initial_value: object = self.initial_value
        for state, row in initial_value.items() if isinstance(initial_value, dict) else ():
            pairs += [(state, action) for action in row] if isinstance(row, dict) else []
        mdp = build_mdp(chain, edges, episodes, pairs, self.step_limit)
        self.check_places([*mdp.state_names, *mdp.names])
        return (
            mdp
            if chain.is_episodic or self.is_given("step_limit")
            else replace(mdp, episode_step_limit=None)
        )

    def _create_empty_grid(self) -> GridWorld:
        with locate_errors("map"):
            check_map(self.map, self.exits)
        column_count = len(self.map[0])
        if self.is_given("wind") and len(self.wind) != column_count:
            remedy = f"list one number for each of the {column_count} columns, not {len(self.wind)}"
            raise locate_error("wind", error=remedy)
        grid = GridWorld.from_map(
            self.map,
            step_reward=self.step_reward,
            cliff_reward=self.cliff_reward,
            goal_reward=self.step_reward if self.goal_reward is None else self.goal_reward,
            episode_step_limit=self.step_limit,
            exits=self.exits,
            slip=self.slip,
            wind=self.wind,
        )
        for cell, is_reachable in enumerate(grid.find_reachable_states()):
            if grid.cells[cell] == Cell.GOAL and not is_reachable:
                cause = (
                    f"the goal at {describe_cell(*divmod(cell, column_count))} cannot be reached"
                )
                raise locate_error("map", error=f"{cause}; open a way to it from the start")
        return grid

    def _create_grid(self) -> TabularMDP:
        grid = self._create_empty_grid()
        if not self.episodes:
            return grid
        names = grid.state_names
        declarations = _declare_cells(grid)
        episodes = parse_episodes(self.episodes, declarations)
        outcomes = grid.outcomes
        columns = (grid.pair_states[outcomes.source], outcomes.next_state, outcomes.reward.tolist())
        edges = [
            Edge(names[s], names[n], None, reward, 0) for s, n, reward in zip(*columns, strict=True)
        ]
        indices = {name: index for index, name in enumerate(names)}
        return attach_episodes(
            grid, episodes, create_trajectory(episodes, edges, indices, set(declarations.terminal))
        )
