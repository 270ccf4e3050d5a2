"""The look-ahead tree of one backup (Sutton and Barto's backup diagrams)."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import override

import numpy as np
from PySide6.QtCore import QRectF

from tdviz.core.formatting import format_number, format_signed
from tdviz.environments.base import Environment
from tdviz.environments.bellman import find_best_actions
from tdviz.environments.mdp import TabularMDP
from tdviz.environments.mrp import MarkovRewardProcess
from tdviz.gui.diagrams.chain.labels import format_probability
from tdviz.gui.painting.canvas import Canvas, create_rect
from tdviz.teaching.backups import Backup, BackupComparison
from tdviz.teaching.explanations.planning import Branch

_MAX_BRANCH_COUNT = 3
_MAX_ACTION_COUNT = 4
_MAX_DEPTH = 3
_NAME_SIZE = 13.5
_LABEL_SIZE = 13
_MIN_LEVEL_HEIGHT = 104


def create_backup_tree(
    canvas: Canvas,
    box: QRectF,
    backup: Backup,
    comparison: BackupComparison,
    environment: Environment,
) -> BackupTree:
    """Return the tree of `backup`, one of those of `comparison`, to be drawn in `box`."""
    if isinstance(environment, TabularMDP):
        return _ActionTree(canvas, box, backup, comparison, environment)
    assert isinstance(environment, MarkovRewardProcess)
    return _StateTree(canvas, box, backup, comparison, environment)


def _select_likeliest(branches: Iterable[Branch], count: int) -> list[Branch]:
    return sorted(branches, key=lambda each: -each.probability)[:count]


@dataclass
class BackupTree(ABC):
    canvas: Canvas
    box: QRectF
    backup: Backup
    comparison: BackupComparison

    @property
    def color(self) -> str:
        return self.canvas.theme.colors.learners[self.backup.hue]

    @property
    def radius(self) -> float:
        return self.canvas.theme.to_pixels(15)

    @abstractmethod
    def draw_tree(self) -> None:
        """Draw the tree within `box`."""

    def _list_centers(self, count: int, y: float) -> list[complex]:
        """Return the centers of `count` nodes that share the width of `box` equally."""
        width = self.box.width() / count
        return [complex(self.box.left() + (index + 0.5) * width, y) for index in range(count)]

    def _draw_edge(self, start: complex, center: complex, color: str, width: float) -> complex:
        """Draw an arrow from `start` to the node at `center`, and return its tip."""
        tip = center + (self.radius + 3) * (start - center) / abs(start - center)
        if tip.imag > start.imag:
            self.canvas.draw_arrow(
                [start, tip], color, width, self.canvas.theme.get_stroke_width(10)
            )
        return tip

    def _draw_state(self, center: complex, is_terminal: bool, fill: str, outline: str) -> None:
        node = create_rect(center, 2 * self.radius, 2 * self.radius)
        self.canvas.draw_box(node, 6 if is_terminal else self.radius, fill, outline, 2)

    def _draw_reward(self, start: complex, tip: complex, text: str, probability: float) -> None:
        """Label the edge from `start` to `tip`. Only an expected update shows `probability`."""
        lines = [text] if self.backup.depth else [text, format_probability(probability)]
        canvas = self.canvas
        theme = canvas.theme
        width = max(theme.measure_text(line, 14, True) for line in lines) + theme.to_pixels(10)
        height = len(lines) * theme.get_line_height(14) + 2
        center = (start + tip) / 2
        if abs(tip - start) < height + theme.to_pixels(48):  # on the edge, it would hide it
            side = 1 if center.real + width + theme.to_pixels(12) < self.box.right() else -1
            center += (side if tip.real >= start.real else -1) * (width / 2 + theme.to_pixels(9))
        canvas.draw_box(
            create_rect(center, width, height),
            8,
            canvas.colors.get_tint(canvas.colors.target, 0.15),
        )
        canvas.draw_lines(center, lines, 14, canvas.colors.target, True)


@dataclass
class _StateTree(BackupTree):
    chain: MarkovRewardProcess

    @override
    def draw_tree(self) -> None:
        """The sampled path runs straight down from its first branch. Its alternatives are faint."""
        theme = self.canvas.theme
        path = self.comparison.path
        line_height = theme.get_line_height(_NAME_SIZE)
        root_name = self._wrap_name(self.comparison.root, self.box.width())
        root_y = self.box.top() + len(root_name) * line_height + self.radius + 2
        root = complex(self.box.center().x(), root_y)
        height = self.box.bottom() - root.imag - self.radius - 2 * line_height
        depth = max(1, min(_MAX_DEPTH, int(height / theme.to_pixels(_MIN_LEVEL_HEIGHT))))
        drop = height / min(depth, max(2, len(path)))
        branches, taken = self._select_first_branches()
        slot_width = self.box.width() / len(branches)
        centers = self._list_centers(len(branches), root.imag + drop)
        for index, (branch, center) in enumerate(zip(branches, centers, strict=True)):
            if not self.backup.depth:
                self._draw_branch(root, center, branch, slot_width, is_used=True, is_leaf=True)
            elif index != taken:
                self._draw_branch(root, center, branch, slot_width)
        start = root
        center = centers[taken]
        for level, branch in enumerate(path[:depth]):
            is_used = level < self.backup.depth
            skipped_count = 0
            if level == depth - 1 and self.backup.depth > depth:
                skipped_count = self.backup.depth - level
                branch = path[self.backup.depth - 1]
            if level:
                self._draw_alternatives(start, center, path[level - 1].next_state, path[level])
            is_leaf = is_used and (bool(skipped_count) or level == self.backup.depth - 1)
            label_bottom = center + 1j * self.radius
            if level or self.backup.depth:
                width = self.box.width() if level else max(slot_width, self.box.width() / 2)
                label_bottom = self._draw_branch(
                    start, center, branch, width, is_used, is_leaf, skipped_count
                )
            if not self.backup.depth:
                label_bottom += 2j * line_height * (not level)
            start = label_bottom
            center += 1j * drop
        self.canvas.draw_circle(root, self.radius, self.canvas.colors.panel, self.color, 2.2)
        above = root - 1j * (self.radius + 3 + len(root_name) * line_height / 2)
        self.canvas.draw_lines(above, root_name, _NAME_SIZE, self.canvas.colors.foreground, True)

    def _select_first_branches(self) -> tuple[list[Branch], int]:
        """Return the root's likeliest branches, and the index of the one that the path takes."""
        first = self.comparison.path[0]
        branches = self.comparison.branches
        taken = min(
            branches,
            key=lambda each: (each.next_state != first.next_state, abs(each.reward - first.reward)),
        )
        others = (each for each in branches if each is not taken)
        shown = _select_likeliest(others, _MAX_BRANCH_COUNT - 1)
        index = (len(shown) + 1) // 2
        return [*shown[:index], taken, *shown[index:]], index

    def _draw_alternatives(
        self, start: complex, center: complex, state: int, taken: Branch
    ) -> None:
        edges = self.chain.possible_edges
        others = set(edges.next_state[edges.source == state].tolist()) - {taken.next_state}
        if others:
            side = -1 if center.real >= self.box.center().x() else 1
            end = center + side * 0.38 * self.box.width()
            self._draw_branch(start, end, Branch(min(others), 0, 0, 0), 0)

    def _wrap_name(self, state: int, width: float) -> list[str]:
        return self.canvas.theme.wrap_text(self.chain.names[state], width - 4, _NAME_SIZE, True)

    def _draw_branch(
        self,
        start: complex,
        center: complex,
        branch: Branch,
        name_width: float,
        is_used: bool = False,
        is_leaf: bool = False,
        skipped_count: int = 0,
    ) -> complex:
        """Draw an edge and the node that it reaches. Return where the next edge starts."""
        canvas = self.canvas
        theme = canvas.theme
        colors = canvas.colors
        color = self.color if is_used else colors.get_tint(colors.edge, 0.5)
        tip = self._draw_edge(start, center, color, 3 if is_used else 1.4)
        is_terminal = self.chain.is_terminal[branch.next_state]
        has_value = is_leaf and self.backup.bootstraps and not is_terminal
        fill = colors.target if has_value else colors.panel
        self._draw_state(center, is_terminal, fill, colors.target if has_value else color)
        bottom = center + 1j * self.radius
        if not is_used:
            return bottom
        text = f"{skipped_count:,} more" if skipped_count else format_signed(branch.reward)
        self._draw_reward(start, tip, text, branch.probability)
        rows = [
            (line, colors.foreground) for line in self._wrap_name(branch.next_state, name_width)
        ]
        rows += [(format_number(branch.next_value), colors.target)] * has_value
        line_height = theme.get_line_height(_NAME_SIZE)
        for line, text_color in rows:
            half_width = theme.measure_text(line, _NAME_SIZE, True) / 2 + 3
            x = min(max(center.real, self.box.left() + half_width), self.box.right() - half_width)
            canvas.draw_text(
                complex(x, bottom.imag + 0.6 * line_height), line, _NAME_SIZE, text_color, bold=True
            )
            bottom += 1j * line_height
        return bottom + 4j


