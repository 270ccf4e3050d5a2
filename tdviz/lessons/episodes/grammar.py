"""The forms in which an episode is written. Each form assigns a role to every item."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, cycle

from tdviz.core.errors import quote_value
from tdviz.core.validators import validate_number
from tdviz.lessons.episodes.records import Episode
from tdviz.lessons.text.errors import TextError
from tdviz.lessons.text.items import Item, Role, create_comma_error
from tdviz.lessons.text.tokenizer import TokenKind


@dataclass(frozen=True)
class Form:
    """A pattern of roles: S is a state, A an action and R a reward.

    Attributes:
        step: The roles that follow a state, up to and including the next state and the reward.
        repeats_state: Whether each transition restates its source state, as tuples do.
    """

    step: str
    repeats_state: bool

    @property
    def is_reward_last(self) -> bool:
        return self.step.endswith(Role.REWARD)


FORMS = tuple(
    Form(step, repeats_state)
    for repeats_state in (False, True)
    for step in ("RS", "ARS", "SR", "ASR")
)


@dataclass(frozen=True)
class Reading:
    """The episodes that one form makes of a block."""

    form: Form
    episodes: tuple[Episode, ...]
    state_items: tuple[Item, ...]


class FormMismatchError(TextError):
    """A block does not have a form. `matched_count` ranks the errors of different forms."""

    def __init__(self, error: TextError, matched_count: int) -> None:
        super().__init__(error.position, str(error))
        self.matched_count = matched_count


def is_form_applicable(form: Form, items: Sequence[Item]) -> bool:
    """Return whether the block's separators allow `form`."""
    arrows = [TokenKind.ARROW in item.separators for item in items]
    if arrows == [False, True, False] and items[1].kind is not TokenKind.NUMBER:
        return form == Form("SR", repeats_state=False)  # A → B (+2)
    return form.repeats_state or not form.is_reward_last or any(arrows)


def read_form(form: Form, items: Sequence[Item], truncated: bool) -> Reading:
    """Return the reading of `items` in `form`. Raises FormMismatchError."""
    groups = list(_split_groups(items)) if form.repeats_state else [items]
    paths = []
    state_items: list[Item] = []
    matched_count = 0
    for index, group in enumerate(groups):
        is_last = index == len(groups) - 1
        roles = _assign_roles(form, group, matched_count)
        _check_complete(form, group, roles, matched_count, is_last, truncated)
        by_role = {
            role: [item for item, own in zip(group, roles, strict=True) if own == role]
            for role in Role
        }
        paths.append(_create_path(by_role))
        state_items += by_role[Role.STATE]
        matched_count += len(group)
    if not form.repeats_state:
        _check_single_episode(items, roles)
    episodes = list(connect_paths(paths))
    episodes[-1] = replace(episodes[-1], truncated=truncated)
    return Reading(form, tuple(episodes), tuple(state_items))


def _split_groups(items: Sequence[Item]) -> Iterator[Sequence[Item]]:
    start = 0
    for index, item in enumerate(items):
        if index and (item.starts_group or item.starts_line):
            yield items[start:index]
            start = index
    yield items[start:]


def _assign_roles(form: Form, items: Sequence[Item], matched_count: int) -> str:
    expected_roles = chain(Role.STATE, form.step if form.repeats_state else cycle(form.step))
    roles = []
    for index, item in enumerate(items):
        role = next(expected_roles, None)
        if role is None or not _accepts_item(Role(role), item):
            error = _create_role_error(role, items[index - 1] if index else None, item)
            raise FormMismatchError(error, matched_count + _count_matched(form, index))
        roles.append(role)
    return "".join(roles)


def _count_matched(form: Form, index: int) -> int:
    """Return how many of the first `index` items belong to steps that have their reward."""
    first_step_length = form.step.index(Role.REWARD) + 2
    if index < first_step_length:
        return 0
    return index - (index - first_step_length) % len(form.step)


def _accepts_item(role: Role, item: Item) -> bool:
    is_number = item.kind is TokenKind.NUMBER
    if item.role not in (None, role):
        return False
    if role is Role.ACTION:
        return not is_number or item.role is Role.ACTION
    return is_number or role is Role.STATE


