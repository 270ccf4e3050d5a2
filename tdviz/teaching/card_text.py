"""What the update card states at each step of a run."""

from dataclasses import dataclass

from tdviz.core.formatting import format_number
from tdviz.core.records import Update
from tdviz.environments.bandit import describe_arm
from tdviz.lessons.schema.view import View
from tdviz.simulation.config import Steering, SteeringEvent
from tdviz.simulation.timeline import Timeline
from tdviz.teaching.explanations.registry import create_explainer
from tdviz.teaching.formula import Formula, Role, Term


@dataclass(frozen=True)
class CardText:
    lines: tuple[Formula, ...]  # the rule and its numbers, or the three lines of an unfolded rule
    note: str = ""
    number_line_update: Update | None = None  # if None, the note has the number line's space


def create_card_text(
    timeline: Timeline, learner_index: int, update: Update | None, view: View
) -> CardText:
    """Return the card of a learner's `update`, or of a step that brought it none."""
    simulation = timeline.simulation
    recent = timeline.recent.focus_learner(learner_index)
    explainer = create_explainer(simulation.environment)
    learner = simulation.learners[learner_index]
    if (
        update
        and view.is_unfolded
        and (lines := explainer.unfold_estimate(timeline, learner_index))
    ):
        return CardText(tuple(lines))
    event_note = _describe_steered_estimates(timeline)
    event_note = event_note or explainer.list_truncation_notes(recent).get(simulation.step, "")
    note = event_note
    if not note and simulation.step == simulation.environment.step_limit:
        note = "the given experience ends here"
    if update is not None:
        explanation = explainer.explain_update(learner, update, recent)
        lines = [explanation.rule, explanation.result_first]
        note = event_note or " · ".join(filter(None, (explanation.note, note)))
        if view.arm not in (None, update.state):
            names = simulation.environment.names
            pulled, shown = (describe_arm(names[arm]) for arm in (update.state, view.arm or 0))
            other_arm = f"{pulled} was pulled, not {shown}"
            note = " · ".join(filter(None, (other_arm, note)))
        return CardText(tuple(lines), note, None if event_note or learner.is_planner else update)
    prompt = (Term("Press → to step, or Space to play.", Role.MUTED),)
    formula, reason = explainer.explain_waiting(learner, recent) or (prompt, "")
    return CardText((explainer.get_rule(learner), formula), note or reason)


def _describe_steered_estimates(timeline: Timeline) -> str:
    """Return which estimates were set after this step, and so differ from the card's result."""
    names = timeline.config.environment.names
    assignments = [
        f"V({names[event.subject]}) = {format_number(event.value or 0)}"
        for event in timeline.config.events
        if event.step == timeline.step
        and isinstance(event, SteeringEvent)
        and event.kind is Steering.ESTIMATE
    ]
    return f"set by hand since: {', '.join(assignments)}" if assignments else ""
