"""The ways into practice: predicting, checking answers, quizzes, and the flashcards."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QBoxLayout, QStackedLayout

from tdviz.gui.widgets.banner import Banner
from tdviz.gui.window.dialogs import FormField, show_form
from tdviz.gui.window.document_manager import DocumentManager
from tdviz.gui.window.panel_container import PanelContainer
from tdviz.gui.workers.background import BackgroundQueue
from tdviz.lessons.document.document import Document
from tdviz.lessons.document.state import DocumentState
from tdviz.lessons.lesson import Lesson
lazy from tdviz.gui.practice.answer_panel import AnswerPanel
lazy from tdviz.gui.practice.deck_view import DeckView
lazy from tdviz.teaching.quizzes import generate_quiz

_OFFER_TOPIC = "practice"


class PracticeController(QObject):
    deck_toggled = Signal()

    def __init__(
        self,
        documents: DocumentManager,
        panels: PanelContainer,
        pages: QStackedLayout,
        captions: Banner,
        messages: Banner,
        background: BackgroundQueue,
        lesson_row: QBoxLayout,
    ) -> None:
        """`pages` receives the deck, and `lesson_row` the table of answers."""
        super().__init__(panels)
        self._documents = documents
        self._panels = panels
        self._pages = pages
        self._captions = captions
        self._messages = messages
        self._background = background
        self._lesson_row = lesson_row
        self._answers: AnswerPanel | None = None
        self._deck: DeckView | None = None
        self._own_document: Document | None = None  # to return to from a card's lesson

    @property
    def shows_deck(self) -> bool:
        return self._pages.currentIndex() > 0

    def offer_practice(self) -> None:
        """Offer the two ways to work through the displayed problem, unless it is presented."""
        if self._panels.theme.is_presenting:
            return
        choices = [("Check my answers", self.show_answers), ("Predict", self.toggle_predicting)]
        self._messages.show_message(
            "Press → to see each update, or test yourself first.",
            choices=choices,
            topic=_OFFER_TOPIC,
        )

    def withdraw_offer(self) -> None:
        """Hide the message of `offer_practice`."""
        self._messages.clear_message(_OFFER_TOPIC)

    def toggle_predicting(self) -> None:
        """Start or finish predict mode in the active panel."""
        self.hide_deck()
        self.withdraw_offer()
        is_starting = self._panels.model.practice.session is None
        if is_starting:
            self._captions.clear_message()  # notes often state the answers
        self._panels.controller.set_practicing(is_starting)

    def toggle_checking(self) -> None:
        """Show or hide the table for the student's own answers."""
        self.withdraw_offer()
        if not self.hide_answers():
            self.show_answers()

    def show_answers(self) -> None:
        """Show the table for the student's own answers, and give it the focus."""
        self.withdraw_offer()
        if self._answers is None:
            self._answers = AnswerPanel(
                self._panels.theme, self._background, lambda: self._documents.document
            )
            self._lesson_row.insertWidget(0, self._answers)
            for signal in (self._panels.activity_detected, self._panels.panel_activated):
                signal.connect(self._refresh_answers)
        self._panels.pause_all()
        self._panels.model.practice.set_active(False)
        self._answers.open_panel(self._panels.controller)

    def hide_answers(self) -> bool:
        """Hide the table for the student's own answers. Return whether it was shown."""
        is_shown = self._answers is not None and self._answers.isVisible()
        if self._answers is not None:
            self._answers.close_panel()
        return is_shown

    def open_quiz(self, kind: str, seed: int) -> None:
        """Open the quiz of `kind` and `seed`, in predict mode."""
        self._documents.show_document(
            Document(DocumentState.from_lesson(generate_quiz(kind, seed)))
        )
        self.toggle_predicting()

    def prompt_for_quiz(self) -> None:
        """Ask for a kind and a seed, and open that quiz."""
        form_fields: dict[str, FormField] = {"Kind": ("chain", "bandit"), "Seed": (1, 0, 10**9)}
        show_form(self._panels.window(), "A quiz", form_fields, self.open_quiz)

    def show_deck(self) -> None:
        """Show the flashcards in place of the user's lesson."""
        own_document = self._own_document
        self._own_document = None
        if own_document is not None and self._documents.document.file.name.endswith("-card"):
            self._documents.show_document(own_document)
        if self._deck is None:
            self._deck = DeckView(self._panels.theme)
            self._deck.lesson_requested.connect(self._show_card_lesson)
            self._deck.closed.connect(self.hide_deck)
            self._pages.addWidget(self._deck)
        self._panels.pause_all()
        self._messages.clear_message()
        self._captions.clear_message()
        self._pages.setCurrentWidget(self._deck)
        self._deck.setFocus()
        self.deck_toggled.emit()

    def hide_deck(self) -> None:
        """Return from the flashcards to the lesson."""
        if self.shows_deck:
            self._pages.setCurrentIndex(0)
            self._panels.window().setFocus()
            self.deck_toggled.emit()

    def _refresh_answers(self) -> None:
        if self._answers is not None:
            self._answers.follow_controller(self._panels.controller)

    def _show_card_lesson(self, lesson: Lesson) -> None:
        self._own_document = self._documents.document
        state = DocumentState.from_lesson(replace(lesson, name=f"{lesson.name}-card"))
        self._documents.show_document(Document(state))
        self._captions.clear_message()
        text = "This is the moment that the card is about."
        self._messages.show_message(text, choices=[("Return", self.show_deck)])
