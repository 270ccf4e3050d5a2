"""Draw an MDP as states, and action nodes that carry their values."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tdviz.core.formatting import format_number, format_signed, format_subscript
from tdviz.gui.diagrams.chain.flow import draw_edge_label, draw_labeled_edges
from tdviz.gui.diagrams.control.frame import ControlFrame
from tdviz.gui.diagrams.control.graph_geometry import GraphGeometry
from tdviz.gui.diagrams.token import draw_token
from tdviz.gui.painting.canvas import Canvas, measure_pill
from tdviz.simulation.control.simulation import ControlSimulation


def draw_routes(canvas: Canvas, geometry: GraphGeometry) -> None:
    """Draw the edges and their labels, which no step changes."""
    for route in geometry.action_routes:
        canvas.draw_polyline(route.points.tolist(), canvas.colors.edge, 1.6)
    head_length = canvas.theme.get_stroke_width(10)
    draw_labeled_edges(canvas, geometry.outcome_routes, geometry.metrics, head_length)


def select_truth_learners(simulation: ControlSimulation, printed: list[int]) -> list[int]:
    """Return those of the `printed` learners under whose estimate a true value stands.

    Learners that all estimate the optimal values share one, under the last of them.
    """
    is_shared = all(simulation.get_evaluated_policy(each) is None for each in printed)
    return printed[-1:] if is_shared else printed


def list_graph_key_parts(frame: ControlFrame, frames: Sequence[ControlFrame]) -> list[str]:
    """Return what the marks of `GraphDrawing(…, frame, frames)` mean, the most important first."""
    parts = ["★ greedy action"] * (not frame.hides_action_values)
    if frame.optimal is not None:
        meanings = (
            f"Q of {each.policy_name}" if each.policy_name else "the optimal Q" for each in frames
        )
        parts.append(f"true: {', then '.join(dict.fromkeys(meanings))}")
    return parts + ["Q: Σ p [r + γ V] for the V shown"] * frame.is_planner


@dataclass
class GraphDrawing:
    canvas: Canvas
    geometry: GraphGeometry
    frame: ControlFrame  # the selected learner's
    frames: Sequence[ControlFrame]  # those whose values are printed

    def draw_graph(self) -> None:
        """Draw everything that `draw_routes` does not."""
        frame = self.frame
        mdp = frame.mdp
        outcome = self._find_outcome()
        if frame.move is not None and outcome is not None:
            self._highlight_outcome(
                outcome, format_signed(frame.move.reward[0]) if frame.move_progress > 0.7 else ""
            )
        for pair in frame.target_weights if frame.is_planner else ():
            for each in np.flatnonzero(mdp.outcomes.source == pair).tolist():
                self._highlight_outcome(each, self.geometry.outcome_routes[each].label.reward)
        for state in range(len(mdp.state_names)):
            self._draw_state(state)
        for pair in range(len(mdp.names)):
            self._draw_action(pair)
        if frame.target_label and frame.target_weights:
            self._draw_tag(
                max(frame.target_weights, key=frame.target_weights.__getitem__),
                frame.target_label,
                None,
            )
        if frame.updated_pair is not None and frame.error_text:
            self._draw_tag(frame.updated_pair, frame.error_text, self.canvas.colors.error)
        radius = self.canvas.theme.to_pixels(9)
        draw_token(self.canvas, self._get_token_path(outcome), frame.move_progress, radius)

    def _find_outcome(self) -> int | None:
        if (move := self.frame.move) is None:
            return None
        outcomes = self.frame.mdp.outcomes
        candidates = np.flatnonzero(
            (outcomes.source == move.pair[0]) & (outcomes.next_state == move.next_state[0])
        )
        return int(candidates[np.abs(outcomes.reward[candidates] - move.reward[0]).argmin()])

    def _highlight_outcome(self, outcome: int, reward: str) -> None:
        canvas = self.canvas
        colors = canvas.colors
        route = self.geometry.outcome_routes[outcome]
        choice = self.geometry.action_routes[self.frame.mdp.outcomes.source[outcome]]
        canvas.draw_polyline(choice.points.tolist(), colors.foreground, 2.6)
        canvas.draw_arrow(
            route.points.tolist(), colors.foreground, 2.6, canvas.theme.get_stroke_width(12)
        )
        color, fill = (
            (colors.target, colors.get_tint(colors.target, 0.13))
            if reward
            else (colors.foreground, colors.card)
        )
        draw_edge_label(canvas, route, self.geometry.metrics, color, fill, reward)

    def _draw_state(self, state: int) -> None:
        canvas = self.canvas
        colors = canvas.colors
        frame = self.frame
        geometry = self.geometry
        sizes = geometry.metrics.sizes
        rows = [(line, sizes.name, colors.foreground, True) for line in geometry.names[state]]
        if frame.mdp.is_terminal[state]:
            canvas.draw_box(geometry.get_rect(state), 12, colors.card, colors.edge, 1.6)
        else:
            outline = colors.target if state in frame.target_states else colors.foreground
            outline = colors.error if state == frame.updated_state else outline
            width = 1.6 if outline == colors.foreground else 3
            canvas.draw_circle(
                geometry.centers[state],
                geometry.sizes[state].real / 2,
                colors.panel,
                outline,
                width,
            )
            if frame.is_planner:
                color = colors.get_learner_color(frame.learner_index)
                rows.append((format_number(frame.state_values[state]), sizes.value, color, True))
        self._draw_rows(state, rows)

    def _draw_action(self, pair: int) -> None:
        canvas = self.canvas
        colors = canvas.colors
        frame = self.frame
        sizes = self.geometry.metrics.sizes
        state, action = frame.mdp.split_pair(pair)
        node = len(frame.mdp.state_names) + pair
        is_marked = frame.is_marked(state, action)
        fill = (
            colors.get_tint(colors.target, 0.13) if pair in frame.target_weights else colors.panel
        )
        outline = colors.foreground if is_marked else colors.edge
        outline = colors.target if pair in frame.target_weights else outline
        outline = colors.error if pair == frame.updated_pair else outline
        box = self.geometry.get_rect(node)
        canvas.draw_box(box, 9, fill, outline, 1.5 if outline == colors.edge else 2.6)
        if is_marked:
            corner = complex(box.right() - 2, box.top() + 2)
            canvas.draw_circle(corner, canvas.theme.to_pixels(10), colors.panel)
            canvas.draw_text(corner, "★", 14, colors.foreground)
        rows = [(line, sizes.name, colors.foreground, False) for line in self.geometry.names[node]]
        truth_indices = select_truth_learners(
            frame.simulation, [each.learner_index for each in self.frames]
        )
        for each in self.frames:
            for table in range(len(each.tables)):
                prefix = f"{format_subscript(table + 1)} " * (len(each.tables) > 1)
                color = colors.get_learner_color(each.learner_index)
                text = prefix + each.format_action_value(table, state, action)
                rows.append((text, sizes.value, color, True))
            truth = each.truth if each.learner_index in truth_indices else None
            if truth is not None and np.isfinite(value := truth.by_pair[pair]):
                color = colors.foreground if truth.is_best[state, action] else colors.muted
                text = f"true {format_number(float(f'{value:.3g}'))}"
                rows.append((text, sizes.remark, color, False))
        self._draw_rows(node, rows)

    def _draw_rows(self, node: int, rows: list[tuple[str, float, str, bool]]) -> None:
        metrics = self.geometry.metrics
        heights = [metrics.get_row_height(size) for _, size, _, _ in rows]
        position = self.geometry.centers[node] - 0.5j * sum(heights)
        for (text, size, color, is_bold), height in zip(rows, heights, strict=True):
            size = metrics.theme.fit_font_size(
                text, self.geometry.sizes[node].real - 4, size, 9, is_bold
            )
            self.canvas.draw_text(position + 0.5j * height, text, size, color, bold=is_bold)
            position += 1j * height

    def _draw_tag(self, pair: int, text: str, fill: str | None) -> None:
        canvas = self.canvas
        colors = canvas.colors
        size = self.geometry.metrics.sizes.reward
        node = len(self.frame.mdp.state_names) + pair
        position = self.geometry.find_free_position(
            node, complex(*measure_pill(canvas.theme, text, size))
        )
        if fill is None:  # on the node's top edge, so that it never meets the error
            position = (
                self.geometry.centers[node]
                - 0.5 * self.geometry.sizes[node]
                + 0.4j * canvas.theme.get_line_height(size)
            )
            position -= 0.45 * measure_pill(canvas.theme, text, size)[0]
            position = complex(
                max(position.real, measure_pill(canvas.theme, text, size)[0] / 2), position.imag
            )
        canvas.draw_pill(position, text, size, colors.panel, fill or colors.target)

    def _get_token_path(self, outcome: int | None) -> list[complex]:
        frame = self.frame
        geometry = self.geometry

        def get_rest_position(state: int) -> complex:
            return complex(geometry.centers[state] - 0.36 * geometry.sizes[state])

        if (move := frame.move) is None or outcome is None:
            return [] if frame.token_state is None else [get_rest_position(frame.token_state)]
        return [
            get_rest_position(int(move.state[0])),
            *geometry.action_routes[move.pair[0]].points.tolist(),
            *geometry.outcome_routes[outcome].points.tolist(),
            get_rest_position(int(move.next_state[0])),
        ]
