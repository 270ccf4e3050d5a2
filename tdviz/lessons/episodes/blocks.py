"""Group source lines into blocks: a single line, or all lines under a heading."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

from tdviz.lessons.episodes.shared_lines import check_single_column, split_at_semicolons
from tdviz.lessons.text.errors import TextError
from tdviz.lessons.text.lines import Line
from tdviz.lessons.text.source import Position
from tdviz.lessons.text.tokenizer import Token, TokenKind, merge_tags

_TAG_SUFFIX = r"[_0-9₀-₉]{0,6}['′’]?"
TAG = re.compile(
    rf"(?i)(?:r|reward){_TAG_SUFFIX}[=:]|(?:s|state|next[ _]state|a|action){_TAG_SUFFIX}="
)
_SIGN_KINDS = (TokenKind.ASSIGNMENT, TokenKind.BAR)
_NAME_PART_KINDS = (TokenKind.WORD, TokenKind.NUMBER, TokenKind.INVALID, *_SIGN_KINDS)


@dataclass
class Block:
    """The tokens of one episode, or of several where consecutive transitions do not connect."""

    position: Position
    has_heading: bool = False
    has_title: bool = False  # a label such as "Episode 2:"
    tokens: list[Token] = field(default_factory=list)
    open_bracket_count: int = 0

    def add_line(self, tokens: Sequence[Token]) -> None:
        if self.tokens and not self.is_continued_by(tokens):
            self.tokens.append(Token(TokenKind.LINE_BREAK, "", tokens[0].position))
        self.tokens += tokens
        kinds = [token.kind for token in tokens]
        self.open_bracket_count += kinds.count(TokenKind.OPEN) - kinds.count(TokenKind.CLOSE)

    def is_continued_by(self, tokens: Sequence[Token]) -> bool:
        """Return whether the line break before `tokens` is at an arrow or inside brackets."""
        edge_kinds = [token.kind for token in (*self.tokens[-1:], tokens[0])]
        return self.open_bracket_count > 0 or TokenKind.ARROW in edge_kinds


def split_blocks(lines: Sequence[Line], checks_columns: bool) -> list[Block]:
    """Return the blocks of `lines`. Raises TextError."""
    blocks: list[Block] = []
    block: Block | None = None
    for _, text_lines in groupby(lines, lambda line: line.source.text_index):
        for line in text_lines:
            tokens = merge_signs(line)
            if block is None or not tokens or line.has_title or not _extends_block(block, tokens):
                block = Block(line.position, has_heading=not tokens, has_title=line.has_title)
                blocks.append(block)
            if checks_columns:
                check_single_column(tokens)
            if tokens:
                is_alone = not (block.has_heading or block.tokens)
                first, *others = split_at_semicolons(tokens) if is_alone else [tokens]
                block.add_line(first)
                for group in others:
                    blocks.append(block := Block(group[0].position))
                    block.add_line(group)
        # A heading extends into later strings only when it is a string by itself.
        if block and block.tokens and block.tokens[0].position[0] == block.position.text_index:
            block = None
    for block in blocks:
        if not block.tokens:
            message = "this heading has no episode under it; add one, or remove the heading"
            raise TextError(block.position, message)
    return blocks


def merge_signs(line: Line) -> list[Token]:
    """Return the tokens of `line`, with a sign as part of a tag (r=) or of a name (x=1, R&D)."""
    if not line.has_token(*_SIGN_KINDS):
        return line.tokens
    runs: list[list[Token]] = []
    for token in merge_tags(line.tokens, TAG):
        is_attached = runs and not token.gap and runs[-1][-1].kind in _NAME_PART_KINDS
        if is_attached and token.kind in (*_NAME_PART_KINDS, TokenKind.TAG):
            runs[-1].append(token)
        else:
            runs.append([token])
    tokens = []
    for run in runs:
        has_valid_ends = all(
            each.kind not in _SIGN_KINDS or each.text == "=" for each in (run[0], run[-1])
        )
        if len(run) > 1 and has_valid_ends:
            run = [
                run[0]._replace(kind=TokenKind.WORD, text=line.read_name(run), stop=run[-1].stop)
            ]
        tokens += run
    return tokens


def _extends_block(block: Block, tokens: Sequence[Token]) -> bool:
    return block.has_heading or block.is_continued_by(tokens)
