"""The row that steps, plays and scrubs a run."""

from functools import partial

from PySide6.QtWidgets import QWidget

from tdviz.gui.models.controller import PanelController
from tdviz.gui.models.panel import PanelModel
from tdviz.gui.widgets.base import set_names
from tdviz.gui.widgets.buttons import Button
from tdviz.gui.widgets.label import Label
from tdviz.gui.widgets.layouts import create_column, create_row
from tdviz.gui.widgets.slider import Slider
from tdviz.simulation.playback import SKIP_STEP_COUNT
from tdviz.simulation.timeline import RECENT_STEP_COUNT

_MIN_FULL_WIDTH = 600  # in a narrower row, buttons show icons in place of words
_MAX_TICK_COUNT = 30


def describe_position(model: PanelModel) -> str:
    """Return text such as "episode 2 · step 5", or the progress of a replay."""
    timeline = model.timeline
    if timeline.is_replaying and not model.playback.is_playing:
        return f"Esc stops · replaying {100 * timeline.step // max(1, timeline.target_step)}%"
    step = f"{model.table.step_unit} {timeline.step:,}"
    if model.selected_learner.is_planner:
        length = model.environment.sweep_length
        sweep, state = divmod(timeline.step - 1, length) if timeline.step else (0, -1)
        return f"sweep {sweep + 1:,} · state {state + 1:,} of {length:,}"
    completed_count = model.simulation.count_episodes(model.selected_index)
    if completed_count is None:
        return step
    is_at_end = timeline.step in timeline.recent.get_episode_ends(model.selected_index)[-1:]
    return f"episode {completed_count + (not is_at_end):,} · {step}"


class TransportRow(QWidget):
    def __init__(self, controller: PanelController) -> None:
        super().__init__()
        self._controller = controller
        self._model = model = controller.model
        theme = model.theme
        reset = Button(theme, "", controller.reset_run, icon="reset")
        self._back = Button(theme, "Back", controller.step_backward)
        self._play = Button(theme, "Play", self._toggle_playing, icon="play", kind="primary")
        self._play.widest_label = "Pause"
        self._step = Button(theme, "Step", controller.step_forward)
        self._skip = Button(theme, "Episode", controller.skip_forward)
        self._position = Label(theme, size=12.5, is_elastic=True)
        self._position.setObjectName(f"{model.name}.position")
        self._timeline = Slider(theme, "muted")
        self._timeline.valueChanged.connect(controller.jump_to_step)
        self._timeline.sliderPressed.connect(partial(controller.set_playing, False))
        set_names(reset, f"{model.name}.reset", "Reset", "R")
        set_names(self._back, f"{model.name}.back", "Back", "←")
        set_names(self._play, f"{model.name}.play", "Play or pause", "Space")
        set_names(self._step, f"{model.name}.step", "Step", "→")
        set_names(self._skip, f"{model.name}.skip", "Skip ahead", "E")
        set_names(self._timeline, f"{model.name}.timeline", "Timeline")
        middle = create_column(theme, self._position, self._timeline, gap=0)
        buttons = (reset, self._back, self._play, self._step, self._skip)
        self.setLayout(create_row(theme, *buttons, (middle, 1), gap=6))

    def refresh_view(self) -> None:
        """Show the step, the playing state and the timeline."""
        model = self._model
        playback = model.playback
        has_words = self.width() >= model.theme.to_pixels(_MIN_FULL_WIDTH)
        skip_label = "Episode" if model.simulation.can_finish_episode() else f"+{SKIP_STEP_COUNT}"
        skip_label = "Sweep" if model.selected_learner.is_planner else skip_label
        for button, label, icon in (
            (self._back, "Back", "back"),
            (self._step, "Step", "step"),
            (self._skip, skip_label, "skip"),
        ):
            button.set_content(label if has_words else "", "" if has_words else icon)
        self._play.set_content(*(("Pause", "pause") if playback.is_playing else ("Play", "play")))
        speed = next(label for label, rate in playback.speeds.items() if rate >= playback.rate)
        self._position.set_text(describe_position(model) + f" · speed {speed}" * (speed != "1×"))
        self._refresh_timeline()

    def _refresh_timeline(self) -> None:
        model = self._model
        timeline = model.timeline
        maximum = model.environment.step_limit or max(timeline.furthest_step, timeline.target_step)
        self._timeline.show_value(timeline.target_step, maximum)
        episode_count = model.simulation.count_episodes(model.selected_index) or 0
        ticks = []
        if episode_count <= _MAX_TICK_COUNT and timeline.furthest_step <= RECENT_STEP_COUNT:
            ticks = timeline.recent.get_episode_ends(model.selected_index).tolist()
        events = timeline.config.events
        markers = [
            event.step for event in events[:: 1 + len(events) // max(1, self.width())] if event.step
        ]
        self._timeline.set_annotations(ticks, markers)

    def _toggle_playing(self) -> None:
        self._controller.activated.emit()
        self._controller.set_playing(not self._model.playback.is_playing)
