"""The interactive page: one HTML file whose script plays frames that the views have drawn."""

import base64
import gzip
import html
import json
import re
import textwrap
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, QSize

from tdviz.gui.export.page_plan import PlannedStop
from tdviz.gui.export.picture import EXPERIENCE, Picture
from tdviz.gui.export.rendering import render_svg
from tdviz.gui.export.svg_text import fix_text_lengths
from tdviz.gui.models.panel import PanelModel
from tdviz.gui.panels.arrangement import CARD, CHART_SLOT, MAIN_SLOT, assign_pages
from tdviz.gui.panels.specs import DIAGRAM, PANEL_SPECS
from tdviz.gui.panels.transport_row import describe_position
from tdviz.gui.theme.theme import Theme
from tdviz.lessons.loader import read_asset
from tdviz.teaching.descriptions import describe_estimates
from tdviz.teaching.questions import create_question

# Small enough that the text is still legible when a phone scales a part to its width.
_SIZES = {
    MAIN_SLOT: QSize(680, 400),
    CARD: QSize(640, 156),
    CHART_SLOT: QSize(400, 230),
    EXPERIENCE: QSize(400, 300),
}
_STANDALONE_SIZE = QSize(900, 520)
_MAX_ALTERNATIVE_LENGTH = 400
_UNUSED_MARKUP = re.compile(
    r'(?s)<\?xml.*?\?>|<title>.*?</title>|<desc>.*?</desc>| font-family="[^"]*"|<g [^>]*>\s*</g>'
)
_GROUP_START = re.compile(r"(?=<g )")


class _ChunkTable:
    """Most of a frame is the same as in other frames, so each group of shapes is stored once."""

    def __init__(self) -> None:
        self.indices: dict[str, int] = {}

    def add_picture(self, picture: Picture) -> list[int]:
        """Return the chunks whose concatenation is `picture` as SVG."""
        svg = _UNUSED_MARKUP.sub(
            "", fix_text_lengths(render_svg(picture.widget, picture.theme, ""))
        )
        return [
            self.indices.setdefault(chunk, len(self.indices)) for chunk in _GROUP_START.split(svg)
        ]


def render_page(
    title: str, stops: list[PlannedStop], theme: Theme, add_fraction: Callable[[float], object]
) -> str:
    """Return the page of `stops`. `add_fraction` receives each further part of the work."""
    fraction = 1 / sum(len(stop.runs) * len(stop.steps) for stop in stops)
    data = [_render_stop(stop, theme, lambda: add_fraction(fraction)) for stop in stops]
    colors = {key: value for key, value in vars(theme.colors).items() if isinstance(value, str)}
    variables = "".join(f"--{key}: {value}; " for key, value in colors.items())
    fields = {
        "title": html.escape(title),
        "style": f":root {{ {variables}}}\n{read_asset('page', 'player.css')}",
        "data": json.dumps(data),  # each stop is compressed apart, so only the first delays opening
        "script": read_asset("page", "player.js"),
    }
    fields["data"] = fields["data"].replace("<", "\\u003c")
    return re.sub(
        r"\{\{(\w+)\}\}", lambda match: fields[match[1]], read_asset("page", "player.html")
    )


def _render_stop(
    stop: PlannedStop, theme: Theme, report_frame: Callable[[], object]
) -> dict[str, Any]:
    slide = stop.slide
    view = replace(slide.state.view, hidden_parts=slide.state.view.hidden_parts - {CARD})
    owner = QObject()
    model = replace(slide, state=replace(slide.state, view=view)).create_model(theme, owner)
    names = model.learner_names
    keys = assign_pages(model)
    if (
        keys.get(MAIN_SLOT) == DIAGRAM
        and model.environment.given_step_count
        and not model.is_hidden(EXPERIENCE)
    ):
        keys[EXPERIENCE] = EXPERIENCE
    if MAIN_SLOT not in keys:  # a maximized chart
        keys = {MAIN_SLOT: next(iter(keys.values()))}
    pages = PANEL_SPECS[slide.panel].pages
    sizes = {MAIN_SLOT: _STANDALONE_SIZE} if len(keys) == 1 else _SIZES
    chunks = _ChunkTable()
    runs = []
    with ExitStack() as stack:
        stack.callback(model.experiments.worker.kill_process)
        pictures = {
            slot: stack.enter_context(Picture([model], key, sizes[slot], theme))
            for slot, key in keys.items()
        }
        model.experiments.worker.wait_for_result()
        for run in stop.runs:
            model.timeline.set_config(run.config)
            model.view_state.select_learner(run.learner_index, view.shows_all_learners)
            frames = []
            for step in stop.steps:
                frames.append(_render_frame(model, step, pictures, chunks))
                report_frame()
            color = model.colors.get_learner_color(run.learner_index)
            name = names[run.learner_index]
            learner = model.selected_learner
            titles = {
                slot: pages[key].get_title(learner) for slot, key in keys.items() if key in pages
            }
            runs.append(
                {
                    "learner": run.learner_index,
                    "name": name,
                    "color": color,
                    "alpha": run.alpha_label,
                    "titles": titles,
                    "frames": frames,
                }
            )
    content = json.dumps({"chunks": list(chunks.indices), "runs": runs}, separators=(",", ":"))
    return {
        "title": slide.title,
        "caption": slide.caption,
        "learner": view.learner_index,
        "steps": stop.steps,
        "start": stop.steps.index(min(slide.state.position, stop.steps[-1])),
        "hidesCard": CARD in slide.state.view.hidden_parts and CARD in keys,
        "content": base64.b64encode(gzip.compress(content.encode(), mtime=0)).decode(),
    }


def _render_frame(
    model: PanelModel, step: int, pictures: dict[str, Picture], chunks: _ChunkTable
) -> dict[str, Any]:
    timeline = model.timeline
    question = None
    if step and CARD in pictures and model.selected_learner.supports_practice:
        timeline.seek_step(step - 1)
        question = create_question(timeline, model.selected_index, 0)
    timeline.seek_step(step)
    parts = {}
    for slot, picture in pictures.items():
        picture.refresh_views()
        parts[slot] = {
            "svg": chunks.add_picture(picture),
            "text": picture.widget.accessibleDescription(),
        }
    estimates = describe_estimates(model.simulation, model.shown_indices)
    return {
        "position": describe_position(model),
        "estimates": textwrap.shorten(estimates, _MAX_ALTERNATIVE_LENGTH, placeholder=" …"),
        "question": question.givens if question else "",
        "parts": parts,
    }
