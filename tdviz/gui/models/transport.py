"""Move a panel's run in time. These are not commands: they change nothing that undo restores."""

import math
from collections.abc import Callable

from PySide6.QtCore import QObject, Signal

from tdviz.gui.models.panel import PanelModel
from tdviz.gui.models.simulation import MOVE_END
from tdviz.simulation.config import MAX_STEP_COUNT
from tdviz.teaching.practice import PracticeSession

_MAX_STAGGERED_FRAME = 0.1  # seconds; after a longer frame, every view is refreshed at once


class TransportController(QObject):
    activated = Signal()  # a control of this panel was used
    status_requested = Signal(str)

    def __init__(self, model: PanelModel, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.model = model
        self._has_pending_question = False  # it is asked when the replay reaches its target

    def set_playing(self, is_playing: bool) -> None:
        """Play or pause. An open question blocks play."""
        self.model.playback.is_playing = False
        if is_playing and self.model.practice.question is None:
            self.model.playback.start_playing()
            self._report_step_limit()
        self.model.run.run_changed.emit()

    def set_rate(self, rate: float) -> None:
        """Play at `rate` steps a second. Slowing down drops the steps due at the old rate."""
        playback = self.model.playback
        is_slower = rate < playback.rate
        playback.rate = rate
        if is_slower and playback.is_playing and playback.phase == 1:
            playback.start_playing()  # exactly one step is then due
            self.advance_time(0)
        self.model.run.run_changed.emit()

    def change_speed(self, offset: int) -> None:
        """Select the speed `offset` entries above the current one."""
        rates = list(self.model.playback.speeds.values())
        index = sum(rate < self.model.playback.rate for rate in rates) + offset
        self.set_rate(rates[min(max(index, 0), len(rates) - 1)])

    def jump_to_step(self, step: int) -> None:
        """Pause, and go to `step` with no animation."""
        self.model.playback.jump_to_step(step)
        self.notify_moved()

    def step_forward(self) -> None:
        """Take one step. In practice, ask about it first."""
        model = self.model
        model.playback.is_playing = False
        self._report_step_limit()
        if model.practice.question is not None:
            model.practice.step_blocked.emit()
        elif not self._pose_question():
            model.playback.animate_to_step(
                model.timeline.target_step + 1, self.find_slowest_learner()
            )
            self.notify_moved()

    def step_backward(self) -> None:
        """Go back one step, or withdraw the open question."""
        self.jump_to_step(self.model.timeline.target_step - (self.model.practice.question is None))

    def skip_forward(self) -> None:
        """Go to the end of the episode, or a fixed number of steps."""
        model = self.model
        self._report_step_limit()
        shares_experience = model.timeline.recent.transitions is not None
        follows_slowest = shares_experience and not model.selected_learner.is_planner
        index = self.find_slowest_learner() if follows_slowest else model.selected_index
        model.playback.skip_forward(index)
        self.notify_moved()

    def cancel_replay(self) -> bool:
        """Stay at the step that a replay has reached. Return whether there was one."""
        is_replaying = self.model.timeline.is_replaying and not self.model.playback.is_playing
        if is_replaying:
            self.jump_to_step(self.model.timeline.step)
        return is_replaying

    def cycle_update(self, offset: int) -> None:
        """Highlight the latest step's update that is `offset` after the current one."""
        updates, index, _ = self.model.get_update_progress(self.model.selected_index)
        self.model.playback.phase = 1.0
        self.model.run.select_update((index + offset) % len(updates))

    def find_slowest_learner(self) -> int:
        """Return the shown learner whose updates wait longest, and so form the largest groups."""
        learners = self.model.simulation.learners
        return max(
            self.model.shown_indices,
            key=lambda i: (
                math.inf if learners[i].waits_for_episode_end else learners[i].horizon or 0
            ),
        )

    def notify_moved(self) -> None:
        """Tell the views that the run has changed. That withdraws any question."""
        self._has_pending_question = False
        had_question = self.model.practice.withdraw_question()
        self.activated.emit()
        self.model.run.select_update(None)
        if had_question:
            self.model.practice.session_changed.emit()

    def set_practicing(self, is_practicing: bool) -> None:
        """Start or finish predict mode."""
        model = self.model
        if model.practice.session is not None:
            self.status_requested.emit(model.practice.session.summarize_results())
        if is_practicing and not model.selected_learner.supports_practice:
            name = model.learner_names[model.selected_index]
            self.status_requested.emit(
                f"{name} has no update to work by hand. Pick another learner."
            )
            return
        if is_practicing and model.playback.remaining_step_count <= 0:
            self.jump_to_step(0)
        model.run.retain_samples(False)
        model.editor.set_active(False)
        model.view_state.set_extent(model.view.is_alone)
        model.practice.set_active(is_practicing)
        if is_practicing:
            self.step_forward()

    def update_practice(self, action: Callable[[PracticeSession], None]) -> None:
        """Apply `action` to the open question. After the step's last one, the run continues."""
        model = self.model
        if model.practice.session is None or model.practice.question is None:
            return
        action(model.practice.session)
        if model.practice.session.question is None:
            model.playback.animate_to_step(model.timeline.target_step + 1, model.selected_index)
            model.playback.phase = max(model.playback.phase, MOVE_END)
            model.run.run_changed.emit()
        model.practice.session_changed.emit()

    def advance_time(self, seconds: float) -> None:
        """Advance the animation, the replay and play by `seconds`."""
        model = self.model
        playback = model.playback
        if not playback.needs_clock:
            return
        previous_step = model.timeline.step
        previous_phase = playback.phase
        is_practicing = model.practice.session is not None
        due_count = playback.advance_time(seconds)
        if (due_count or self._has_pending_question) and self._pose_question():
            return
        if due_count:
            model.run.selected_update = None
            playback.take_steps(1 if is_practicing else due_count)
            self._report_step_limit()
        has_moved = bool(due_count) or model.timeline.step != previous_step
        is_live = playback.is_playing and math.isfinite(playback.frame_timeout)
        if is_live and seconds < _MAX_STAGGERED_FRAME and not is_practicing:
            model.run.frame_played.emit(has_moved)
        elif has_moved or seconds >= _MAX_STAGGERED_FRAME:
            model.run.run_changed.emit()
        if not has_moved and playback.phase != previous_phase:
            model.run.phase_changed.emit()

    def _pose_question(self) -> bool:
        """Hold the next step for a prediction. Return whether there is, or may be, one to make."""
        model = self.model
        session = model.practice.session
        self._has_pending_question = session is not None and model.timeline.is_replaying
        if session is None:
            return False
        if self._has_pending_question:
            model.run.run_changed.emit()
            return True
        if session.question is None:
            if not session.pose_question(model.timeline, model.selected_index):
                model.practice.session_changed.emit()
                return False
            model.playback.preview_move()
        self.activated.emit()
        model.run.retain_samples(False)
        model.run.selected_update = None
        model.practice.session_changed.emit()
        return True

    def _report_step_limit(self) -> None:
        if self.model.timeline.target_step >= MAX_STEP_COUNT:
            text = f"A run stops at {MAX_STEP_COUNT:,} steps, so that all of it stays in reach."
            self.status_requested.emit(text)
