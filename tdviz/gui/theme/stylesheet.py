"""The style sheet of all stock widgets."""

from collections.abc import Callable

from tdviz.gui.theme.palette import LIGHT, Palette
from tdviz.gui.theme.theme import Theme


def create_stylesheet(theme: Theme) -> str:
    """Return the style sheet for `theme`'s colors and scale."""
    builders = (_style_popups, _style_inputs, _style_buttons, _style_sliders, _style_views)
    return "".join(build(theme, theme.colors, theme.to_pixels) for build in builders)


def _style_popups(theme: Theme, colors: Palette, px: Callable[[float], int]) -> str:
    size = theme.get_font(15).pixelSize()
    return f"""
    QMenu, QToolTip, QComboBox QAbstractItemView, QDialog, QTextEdit {{
        background: {colors.panel}; color: {colors.foreground}; font-size: {size}px;
    }}
    QMenu, QToolTip {{ border: 1px solid {colors.border}; padding: {px(5)}px; }}
    QMenu::item {{ padding: {px(4)}px {px(22)}px {px(4)}px {px(14)}px; border-radius: {px(5)}px; }}
    QMenu::item:selected {{ background: {colors.foreground}; color: {colors.panel}; }}
    QMenu::item:disabled {{ color: {colors.muted}; }}
    QMenu::separator {{ height: 1px; background: {colors.border}; margin: {px(4)}px; }}
    QComboBox QAbstractItemView {{
        selection-background-color: {colors.foreground}; selection-color: {colors.panel};
    }}
    QFileDialog QAbstractItemView, QFileDialog QHeaderView::section {{
        background: {colors.card}; color: {colors.foreground};
    }}
    QFileDialog QToolButton {{ background: {LIGHT.card}; border-radius: 4px; padding: 3px; }}
    QDialog QLabel, QCheckBox {{ color: {colors.foreground}; font-size: {size}px; }}
    QDialogButtonBox QPushButton, QDialog QComboBox {{
        padding: {px(6)}px {px(16)}px; font-size: {size}px;
    }}
    """


def _style_inputs(theme: Theme, colors: Palette, px: Callable[[float], int]) -> str:
    return f"""
    QLineEdit, QAbstractSpinBox, QPlainTextEdit {{
        background: {colors.panel}; color: {colors.foreground};
        font-size: {theme.get_font(15).pixelSize()}px; placeholder-text-color: {colors.muted};
        border: 1px solid {colors.border}; border-radius: {px(8)}px; padding: {px(2)}px {px(4)}px;
        selection-background-color: {colors.accent}; selection-color: {colors.panel};
    }}
    QLineEdit:focus, QAbstractSpinBox:focus, QPlainTextEdit:focus {{
        border: 2px solid {colors.accent};
    }}
    QLineEdit[role="invalid"] {{ border: 2px solid {colors.warning}; }}
    QLabel {{ color: {colors.foreground}; font-size: {theme.get_font(15).pixelSize()}px; }}
    QLabel[role="invalid"] {{ color: {colors.warning}; }}
    QLineEdit:disabled {{ background: {colors.card}; color: {colors.muted}; }}
    QAbstractSpinBox[role="step_size"] {{ color: {colors.step_size}; font-weight: 600; }}
    QAbstractSpinBox[role="idle"] {{ color: {colors.muted}; background: {colors.card}; }}
    """


