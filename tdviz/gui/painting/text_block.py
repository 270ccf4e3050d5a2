"""Plain text, wrapped to a width, with each term of a formula in its role's color."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QFont, QTextCharFormat, QTextLayout, QTextLine, QTextOption

from tdviz.gui.painting.canvas import BOLD_ROLES, Canvas, get_pen, to_qpoint
from tdviz.gui.theme.theme import Theme
from tdviz.teaching.formula import Formula, Role, Term, format_formula

_LEADING = 1.42


def count_utf16_units(text: str) -> int:
    """Return the length of `text` as Qt counts it."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def create_layout_font(theme: Theme, size: float, bold: bool = False) -> QFont:
    """Return the font of `size` for text that Qt lays out, and that may be scaled or printed."""
    font = QFont(theme.get_font(size, bold))
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    font.setFeature(QFont.Tag("liga"), 0)  # so that a search of the PDF finds "off-policy"
    return font


class TextBlock:
    def __init__(
        self,
        theme: Theme,
        text: str | Formula,
        size: float,
        width: float,
        color: str | None = None,
        bold: bool = False,
        centered: bool = False,
    ) -> None:
        formula = (Term(text),) if isinstance(text, str) else text
        font = create_layout_font(theme, size, bold)
        option = QTextOption(
            Qt.AlignmentFlag.AlignHCenter if centered else Qt.AlignmentFlag.AlignLeft
        )
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        option.setTextDirection(Qt.LayoutDirection.LeftToRight)
        self._layout = QTextLayout(format_formula(formula), font)
        self._layout.setTextOption(option)
        self._layout.setCacheEnabled(True)
        self._layout.setFormats(_create_format_ranges(theme, formula))
        self._color = color or theme.colors.foreground
        self.leading = _LEADING * font.pixelSize()
        self._baseline = (self.leading + theme.get_metrics(size, bold).capHeight()) / 2
        available_width = width
        if centered and (count := len(self._wrap_lines(width))) > 1:
            # Lines of even length, with no word left alone on the last.
            while (
                available_width > width / 2
                and len(self._wrap_lines(0.96 * available_width)) == count
            ):
                available_width *= 0.96
        self.lines = self._wrap_lines(available_width)
        self._inset = (width - available_width) / 2
        self.height = self.leading * len(self.lines)
        self.width = max(each.naturalTextWidth() for each in self.lines)

    def _wrap_lines(self, width: float) -> list[QTextLine]:
        lines = []
        self._layout.beginLayout()
        while (line := self._layout.createLine()).isValid():
            line.setLineWidth(width)
            lines.append(line)
        self._layout.endLayout()
        return lines

    def draw_block(self, canvas: Canvas, position: complex) -> None:
        """Draw all lines, with the top left corner at `position`."""
        for row in range(len(self.lines)):
            self.draw_line(canvas, row, position + 1j * row * self.leading)

    def draw_line(self, canvas: Canvas, row: int, position: complex) -> None:
        """Draw line `row`, with its top left corner at `position`."""
        line = self.lines[row]
        canvas.painter.setPen(get_pen(self._color))
        line.draw(
            canvas.painter,
            to_qpoint(position) + QPointF(self._inset, self._baseline - line.ascent()),
        )


def _create_format_ranges(theme: Theme, formula: Formula) -> list[QTextLayout.FormatRange]:
    ranges = []
    for index, term in enumerate(formula):
        if term.role is not Role.PLAIN:
            style = QTextCharFormat()
            style.setForeground(QColor(theme.colors.get_role_color(term.role, 0)))
            if term.role in BOLD_ROLES:
                style.setFontWeight(QFont.Weight.DemiBold)
            text_range = QTextLayout.FormatRange()
            text_range.length = count_utf16_units(term.text)
            text_range.format = style
            text_range.start = (
                count_utf16_units(format_formula(formula[: index + 1])) - text_range.length
            )
            ranges.append(text_range)
    return ranges
