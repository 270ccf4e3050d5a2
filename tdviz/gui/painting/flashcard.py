"""The two sides of a flashcard, for the screen and for paper."""

import re

from PySide6.QtCore import QRectF

from tdviz.gui.painting.canvas import Canvas, create_rect
from tdviz.gui.painting.text_block import TextBlock
from tdviz.gui.theme.theme import Theme
from tdviz.teaching.flashcards import Flashcard

_MIN_FONT_SIZE = 9


def _prevent_equation_breaks(text: str) -> str:
    """Return `text` with spaces that keep an equation such as α = 0.5 on one line."""
    return re.sub(r" ([=→]) ", "\N{NBSP}\\1\N{NBSP}", text)


def _draw_centered(canvas: Canvas, block: TextBlock, box: QRectF) -> None:
    block.draw_block(canvas, complex(box.left(), box.center().y() - block.height / 2))


def draw_question(canvas: Canvas, card: Flashcard, box: QRectF, size: float) -> None:
    """Draw `card`'s question in `box`, at `size` or smaller."""
    while True:
        block = TextBlock(
            canvas.theme,
            _prevent_equation_breaks(card.question),
            size,
            box.width(),
            None,
            True,
            True,
        )
        if block.height <= box.height() or size <= _MIN_FONT_SIZE:
            return _draw_centered(canvas, block, box)
        size -= 1


def _fit_formula(theme: Theme, card: Flashcard, width: float, size: float) -> TextBlock:
    while True:
        block = TextBlock(theme, card.terms, size, width, centered=True)
        if (
            len(block.lines) == 1 and block.width < width - 2 * block.leading
        ) or size <= _MIN_FONT_SIZE:
            return block
        size -= 1


def draw_answer(canvas: Canvas, card: Flashcard, box: QRectF, size: float) -> None:
    """Draw `card`'s formula and answer in `box`, at `size` or smaller."""
    theme = canvas.theme
    while True:
        answer = TextBlock(
            theme, _prevent_equation_breaks(card.answer), size, box.width(), centered=True
        )
        formula = (
            _fit_formula(theme, card, box.width(), round(1.2 * size)) if card.formula else None
        )
        formula_height = 1.8 * formula.height + 0.7 * answer.leading if formula else 0
        if formula_height + answer.height <= box.height() or size <= _MIN_FONT_SIZE:
            break
        size -= 1
    top = box.center().y() - (formula_height + answer.height) / 2
    if formula:
        middle = complex(box.center().x(), top + 0.9 * formula.height)
        background = create_rect(middle, formula.width + 2 * formula.leading, 1.8 * formula.height)
        canvas.draw_box(background, size / 2, canvas.colors.card)
        formula.draw_block(canvas, complex(box.left(), middle.imag - formula.height / 2))
    answer.draw_block(canvas, complex(box.left(), top + formula_height))
