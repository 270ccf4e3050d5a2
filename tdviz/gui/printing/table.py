"""A ruled table, typeset by `QTextDocument`, with its heading on each page."""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple, cast

from PySide6.QtGui import QTextDocument, QTextTable

from tdviz.gui.painting.canvas import BOLD_ROLES
from tdviz.gui.painting.text_block import create_layout_font
from tdviz.gui.printing.pages import PdfPages
from tdviz.gui.theme.palette import WHITE
from tdviz.teaching.formula import Formula, Role, Term, format_formula

FONT_SIZE = 13
_MAX_PAGE_ROW_COUNT = 64  # more than fit on any paper
_MIN_START_HEIGHT = 100  # of the page, for the heading and the first rows
_MAX_BOTTOM_INSET = 9  # from a cell's text to the outside of its rule
_STYLE_SHEET = f"""
    table {{ border-collapse: collapse }}
    td {{ border: 1px solid {WHITE.get_tint(WHITE.edge, 0.6)}; padding: 4px 7px 1px }}
    td {{ white-space: pre-wrap; vertical-align: middle }}
    td {{ line-height: 113%; color: {WHITE.foreground} }}
    .handwritten td {{ padding: 7px 7px 4px }}
    .heading td, .group td {{ font-size: 12px; font-weight: 600 }}
    .heading td {{ background: {WHITE.grid}; white-space: nowrap }}
    .group td, .note td {{ background: {WHITE.card} }}
"""


class Column(NamedTuple):
    title: str
    width: float  # 0 for an equal share of what is left
    role: Role = Role.MUTED


class Row(NamedTuple):
    cells: Sequence[str | Formula]  # omitted cells are empty
    style: str = ""  # a class of the style sheet; "group" and "note" have one cell across the table


def draw_table(pages: PdfPages, columns: Sequence[Column], rows: Sequence[Row]) -> None:
    """Draw `rows` under the titles of `columns`.

    Each page has a document of its own, because Qt would break a page in the middle of a row.
    """
    while rows:
        pages.ensure_space(_MIN_START_HEIGHT)
        document = _create_document(pages, columns, rows[:_MAX_PAGE_ROW_COUNT])
        table = cast("QTextTable", document.rootFrame().childFrames()[0])
        count = _count_fitting_rows(table, rows, pages.body.bottom() - pages.y)
        table.resize(1 + count, len(columns))
        box = pages.allocate_rect(document.size().height())
        with pages.canvas.open_layer():
            pages.canvas.painter.translate(box.topLeft())
            document.drawContents(pages.canvas.painter)
        if rows := rows[count:]:
            pages.start_page()


def _count_fitting_rows(table: QTextTable, rows: Sequence[Row], height: float) -> int:
    """The count is at least 1, and does not end a page with a group's title."""
    layout = table.document().documentLayout()
    count = 0
    for index in range(1, table.rows()):
        cells = (table.cellAt(index, column) for column in range(table.columns()))
        boxes = (layout.blockBoundingRect(cell.lastCursorPosition().block()) for cell in cells)
        if count and max(box.bottom() for box in boxes) + _MAX_BOTTOM_INSET > height:
            break
        if rows[index - 1].style != "group":
            count = index
    return count


def _create_document(
    pages: PdfPages, columns: Sequence[Column], rows: Sequence[Row]
) -> QTextDocument:
    remaining_width = pages.body.width() - sum(column.width for column in columns)
    flexible_width = remaining_width / sum(not column.width for column in columns)
    heading = "".join(
        f'<td width="{width or flexible_width}">{_format_cell((Term(title, role),))}</td>'
        for title, width, role in columns
    )
    body = "".join(_format_row(row, len(columns)) for row in rows)
    document = QTextDocument(defaultStyleSheet=_STYLE_SHEET, documentMargin=0)
    document.setDefaultFont(create_layout_font(pages.theme, FONT_SIZE))
    document.setUseDesignMetrics(True)
    document.setTextWidth(pages.body.width())
    document.setHtml(f'<table width="100%"><tr class="heading">{heading}</tr>{body}</table>')
    return document


def _format_row(row: Row, column_count: int) -> str:
    span = column_count if row.style in ("group", "note") else 1
    cells = [*row.cells, *[""] * (column_count // span - len(row.cells))]
    html = "".join(f'<td colspan="{span}" dir="ltr">{_format_cell(cell)}</td>' for cell in cells)
    return f'<tr class="{row.style}">{html}</tr>'


def _format_cell(cell: str | Formula) -> str:
    if isinstance(cell, str):
        return escape(cell)
    html = ""
    for index, term in enumerate(cell):
        text = format_formula(cell[: index + 1]).removeprefix(format_formula(cell[:index]))
        color = WHITE.get_role_color(term.role, 0)
        weight = "font-weight: 600" if term.role in BOLD_ROLES else ""
        html += f'<span style="color: {color}; {weight}">{escape(text)}</span>'
    return html
