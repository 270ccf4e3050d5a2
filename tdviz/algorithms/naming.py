"""Give each learner of a panel a distinct name and hue."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache

from tdviz.algorithms.base import Algorithm, Hue

MAX_COLORED_COUNT = 4  # with more learners in a panel, some are gray
_RIVAL_HUES = (Hue.ORANGE, Hue.BLUE, Hue.VIOLET, Hue.RED, Hue.TEAL, Hue.BROWN, Hue.SLATE)
# The pairs that are hardest to tell apart, with normal or deficient color vision.
_SIMILAR_HUES = ({Hue.BLUE, Hue.TEAL}, {Hue.RED, Hue.BROWN})


@lru_cache(maxsize=32)
def get_learner_names(learners: tuple[Algorithm, ...]) -> tuple[str, ...]:
    """Return each learner's own name, or else its base name and its distinguishing values."""
    names = []
    occurrence_counts: Counter[str] = Counter()
    for learner in learners:
        name = learner.name or _create_default_name(learner, learners)
        occurrence_counts[name] += 1
        count = occurrence_counts[name]
        names.append(f"{name} ({count})" if count > 1 else name)
    return tuple(names)


def _create_default_name(learner: Algorithm, learners: Sequence[Algorithm]) -> str:
    base_name = learner.get_base_name()
    peers = [each for each in learners if each.get_base_name() == base_name and not each.name]
    parts = [base_name]
    for parameter in learner.parameters:
        if len({parameter.describe_value(peer.get_value(parameter)) for peer in peers}) > 1:
            parts.append(parameter.describe_value(learner.get_value(parameter)))
    return ", ".join(parts).replace("constant α, α", "α")


@lru_cache(maxsize=32)
def assign_hues(learners: tuple[Algorithm, ...], selected_index: int) -> tuple[Hue | None, ...]:
    """Return each learner's hue, or None for gray. No two learners share a hue.

    An algorithm's first learner keeps the algorithm's hue, and further learners take unused ones.
    Beyond `MAX_COLORED_COUNT` learners, only each algorithm's extremes and `selected_index` do.
    """
    indices_by_hue: dict[Hue, list[int]] = {}
    for index, learner in enumerate(learners):
        indices_by_hue.setdefault(learner.get_hue(), []).append(index)
    hues = {indices[0]: hue for hue, indices in indices_by_hue.items()}
    colored_indices = list(range(len(learners)))
    if len(learners) > MAX_COLORED_COUNT:
        extremes = [
            index for each in indices_by_hue.values() for index in _find_extremes(learners, each)
        ]
        # The selected learner comes last, so that selecting one changes no other's hue.
        colored_indices = [*extremes, selected_index]
    for index in colored_indices:
        if index not in hues and (unused_hues := list_unused_hues(hues.values())):
            hues[index] = unused_hues[0]
    return tuple(map(hues.get, range(len(learners))))


def list_unused_hues(used_hues: Collection[Hue | None]) -> list[Hue]:
    """Return the hues that are not in `used_hues`, the most distinct from those first."""
    return sorted(
        (hue for hue in _RIVAL_HUES if hue not in used_hues),
        # Slate is nearly the gray of a learner with no hue.
        key=lambda hue: (hue is Hue.SLATE, any({hue, used} in _SIMILAR_HUES for used in used_hues)),
    )


def _find_extremes(learners: Sequence[Algorithm], indices: list[int]) -> tuple[int, int]:
    """Return the first and last of `indices` in the order of the one number in which they differ.

    A featured parameter outranks the others. With no such number, the order is that of `indices`.
    """
    first = learners[indices[0]]
    if all(type(learners[index]) is type(first) for index in indices):
        columns = {
            parameter: [learners[index].get_value(parameter) for index in indices]
            for parameter in first.parameters
        }
        varied = [parameter for parameter, values in columns.items() if len(set(values)) > 1]
        if first.featured_parameter in varied:
            varied = [first.featured_parameter]
        if len(varied) == 1 and all(isinstance(each, int | float) for each in columns[varied[0]]):
            indices = [index for _, index in sorted(zip(columns[varied[0]], indices, strict=True))]
    return indices[0], indices[-1]