def _style_buttons(theme: Theme, colors: Palette, px: Callable[[float], int]) -> str:
    hue_rules = "".join(
        f"""QPushButton[role="hue{hue}"]:checked {{ background: {color}; }}
        QPushButton[role="hue{hue}"]:!checked {{ color: {color}; }}"""
        for hue, color in enumerate(colors.learners)
    )
    return f"""
    QPushButton, QComboBox {{
        background: {colors.panel}; color: {colors.foreground}; outline: none;
        border: 1px solid {colors.border}; border-radius: {px(9)}px;
    }}
    ComboBox {{ padding-left: {px(9)}px; }}
    ComboBox::drop-down {{ border: none; width: {px(20)}px; }}
    QPushButton:hover {{ background: {colors.card}; }}
    QPushButton:pressed {{ background: {colors.border}; }}
    QPushButton[kind="flat"], QPushButton[kind="segment"] {{
        background: transparent; color: {colors.muted}; border: none; border-radius: {px(7)}px;
    }}
    QPushButton[kind="title"] {{ background: transparent; border: none; text-align: left; }}
    QPushButton[kind="flat"]:hover, QPushButton[kind="title"]:hover {{ background: {colors.grid}; }}
    QPushButton[kind="flat"]:hover, QPushButton[kind="segment"]:hover, QPushButton[role="title"] {{
        color: {colors.foreground};
    }}
    QPushButton[kind="primary"], QPushButton:checked, QPushButton[kind="segment"]:checked {{
        background: {colors.foreground}; color: {colors.panel}; border: none;
    }}
    QPushButton[kind="primary"]:hover {{ background: {colors.get_tint(colors.foreground, 0.88)}; }}
    QPushButton[role="step_size"]:checked {{ background: {colors.step_size}; }}
    {hue_rules}
    QPushButton:disabled {{ color: {colors.edge}; }}
    QPushButton:focus, QPushButton[kind]:focus, QPushButton[kind]:checked:focus, QComboBox:focus {{
        border: 2px solid {colors.step_size};
    }}
    MenuButton[has_chevron="true"] {{ padding-right: {px(18)}px; }}
    SegmentedControl {{ background: {colors.card}; border-radius: {px(9)}px; }}
    """


def _style_sliders(theme: Theme, colors: Palette, px: Callable[[float], int]) -> str:
    radius = px(9)
    groove = 2 * px(2.5)
    roles = {"muted": colors.muted, "step_size": colors.step_size, "idle": colors.edge}
    role_rules = "".join(
        f"""QSlider[role="{role}"]::sub-page {{ background: {color}; }}
        QSlider[role="{role}"]::handle {{ border-color: {color}; }}"""
        for role, color in roles.items()
    )
    return f"""
    QSlider::groove {{
        height: {groove}px; border-radius: {groove // 2}px; background: {colors.border};
    }}
    QSlider::sub-page {{ border-radius: {groove // 2}px; }}
    QSlider::handle {{
        width: {2 * radius - 4}px; margin: {groove // 2 - radius}px 0; border-radius: {radius}px;
        border: 2px solid; background: {colors.panel};
    }}
    {role_rules}
    QSlider::handle:focus {{ background: {colors.step_size}; }}
    QSlider[role]::sub-page:disabled {{ background: {colors.border}; }}
    QSlider[role]::handle:disabled {{ border-color: {colors.border}; }}
    """


def _style_views(theme: Theme, colors: Palette, px: Callable[[float], int]) -> str:
    return f"""
    UpdateTableView, StopList {{
        background: {colors.panel}; color: {colors.foreground}; border: none; outline: none;
    }}
    AnswerTable, AnswerTable QHeaderView, AnswerTable QHeaderView::section,
    QTableCornerButton::section {{
        background: {colors.panel}; color: {colors.foreground}; gridline-color: {colors.border};
        border: none; font-size: {theme.get_font(14).pixelSize()}px;
        selection-background-color: {colors.get_tint(colors.accent, 0.16)};
        selection-color: {colors.foreground};
    }}
    AnswerTable QHeaderView::section {{ background: {colors.card}; padding: 0 {px(6)}px; }}
    StopList {{ font-size: {theme.get_font(14).pixelSize()}px; }}
    StopList::item {{ border-radius: {px(8)}px; padding: {px(3)}px; }}
    StopList::item:selected {{
        background: {colors.get_tint(colors.accent, 0.16)}; color: {colors.foreground};
    }}
    QScrollBar {{ background: {colors.panel}; }}
    QScrollBar:vertical {{ width: {px(9)}px; }}
    QScrollBar:horizontal {{ height: {px(9)}px; }}
    QScrollBar::handle {{
        background: {colors.border}; border-radius: {px(4)}px; min-height: {px(20)}px;
    }}
    QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
    QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
    """
