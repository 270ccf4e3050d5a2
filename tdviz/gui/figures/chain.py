"""A chain's estimates against the truth."""

from dataclasses import replace
from typing import cast

import numpy as np

from tdviz.algorithms.base import Algorithm
from tdviz.algorithms.families import PredictionAlgorithm
from tdviz.algorithms.monte_carlo import MonteCarlo
from tdviz.algorithms.td import TD0
from tdviz.core.arrays import FloatArray, IntArray
from tdviz.core.formatting import format_count
from tdviz.environments.mrp import MarkovRewardProcess
from tdviz.gui.figures.common import fade_series, get_time_axis, list_sample_sets
from tdviz.gui.figures.rivals import style_rival
from tdviz.gui.figures.topology import find_line
from tdviz.gui.models.panel import PanelModel
from tdviz.gui.plotting.figure import Figure, Series, get_value_range
from tdviz.simulation.prediction.simulation import MAX_TRACKED_STATE_COUNT, PredictionSimulation

_MAX_EPISODE_STEP_COUNT = 20
_MAX_RETURN_COUNT = 25


def plot_values(model: PanelModel) -> Figure:
    """Return the estimates over time, or with many states, across the states."""
    colors = model.colors
    states = model.environment.estimated_indices
    if (
        len(states) > MAX_TRACKED_STATE_COUNT
        or len(states) * len(model.shown_indices) > 2 * MAX_TRACKED_STATE_COUNT
    ):
        return plot_profile(model)
    names = model.environment.names
    (x_range, _) = get_time_axis(model)
    series = [
        Series(
            f"true {names[state]}",
            np.array(x_range),
            np.full(2, true_value),
            colors.muted,
            "dashes",
            1.1,
            f"true {names[state]}",
        )
        for state, true_value in zip(states, model.true_values[states], strict=True)
        if np.isfinite(true_value)
    ]
    for samples, is_previous in list_sample_sets(model):
        for learner in model.shown_indices:
            color = colors.get_learner_color(learner)
            for column, state in enumerate(states):
                line = Series(
                    f"{model.learner_names[learner]}, {names[state]}",
                    samples["step"],
                    samples["values"][:, learner, column],
                    colors.get_tint(color, 1 - 0.55 * column / max(1, len(states) - 1)),
                    # Where learners agree, the first shows round the second.
                    width=4.6 if len(model.shown_indices) > 1 and learner == 0 else 2.2,
                    label=names[state]
                    if learner == model.selected_index
                    or len(states) * len(model.shown_indices) <= 6
                    else "",
                    label_color=color,
                    click_values=samples["step"],
                )
                series.append(fade_series(line, colors) if is_previous else line)
    return Figure(series, x_range, get_value_range(*(each.y for each in series)), "step", "value")


