"""Every color, named by its role.

The hues follow Okabe and Ito's color-blind-safe set, made darker or lighter until text in them
has a contrast of 4.5:1. Hues that deficient color vision confuses differ in lightness.
Color is never the only cue: lines and numbers are labelled too.
"""

from dataclasses import dataclass, replace
from functools import lru_cache

from tdviz.algorithms.base import Hue
from tdviz.teaching.formula import Role

_ATTRIBUTES_BY_ROLE = {
    Role.PLAIN: "foreground",
    Role.MUTED: "muted",
    Role.STEP_SIZE: "step_size",
    Role.TARGET: "target",
    Role.ERROR: "error",
}


@dataclass(frozen=True)
class Palette:
    window: str
    panel: str
    card: str
    border: str
    grid: str
    edge: str  # arrows and outlines that are not the focus
    foreground: str
    muted: str
    step_size: str
    target: str
    error: str
    warning: str
    accent: str
    learners: tuple[str, ...]  # by hue; in a panel's palette, by learner

    def get_learner_color(self, index: int) -> str:
        """Return the color of the learner at `index`."""
        return self.learners[index % len(self.learners)]

    def get_role_color(self, role: Role, learner_index: int) -> str:
        """Return the color of a term with `role`, in a learner's formula."""
        if role is Role.NEW:
            return self.get_learner_color(learner_index)
        return str(getattr(self, _ATTRIBUTES_BY_ROLE[role]))

    def get_tint(self, color: str, strength: float) -> str:
        """Return `color` blended into the panel's. It is opaque, which is much faster to draw."""
        return _blend_colors(self.panel, color, round(strength, 2))


@lru_cache(maxsize=64)
def select_hues(palette: Palette, hues: tuple[Hue | None, ...]) -> Palette:
    """Return `palette` with the colors of a panel whose learners have `hues`. None is gray."""
    colors = tuple(palette.muted if hue is None else palette.learners[hue] for hue in hues)
    return replace(palette, learners=colors)


@lru_cache(maxsize=4096)
def _blend_colors(base: str, color: str, strength: float) -> str:
    pairs = zip(bytes.fromhex(base[1:]), bytes.fromhex(color[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * strength) for a, b in pairs).hex()


LIGHT = Palette(
    window="#edf1f6",
    panel="#ffffff",
    card="#f3f5f9",
    border="#d6dce6",
    grid="#e7ebf1",
    edge="#8b97a9",
    foreground="#17202e",
    muted="#586479",
    step_size="#855f00",
    target="#00765a",
    error="#a3368b",
    warning="#b3261e",
    accent="#006daa",
    learners=(
        "#006daa",
        "#b84a00",
        "#5326a8",
        "#007a7a",
        "#96123c",
        "#705a3a",
        "#41506a",
    ),
)
DARK = Palette(
    window="#0e131b",
    panel="#181f2b",
    card="#222b3a",
    border="#364256",
    grid="#27303f",
    edge="#6f7d93",
    foreground="#eef2f8",
    muted="#a3afc2",
    step_size="#e8bb4f",
    target="#45d1a2",
    error="#ee92d5",
    warning="#ff9a90",
    accent="#5cb8f0",
    learners=(
        "#5cb8f0",
        "#ff9d54",
        "#a37eff",
        "#6fe3d8",
        "#ff7088",
        "#d3b88f",
        "#b4c4e0",
    ),
)
WHITE = replace(LIGHT, window="#ffffff")  # for slides and paper
PALETTES = {"light": LIGHT, "dark": DARK}
