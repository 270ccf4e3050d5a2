"""The episode parser's inputs and results."""

from dataclasses import dataclass, field

from tdviz.lessons.text.source import Position


@dataclass(frozen=True)
class Episode:
    """One episode of given experience.

    Attributes:
        states: One for each reward, plus the last state if the text names it.
        rewards: The reward of each transition.
        actions: Empty, or one for each reward. A truncated episode may have one more.
        truncated: Whether the episode was cut off before it reached a terminal state.
        positions: The source position of each state.
        is_flagged_terminal: Whether the text itself marks the last state as terminal.
    """

    states: tuple[str, ...]
    rewards: tuple[float, ...]
    actions: tuple[str, ...] = ()
    truncated: bool = False
    positions: tuple[Position, ...] = field(default=(), compare=False)
    is_flagged_terminal: bool = field(default=False, compare=False)

    @property
    def source_states(self) -> tuple[str, ...]:
        """The state that each transition leaves."""
        return self.states[: len(self.rewards)]

    @property
    def last_state(self) -> str | None:
        """The state that the last transition reaches, or None if the text does not name it."""
        return self.states[-1] if len(self.states) > len(self.rewards) else None


@dataclass(frozen=True)
class Declarations:
    """What the lesson's other keys say about the states.

    Attributes:
        names: Every state that another key names.
        terminal: The states listed in `terminal`.
        non_terminal: The states that a transition leaves, or that `initial_value` names.
        is_complete: Whether `transitions` defines all states, so that no other name is valid.
        needs_actions: Whether every step must name its action.
    """

    names: frozenset[str] = frozenset()
    terminal: frozenset[str] = frozenset()
    non_terminal: frozenset[str] = frozenset()
    is_complete: bool = False
    needs_actions: bool = False
