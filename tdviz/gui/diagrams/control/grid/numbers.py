"""Which numbers a grid's cells print, and in what form."""

from tdviz.environments.gridworld import GridWorld
from tdviz.gui.models.panel import PanelModel
from tdviz.lessons.schema.view import Numbers

WIDEST_VALUE = "−0.000"  # the space that a cell reserves for `format_cell_value`
MAX_SMALL_CELL_COUNT = 30  # a larger grid prints no numbers by default


def select_numbers(model: PanelModel, grid: GridWorld) -> Numbers:
    """Return the view's choice, or else the default for `grid`. No size in pixels affects it.

    An agent's exercise needs its action values. A planner's are the answers to its exercise.
    """
    is_exercise = model.practice.session is not None
    is_planner = model.selected_learner.is_planner
    numbers = model.view.numbers
    if numbers is None and len(grid.cells) > MAX_SMALL_CELL_COUNT:
        return Numbers.NONE
    if is_exercise and numbers in (None, Numbers.ACTION):
        return Numbers.STATE if is_planner else Numbers.ACTION
    return numbers or Numbers.STATE


def format_cell_value(value: float) -> str:
    """Return `value` in about six characters, with at least one significant digit."""
    magnitude = abs(value)
    if not magnitude:
        return "0"
    if 0.00095 <= magnitude < 9999.5:
        decimal_count = sum(magnitude < limit for limit in (0.0095, 9.995, 99.95))
        text = f"{value:.{decimal_count}f}"
    else:
        mantissa, _, exponent = f"{value:.{int(magnitude > 1)}e}".partition("e")
        text = f"{mantissa}e{int(exponent)}" if exponent else mantissa
    return text.replace("-", "−")