@dataclass
class _ActionTree(BackupTree):
    """A dot is an action, and a circle is a state."""

    mdp: TabularMDP

    @override
    def draw_tree(self) -> None:
        canvas = self.canvas
        line_height = canvas.theme.get_line_height(_LABEL_SIZE)
        state, action = self.mdp.split_pair(self.comparison.root)
        title = f"{self.mdp.state_names[state]}, {self.mdp.action_names[state][action]}"
        root = complex(self.box.center().x(), self.box.top() + 1.6 * line_height)
        self._draw_label(
            root - 1.1j * line_height, title, self.box.width(), canvas.colors.foreground
        )
        branches = self.comparison.path
        if not self.backup.depth:
            branches = _select_likeliest(self.comparison.branches, _MAX_BRANCH_COUNT)
        width = self.box.width() / len(branches)
        leaf_y = self.box.bottom() - 2.6 * line_height
        centers = self._list_centers(len(branches), 0.45 * root.imag + 0.55 * leaf_y)
        for branch, center in zip(branches, centers, strict=True):
            tip = self._draw_edge(root, center, self.color, 3)
            self._draw_reward(root, tip, format_signed(branch.reward), branch.probability)
            self._draw_outcome(branch, center, width, leaf_y)
        canvas.draw_circle(root, 0.5 * self.radius, self.color)

    def _draw_outcome(self, branch: Branch, center: complex, width: float, leaf_y: float) -> None:
        canvas = self.canvas
        colors = canvas.colors
        line_height = canvas.theme.get_line_height(_LABEL_SIZE)
        is_terminal = self.mdp.is_terminal[branch.next_state]
        self._draw_state(center, is_terminal, colors.panel, self.color)
        below = center + 1j * (self.radius + 0.6 * line_height)
        self._draw_label(below, self.mdp.state_names[branch.next_state], width, colors.foreground)
        names = () if is_terminal else self.mdp.action_names[branch.next_state]
        values = self.comparison.action_values[branch.next_state]
        weights = np.array(self.backup.weights or [0.0] * len(values))
        if not self.backup.depth:
            weights = 1.0 * find_best_actions(np.array(values))
        count = _MAX_ACTION_COUNT if width > 0.6 * self.box.width() else 1
        actions = sorted(np.argsort(-weights[: len(names)], kind="stable")[:count].tolist())
        for index, action in enumerate(actions):
            slot = width / len(actions)
            leaf = complex(center.real - width / 2 + (index + 0.5) * slot, leaf_y)
            color = colors.target if weights[action] else colors.get_tint(colors.edge, 0.6)
            canvas.draw_line(below + 0.6j * line_height, leaf, color, 1.4 + 1.8 * weights[action])
            canvas.draw_circle(leaf, 0.45 * self.radius, color)
            text_color = colors.target if weights[action] else colors.muted
            self._draw_label(leaf + 1j * line_height, names[action], slot, text_color)
            self._draw_label(
                leaf + 2j * line_height, format_number(values[action]), slot, text_color
            )

    def _draw_label(self, center: complex, text: str, width: float, color: str) -> None:
        size = self.canvas.theme.fit_font_size(text, width - 2, _LABEL_SIZE, 9)
        self.canvas.draw_text(center, text, size, color, available_width=width - 2)
