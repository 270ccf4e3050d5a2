"""The Export menu's work. A picture is encoded in a thread, and all else in a worker."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import chain, count
from pathlib import Path
from threading import Event
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QWidget

from tdviz.core.errors import LessonError
from tdviz.core.files import write_bytes, write_text
from tdviz.core.worker_protocol import Task
from tdviz.gui.export.picture import PANEL, WINDOW, Picture, copy_theme
from tdviz.gui.export.rendering import PICTURE_FORMATS, extract_pixels, record_vectors, render_image
from tdviz.gui.panels.arrangement import CARD
from tdviz.gui.panels.experiment_pages import ExperimentPage
from tdviz.gui.panels.specs import DIAGRAM
from tdviz.gui.plotting.chart import Chart
from tdviz.gui.theme.palette import DARK, WHITE
from tdviz.gui.widgets.banner import Banner
from tdviz.gui.window.dialogs import FormField, choose_file, show_form
from tdviz.gui.window.document_manager import DocumentManager
from tdviz.gui.window.file_controller import FileController
from tdviz.gui.window.panel_container import PanelContainer
from tdviz.gui.workers.background import BackgroundQueue
from tdviz.gui.workers.client import WorkerClient
lazy from tdviz.gui.export.tasks import (
    write_document_export,
    write_flashcards,
    write_lesson_export,
    write_worksheets,
)
lazy from tdviz.teaching.worksheets.worksheet import MAX_VARIANT_COUNT, MAX_WORKSHEET_STEP_COUNT

_SLIDE_WIDTH = 1920
_PAPERS = ("A4", "Letter")
_PDF_FORMAT = {"pdf": "PDF"}
_KEY_CHOICES = ("In a file of its own", "After the questions")
_TOPIC = "export"


def _find_unused_path(path: Path) -> Path:
    """Return `path`, with a number if it exists: the user has not agreed to overwrite it."""
    candidates = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
    return next(each for each in chain([path], candidates) if not each.exists())


class ExportController(QObject):
    jobs_finished = Signal()

    def __init__(
        self,
        documents: DocumentManager,
        panels: PanelContainer,
        files: FileController,
        background: BackgroundQueue,
        captions: Banner,
        messages: Banner,
    ) -> None:
        super().__init__(panels)
        self.uses_white = False
        self.jobs: dict[WorkerClient, Path] = {}
        self._documents = documents
        self._panels = panels
        self._files = files
        self._background = background
        self._captions = captions
        self._messages = messages

    def toggle_white(self) -> None:
        """Switch between the theme's background and a white one."""
        self.uses_white = not self.uses_white

    def list_parts(self) -> dict[str, str]:
        """Return each part that can be exported now, with its label."""
        panel = self._panels.active_panel
        parts = {WINDOW: "The window", PANEL: f"The {panel.spec.title.lower()} panel"}
        parts[DIAGRAM] = "Its picture"
        charts = [key for key in panel.page_keys.values() if key not in (CARD, DIAGRAM)]
        return parts | {key: f"Chart: {panel.spec.pages[key].title}" for key in charts}

    def find_chart(self, part: str) -> Chart | None:
        """Return the chart that shows `part`, if it is one."""
        widget = self._find_widget(part)
        widget = widget.chart if isinstance(widget, ExperimentPage) else widget
        return widget if isinstance(widget, Chart) else None

    def copy_picture(self, part: str) -> None:
        """Put `part` on the clipboard."""
        QGuiApplication.clipboard().setImage(self._render_image(part))

    def prompt_for_picture(self, part: str) -> None:
        """Ask for a file, and write `part` to it."""
        self._choose_file("Save a picture", PICTURE_FORMATS, partial(self._save_picture, part))

    def prompt_for_data(self, chart: Chart) -> None:
        """Ask for a file, and write `chart`'s series to it."""

        def write_data(path: Path) -> None:
            self._write_encoded(path, chart.figure.iterate_csv, write_text)

        self._choose_file("Save the data", {"csv": "CSV"}, write_data)

    def prompt_for_steps(self, formats: dict[str, str]) -> None:
        """Ask for a file in one of `formats`, and write the steps so far to it."""
        model = self._panels.model

        def write_steps(path: Path) -> None:
            self._start_export({"panel": model.name, "steps": model.timeline.target_step}, path)

        self._choose_file("Save the steps so far", formats, write_steps)

    def prompt_for_animation(self) -> None:
        """Ask for a range of steps and a file, and write a GIF."""
        self._panels.pause_all()
        model = self._panels.model
        limit = model.timeline.step_limit
        default_end = model.timeline.target_step or min(limit, 9 * model.playback.default_rate)

        def accept_form(start: int, end: int) -> None:
            options = {
                "panel": model.name,
                "start": start,
                "steps": end,
                "theme": "dark" if model.theme.colors is DARK else "light",
                "white": self.uses_white,
                "size": (1100, 800),
            }
            self._choose_file(
                "Save an animation", {"gif": "GIF"}, partial(self._start_export, options)
            )

        self._show_form(
            "Animation",
            {"From step": (0, 0, limit), "To step": (default_end, 1, limit)},
            accept_form,
        )

    def prompt_for_page(self) -> None:
        """Ask for a file, and write the lesson to it as an interactive page."""
        self._choose_file(
            "Save an interactive page", {"html": "Web page"}, partial(self._export_document, False)
        )

    def prompt_for_slides(self) -> None:
        """Ask for a file, and write a page for each stop to it."""
        self._choose_file(
            "Save the tour as slides", _PDF_FORMAT, partial(self._export_document, True)
        )

    def prompt_for_worksheet(self) -> None:
        """Ask for a length and a file, and write a worksheet."""
        model = self._panels.model
        given_count = model.environment.given_step_count
        unit = "episodes" if model.environment.is_episodic and not given_count else "steps"
        if model.selected_learner.is_planner:
            unit = "steps"
            given_count = 2 * model.environment.sweep_length

        def accept_form(length: int, variant_count: int, paper: str, key: str) -> None:
            options = {"panel": model.name, unit: length, "variants": variant_count}

            def start_job(path: Path) -> None:
                lesson = self._documents.capture_lesson()
                key_path = (
                    _find_unused_path(path.with_stem(f"{path.stem}-key"))
                    if key == _KEY_CHOICES[0]
                    else None
                )
                self._start_job(
                    path, partial(write_worksheets, path, lesson, options, paper.lower(), key_path)
                )

            self._choose_file("Save the worksheet", _PDF_FORMAT, start_job, "-worksheet.pdf")

        form_fields: dict[str, FormField] = {
            unit.capitalize(): (
                3 if unit == "episodes" else given_count or 8,
                1,
                MAX_WORKSHEET_STEP_COUNT,
            ),
            "Variants": (1, 1, MAX_VARIANT_COUNT),
            "Paper": _PAPERS,
            "Key": _KEY_CHOICES,
        }
        self._show_form("Worksheet", form_fields, accept_form)

    def prompt_for_flashcards(self) -> None:
        """Ask for a layout and a file, and write the flashcards."""

        def accept_form(layout: str, paper: str) -> None:
            def start_job(path: Path) -> None:
                task = partial(write_flashcards, path, paper.lower(), layout == "To cut out")
                self._start_job(path, task)

            path = self._files.suggest_path("").with_name("flashcards.pdf")
            choose_file(self._panels.window(), "Save the flashcards", _PDF_FORMAT, start_job, path)

        layouts = ("One a page", "To cut out")
        self._show_form("Flashcards", {"Layout": layouts, "Paper": _PAPERS}, accept_form)

    def cancel_jobs(self) -> None:
        """Stop every export. Its file stays as it was."""
        for worker in self.jobs:
            worker.request_exit()

    def _show_form(
        self, title: str, form_fields: dict[str, FormField], accept: Callable[..., None]
    ) -> None:
        show_form(self._panels.window(), title, form_fields, accept)

    def _choose_file(
        self, title: str, formats: dict[str, str], accept: Callable[[Path], None], suffix: str = ""
    ) -> None:
        self._panels.pause_all()
        choose_file(self._panels.window(), title, formats, accept, self._files.suggest_path(suffix))

    def _find_widget(self, part: str) -> QWidget:
        panel = self._panels.active_panel
        widgets: dict[str, QWidget] = {WINDOW: panel.window(), PANEL: panel, DIAGRAM: panel.diagram}
        widgets |= {slot.key: slot.page for slot in panel.slots.values() if slot.page}
        return widgets.get(part, panel)

    def _create_picture(self, part: str) -> Picture:
        panels = self._panels.visible_panels if part == WINDOW else [self._panels.active_panel]
        theme = copy_theme(self._panels.theme, WHITE if self.uses_white else None)
        caption = (self._captions.title, self._captions.text)
        if theme.is_presenting:
            stop = self._documents.state.current_stop
            caption = (stop.name if stop else self._documents.document.title, caption[1])
        models = [panel.model for panel in panels]
        return Picture(models, part, self._find_widget(part).size(), theme, caption)

    def _render_image(self, part: str) -> QImage:
        with self._create_picture(part) as picture:
            widget = picture.widget
            slide_ratio = min(3, _SLIDE_WIDTH / max(widget.width(), 1.5 * widget.height()))
            return render_image(
                widget, picture.theme, max(self._panels.devicePixelRatioF(), slide_ratio)
            )

    def _save_picture(self, part: str, path: Path) -> None:
        suffix = path.suffix.lower().removeprefix(".")
        if suffix not in PICTURE_FORMATS:
            self._messages.show_error(f"{path.name}: the name must end in .png, .pdf or .svg")
        elif suffix == "png":
            self._write_encoded(
                path, extract_pixels(self._render_image(part)).encode_png, write_bytes
            )
        else:
            with self._create_picture(part) as picture:
                title = self._documents.document.title
                encode = record_vectors(picture.widget, picture.theme, suffix, title)
            self._write_encoded(path, encode, write_bytes)

    def _write_encoded[T](
        self, path: Path, encode: Callable[[], T], write: Callable[[Path, T], None]
    ) -> None:
        """Call `encode` in the background thread, and `write` its result to `path`."""

        def write_file(cancelled: Event) -> None:
            content = encode()
            if not cancelled.is_set():
                write(path, content)

        self._background.submit_job(
            f"Writing {path.name}…",
            write_file,
            lambda _: self._messages.show_status(f"Wrote {path}"),
            self._messages.show_error,
        )

    def _export_document(self, is_tour: bool, path: Path) -> None:
        theme = "dark" if self._panels.theme.colors is DARK else "light"
        options = {"tour": is_tour, "theme": theme, "white": self.uses_white}
        self._start_job(
            path, partial(write_document_export, path, self._documents.capture_state(), options)
        )

    def _start_export(self, options: Mapping[str, Any], path: Path) -> None:
        lesson = self._documents.capture_lesson()
        self._start_job(path, partial(write_lesson_export, path, lesson, options))

    def _start_job(self, path: Path, task: Task) -> None:
        worker = WorkerClient(self)
        self.jobs[worker] = path
        worker.exited.connect(worker.deleteLater)
        self._show_progress(worker, "")
        worker.submit_task(task, partial(self._handle_reply, worker))

    def _show_progress(self, worker: WorkerClient, percent_text: str) -> None:
        text = f"Writing {self.jobs[worker].name}…{percent_text}"
        self._messages.show_message(text, choices=[("Cancel", self.cancel_jobs)], topic=_TOPIC)

    def _handle_reply(self, worker: WorkerClient, value: object, is_final: bool) -> None:
        if not is_final:
            if self._messages.topic == _TOPIC:
                self._show_progress(worker, f" {value}%")
            return
        path = self.jobs.pop(worker)
        if isinstance(value, LessonError):
            cause = (
                value if worker.is_running else f"The export stopped, and {path} was not written."
            )
            self._messages.show_error(cause)
        else:
            self._messages.show_status(f"Wrote {path}" + f". {value}" * bool(value))
        worker.kill_process()
        if not self.jobs:
            self.jobs_finished.emit()
