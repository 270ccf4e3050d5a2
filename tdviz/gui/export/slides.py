"""A tour as a PDF, with one vector page a stop in the presenter's layout."""

from collections.abc import Callable

from PySide6.QtCore import QBuffer, QIODevice, QObject, QSize
from PySide6.QtGui import QPainter

from tdviz.core.errors import LessonError
from tdviz.gui.export.picture import WINDOW, Picture
from tdviz.gui.export.rendering import create_pdf_writer, paint_widgets
from tdviz.gui.export.stops import list_stop_slides
from tdviz.gui.theme.theme import Theme
from tdviz.lessons.lesson import Lesson


def render_slides(
    lesson: Lesson, theme: Theme, size: QSize, add_fraction: Callable[[float], object]
) -> bytes:
    """Return the PDF of `lesson`'s stops. `add_fraction` receives each further part of the work."""
    if not (slides := list_stop_slides(lesson)):
        raise LessonError(f"{lesson.name} has no stops; add bookmarks, or leave out --tour")
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = create_pdf_writer(buffer, size, lesson.title)
    with QPainter(writer) as painter:
        for index, slide in enumerate(slides):
            if index:
                writer.newPage()
            owner = QObject()
            model = slide.create_model(theme, owner)
            try:
                with Picture([model], WINDOW, size, theme, (slide.title, slide.caption)) as picture:
                    model.experiments.worker.wait_for_result()
                    picture.refresh_views()
                    paint_widgets(picture.widget, theme, painter)
            finally:
                model.experiments.worker.kill_process()
            add_fraction(1 / len(slides))
    return bytes(buffer.data().data())