def plot_profile(model: PanelModel, shows_history: bool = True) -> Figure:
    """Return the values across the states (Sutton and Barto, Example 6.2, left).

    With `shows_history`, a single learner is also shown after each chosen episode so far.
    """
    colors = model.colors
    simulation = cast("PredictionSimulation", model.simulation)
    states = _list_states_in_order(simulation.environment)
    x = np.arange(1, len(states) + 1)
    series = []
    if np.isfinite(model.true_values[states]).any():
        series.append(
            Series("true", x, model.true_values[states], colors.muted, "dashes", 1.3, "true")
        )
    is_alone = len(model.shown_indices) == 1
    history = simulation.episode_estimates or {}
    episodes = [each for each in sorted(set(model.view.episodes)) if each in history]
    episodes *= is_alone and shows_history
    for learner in model.shown_indices:
        color = colors.get_learner_color(learner)
        current = simulation.get_estimates(learner)[states]
        for index, episode in enumerate(episodes):
            y = history[episode][learner, states]
            if simulation.step and (episode < simulation.episode_count or (y != current).any()):
                name = f"after {format_count(episode, 'episode')}" if episode else "at the start"
                tint = colors.get_tint(color, 0.3 + 0.45 * index / len(episodes))
                label = f"episode {episode:,}" if episode else "start"
                series.append(Series(name, x, y, tint, "line", 1.8, label, color))
        name = model.learner_names[learner]
        line = Series(name, x, current, color, "line", 3, "now" if is_alone else name)
        series.append(style_rival(line, colors))
    if len(states) == 1:
        series = [replace(each, has_head=True) for each in series]
    names = model.environment.names
    labels = [
        (index + 1, names[states[index]]) for index in range(0, len(states), len(states) // 20 + 1)
    ]
    y_range = get_value_range(*(each.y for each in series))
    return Figure(series, (0.5, len(states) + 0.1), y_range, "state", "value", (), labels)


def plot_episode(model: PanelModel) -> Figure:
    """Return the changes that each method recommends along the latest episode (Figure 6.1).

    A point is the total that the episode is predicted to pay: the rewards so far plus the state's
    estimate from before the episode. TD moves it to the next point, and Monte Carlo to the outcome.
    """
    simulation = cast("PredictionSimulation", model.simulation)
    steps = model.timeline.recent.transitions
    if not steps or simulation.episode_estimates is None:
        return Figure(message="Step through an episode to see what each method would change.")
    steps = steps[steps.episode == steps.episode[-1]][-_MAX_EPISODE_STEP_COUNT:]
    values = simulation.episode_estimates[steps.episode[-1] - 1][model.selected_index]
    states = np.append(steps.state, steps.next_state[-1])
    discounts = model.selected_learner.gamma ** np.arange(len(states))
    totals = np.cumsum(np.append(0, discounts[:-1] * steps.reward)) + discounts * values[states]
    x = np.arange(1.0, len(states) + 1)
    colors = model.theme.colors
    series = [
        Series("prediction", x, totals, colors.foreground, "line", 1.8),
        Series("prediction", x, totals, colors.foreground, "markers", 2.6),
    ]
    targets: dict[type[Algorithm], FloatArray] = {TD0: totals[1:]}
    if steps.terminated[-1]:
        outcome = np.full(2, totals[-1])
        series.append(Series("outcome", x[[0, -1]], outcome, colors.muted, "dashes", 1.3))
        targets[MonteCarlo] = np.full(len(steps), totals[-1])
    for index, (algorithm, target) in enumerate(targets.items()):
        name = algorithm.display_name
        label = f"{name}: to {('the next prediction', 'the outcome')[index]}"
        color = colors.learners[algorithm.hue]
        arrow_x = x[:-1] + (0.07, -0.07)[index]
        series.append(Series(name, arrow_x, target, color, "arrows", 3, label, base=totals[:-1]))
    labels = [(index + 1, model.environment.names[state]) for index, state in enumerate(states)]
    y_range = get_value_range(totals, includes_zero=False)
    x_label = f"episode {steps.episode[-1]:,}"
    return Figure(
        series, (0.5, max(4, len(states)) + 0.5), y_range, x_label, "predicted total", (), labels
    )


def plot_lambda_weights(model: PanelModel) -> Figure:
    """Return each n-step return's weight in the λ-return of the latest state (equation 12.3)."""
    learner = cast("PredictionAlgorithm", model.selected_learner)
    decay = learner.trace_decay or 0.0
    steps = model.timeline.preview_episode()
    count = min(len(steps) - 1, _MAX_RETURN_COUNT)
    n = np.arange(1, count + 1)
    is_complete = count == len(steps) - 1 and steps.done[-1]
    colors = model.colors
    rest_x = count + 1 + count // 8
    color = colors.get_learner_color(model.selected_index)
    rest_name = "the full return" if is_complete else "all longer returns"
    rest_color = model.theme.colors.learners[MonteCarlo.hue]
    series = [
        Series(
            "n-step returns",
            n,
            (1 - decay) * decay ** (n - 1),
            color,
            "bars",
            0.75,
            "n-step return: (1 − λ) λⁿ⁻¹",
        ),
        Series(
            rest_name,
            np.array([rest_x]),
            np.array([decay**count]),
            rest_color,
            "bars",
            0.75,
            rest_name,
        ),
    ]
    ticks = [(each, str(each)) for each in n.tolist() if each == 1 or each % 5 == 0 or count < 10]
    state = model.environment.names[steps.state[0]]
    y_range = get_value_range(*(each.y for each in series))
    remark = f", from {state}; the weights add up to 1"
    return Figure(series, (0, rest_x + 1), y_range, "n", "weight", ticks, x_remark=remark)


def _list_states_in_order(chain: MarkovRewardProcess) -> IntArray:
    states = np.array(find_line(chain) or range(len(chain.names)))
    return states[~chain.is_terminal[states]]