def _create_role_error(role: str | None, previous: Item | None, item: Item) -> TextError:
    cause = quote_value(item.text)
    if role is None:
        remedy = "put each transition in its own brackets or on its own line"
        return TextError(item.position, f"{cause} follows a complete transition; {remedy}")
    if previous is None:
        return TextError(item.position, f"{cause} is not a state; start with a state")
    expected = {"S": "a state", "A": "an action", "R": "a reward"}[role]
    if previous.kind is TokenKind.NUMBER and role == Role.REWARD:
        remedy = "write states and rewards in turn, and an action that is a number as a=0"
    elif role == Role.REWARD and re.search(r"\w[-+−–][\d.]+$", previous.text):
        remedy = "put a space between the state and its reward"
    elif role == Role.REWARD:
        remedy = "add the reward, or put commas around a name of several words"
    else:
        remedy = "write every step of the episode in the same form"
    message = f"{expected} should follow {quote_value(previous.text)}, not {cause}; {remedy}"
    return TextError(item.position, message)


def _check_complete(
    form: Form,
    items: Sequence[Item],
    roles: str,
    matched_count: int,
    is_last: bool,
    truncated: bool,
) -> None:
    """Raise FormMismatchError unless the items stop where a transition is complete."""
    last = items[-1]
    has_reward = Role.REWARD in roles
    if has_reward and roles.endswith(form.step):
        return
    if has_reward and is_last and roles.endswith(Role.REWARD):
        if not truncated:
            return
        remedy = "name the state that this reward leads to, or remove '…' if the episode ended"
        message = f"an episode that was cut off needs its last state; {remedy}"
        raise FormMismatchError(TextError(last.position, message), matched_count + len(items))
    if has_reward and truncated and roles.endswith("RSA"):
        return
    missing = "the next state" if roles.endswith(Role.REWARD) else "a reward"
    error = TextError(last.position, f"{missing} should follow {quote_value(last.text)}; add it")
    raise FormMismatchError(error, matched_count + _count_matched(form, len(items)))


def _check_single_episode(items: Sequence[Item], roles: str) -> None:
    """Reject `A, 0, B, 0; B, 1`, whose groups may be separate episodes."""
    boundary = next((item for item in items if item.starts_group and not item.starts_line), None)
    if boundary is None:
        return
    start = 0
    for group in _split_groups(items):
        if roles.count(Role.REWARD, start, start + len(group)) > 1:
            message = (
                "these groups may be one episode or several; put each episode on its own line, "
                "or use only commas within one episode"
            )
            raise FormMismatchError(TextError(boundary.position, message), len(items))
        start += len(group)


def _create_path(by_role: dict[Role, list[Item]]) -> Episode:
    return Episode(
        states=tuple(item.text for item in by_role[Role.STATE]),
        rewards=tuple(validate_number(item.text) for item in by_role[Role.REWARD]),
        actions=tuple(item.text for item in by_role[Role.ACTION]),
        positions=tuple(item.position for item in by_role[Role.STATE]),
    )


def connect_paths(paths: Sequence[Episode]) -> Iterator[Episode]:
    """Join each path to the previous one, if it starts in the state where that one ended."""
    start = 0
    for stop in range(1, len(paths) + 1):
        if stop == len(paths) or paths[stop].states[0] != paths[stop - 1].last_state:
            first, *rest = connected = paths[start:stop]
            yield Episode(
                states=(*first.states, *(name for path in rest for name in path.states[1:])),
                rewards=tuple(reward for path in connected for reward in path.rewards),
                actions=tuple(action for path in connected for action in path.actions),
                positions=(*first.positions, *(at for path in rest for at in path.positions[1:])),
            )
            start = stop


def create_numeric_state_error(items: Sequence[Item], state: Item) -> TextError:
    """Return the error for a number that stands where a named state is expected."""
    previous = items[items.index(state) - 1]
    is_adjacent = state.position.offset == previous.position.offset + len(previous.text) + 1
    if previous.kind is TokenKind.NUMBER and is_adjacent and TokenKind.COMMA in state.separators:
        return create_comma_error(previous.text, state.text, previous.position)
    remedy = "write states and rewards in turn, or put a state that is a number in quotes"
    return TextError(
        state.position, f"{quote_value(state.text)} stands where a state should; {remedy}"
    )
