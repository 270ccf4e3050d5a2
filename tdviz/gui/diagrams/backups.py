"""Each method's backup of the same estimate, side by side."""

from typing import override

from PySide6.QtCore import QRectF
from PySide6.QtGui import QMouseEvent

from tdviz.core.formatting import format_number
from tdviz.gui.diagrams.backup_trees import create_backup_tree
from tdviz.gui.models.controller import PanelController
from tdviz.gui.painting.canvas import Canvas
from tdviz.gui.widgets.base import PanelCanvas, set_names
from tdviz.teaching.backups import Backup, BackupComparison, compare_backups


class BackupsView(PanelCanvas):
    def __init__(self, controller: PanelController) -> None:
        super().__init__(controller)
        self.comparison: BackupComparison | None = None
        set_names(self, f"{self.model.name}.backups", "Backups").setToolTip("")

    @override
    def refresh_view(self) -> None:
        model = self.model
        self.comparison = None
        description = "hidden"
        if not model.is_hidden("backups"):
            self.comparison = compare_backups(model.timeline, model.selected_index)
            description = "; ".join(
                f"{each.name}: {_format_target(each)}" for each in self.comparison.backups
            )
        self.setAccessibleDescription(description)
        self.update()

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        if "backups" in self.model.view.hidden_parts:
            self.controller.toggle_hidden("backups")

    @override
    def draw_content(self, canvas: Canvas) -> None:
        if (comparison := self.comparison) is None:
            canvas.draw_box(self.area, 10, canvas.colors.card)
            canvas.draw_paragraph(self.area, "The targets are hidden.", 14, canvas.colors.muted)
            return
        theme = self.theme
        gap = theme.to_pixels(8)
        pitch = (self.width() + gap) / len(comparison.backups)
        text_width = pitch - 2 * gap
        line_count = max(
            len(theme.wrap_text(each.arithmetic, text_width, 14)) for each in comparison.backups
        )
        for index, backup in enumerate(comparison.backups):
            box = QRectF(index * pitch, 0, pitch - gap, self.height())
            tree_box = _draw_card(canvas, box, backup, max(2, line_count))
            tree = create_backup_tree(canvas, tree_box, backup, comparison, self.model.environment)
            tree.draw_tree()


def _format_target(backup: Backup) -> str:
    return "no target" if backup.target is None else f"target {format_number(backup.target)}"


def _draw_card(canvas: Canvas, box: QRectF, backup: Backup, arithmetic_line_count: int) -> QRectF:
    """Draw the name and the arithmetic of `backup` in `box`. Return the area between them."""
    theme = canvas.theme
    colors = canvas.colors
    width = box.width() - theme.to_pixels(8)
    canvas.draw_box(box, 12, colors.card)

    def draw_fitted(y: float, text: str, size: float, color: str, bold: bool = True) -> None:
        size = theme.fit_font_size(text, width, size, 9, bold)
        canvas.draw_text(complex(box.center().x(), y), text, size, color, bold=bold)

    line_height = theme.get_line_height(14)
    draw_fitted(1.2 * line_height, backup.name, 19, theme.colors.learners[backup.hue])
    draw_fitted(2.5 * line_height, backup.scope, 14, colors.muted, False)
    draw_fitted(box.bottom() - 1.3 * line_height, _format_target(backup), 23, colors.target)
    top = box.bottom() - (2.5 + arithmetic_line_count) * line_height
    lines = theme.wrap_text(backup.arithmetic, width, 14)
    center = complex(box.center().x(), top + len(lines) * line_height / 2)
    canvas.draw_lines(center, lines, 14, colors.foreground)
    draw_fitted(top - 0.8 * line_height, backup.formula, 17, colors.target)
    return QRectF(box.left(), 3.2 * line_height, box.width(), top - 4.8 * line_height)
