"""Accept a reading of typed text only when nothing in the text argues against it.

A grammar reads text literally. Before it does, each finder looks for one kind of evidence against
that reading, and returns a `Doubt` with the edits that give each other reading. The readings that
the grammar accepts are compared, and the user is asked only if their results differ.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

from tdviz.lessons.text.errors import AmbiguityError, Choice, TextError
from tdviz.lessons.text.lines import Line
from tdviz.lessons.text.source import Position, TextEdit, apply_edits, split_lines
from tdviz.lessons.text.tokenizer import NAME_KINDS, NameIndex


class Doubt(NamedTuple):
    """Evidence against the literal reading.

    Attributes:
        choices: The readings. Of those with the same label, the first valid one counts.
        is_settled: Whether a person would take the first valid choice without hesitation.
        needs_confirmation: Whether to ask even if only the literal choice is valid.
    """

    position: Position
    question: str
    choices: Sequence[Choice]
    is_settled: bool = False
    needs_confirmation: bool = False


@dataclass(frozen=True)
class Grammar[Result]:
    """One kind of text.

    Attributes:
        parse: Returns the literal reading of the lines. Raises TextError.
        finders: Each looks for one kind of doubt, in this order.
        group_names: Returns the states or arms in a result, and then any actions.
        write: Returns text that has a result, and raises no doubt.
        summarize: Returns what must be equal for two results to count as the same.
    """

    parse: Callable[[Sequence[Line]], Result]
    finders: Sequence[Callable[[Page[Result]], Doubt | None]]
    group_names: Callable[[Result], Sequence[Iterable[str]]]
    write: Callable[[Result], str]
    summarize: Callable[[Result], object] = lambda result: result


@dataclass(frozen=True)
class Page[Result = Any]:
    """The lines of `texts` after `edits`. `names` are those that the lesson declares."""

    grammar: Grammar[Result]
    texts: Sequence[str]
    names: NameIndex
    edits: Sequence[TextEdit] = ()

    @cached_property
    def lines(self) -> list[Line]:
        return [Line(source, self.names) for source in split_lines(self.texts, self.edits)]

    @cached_property
    def name_counts(self) -> Counter[str]:
        """How often each word and name occurs outside labels."""
        tokens = (token for line in self.lines for token in line.values)
        return Counter(token.text for token in tokens if token.kind in NAME_KINDS)

    @cached_property
    def literal_outcome(self) -> Result | TextError:
        try:
            return self.grammar.parse(self.lines)
        except TextError as error:
            return error.with_traceback(None)

    def read_result(self) -> Result:
        """Return the reading that nothing argues against. Raises TextError."""
        outcome = self._read_outcome(0)
        if isinstance(outcome, TextError):
            raise outcome
        return outcome

    def _read_outcome(self, first_finder_index: int) -> Result | TextError:
        for index in range(first_finder_index, len(self.grammar.finders)):
            if doubt := self.grammar.finders[index](self):
                return self._resolve_doubt(doubt, index + 1)
        return self.literal_outcome

    def _resolve_doubt(self, doubt: Doubt, next_finder_index: int) -> Result | TextError:
        errors = []
        valid: list[tuple[Choice, Result | TextError]] = []
        labels: set[str] = set()
        for choice in (each for each in doubt.choices if each.label not in labels):
            page = self if choice.is_literal else self._apply_choice(choice)
            outcome = page._read_outcome(next_finder_index)
            if choice.moves_text and isinstance(outcome, TextError):
                outcome = self._relocate_error(outcome, page, doubt.position)
            if isinstance(outcome, TextError) and not isinstance(outcome, AmbiguityError):
                errors.append(outcome)
            elif doubt.is_settled:
                return outcome
            else:
                labels.add(choice.label)
                valid.append((choice, outcome))
        if not valid:
            return errors[0]
        distinct = [
            choice
            for index, (choice, outcome) in enumerate(valid)
            if not any(self._is_same(outcome, other) for _, other in valid[:index])
        ]
        if len(distinct) == 1 and not (doubt.needs_confirmation and distinct[0].is_literal):
            return valid[0][1]
        return AmbiguityError(doubt.position, doubt.question, [*map(self._check_edits, distinct)])

    def _relocate_error(
        self, error: TextError, moved: Page[Result], position: Position
    ) -> TextError:
        """Return the `error` of the `moved` text at `position`, with edits that fit this text."""
        if not isinstance(error, AmbiguityError):
            return TextError(position, str(error))
        choices = [
            choice._replace(
                edits=[self._replace_text(apply_edits(moved.texts[0], choice.edits)[0])]
            )
            for choice in error.choices
        ]
        return AmbiguityError(position, error.question, choices)

    def _replace_text(self, text: str) -> TextEdit:
        """Only the form applies edits, and it has one text."""
        return TextEdit(0, 0, len(self.texts[0]), text)

    def _check_edits(self, choice: Choice) -> Choice:
        """Quotes can change how the words beside them are read. If so, rewrite the whole text."""
        result = self.literal_outcome
        if not choice.is_literal or isinstance(result, TextError):
            return choice
        if self._apply_choice(choice).literal_outcome == result:
            return choice
        return choice._replace(edits=[self._replace_text(self.grammar.write(result))])

    def _apply_choice(self, choice: Choice) -> Page[Result]:
        edits = [*self.edits, *choice.edits]
        if not choice.moves_text:
            return replace(self, edits=edits)
        lines = groupby(split_lines(self.texts, edits), lambda line: line.text_index)
        return replace(
            self, texts=["\n".join(each.text for each in group) for _, group in lines], edits=()
        )

    def _is_same(self, first: Result | TextError, second: Result | TextError) -> bool:
        if isinstance(first, TextError) or isinstance(second, TextError):
            return False
        return self.grammar.summarize(first) == self.grammar.summarize(second)
