"""Doubts about text that is about the data, and is not data: a total, a page number, a count."""

import re

from tdviz.core.errors import quote_value
from tdviz.lessons.text.errors import Choice
from tdviz.lessons.text.readings import Doubt, Page
from tdviz.lessons.text.tokenizer import quote_name

_REMARK = re.compile(
    r"""(?ix) (?:^|[\s,;]++) (?P<opening>\()?
    (?P<word>(?:total\ )?returns?|total(?:\ reward)?|sum|score|page|length)
    (?P<sign>\ ?[=:]\ ?|\ ++) [-+−–]?[\d./]++ (?:\ of\ \d+)? (?(opening)\)) [\s.]*+$"""
)
_REPETITION = re.compile(
    r"""(?ix) (?<=\S)\s*+ (?: \( \s*(?:[x×]\ ?(\d{1,3})|(\d{1,3})\ ?(?:times|[x×]))\s* \)
                           | ×\ ?(\d{1,3}) ) [\s.]*+$"""
)


def find_remarks(page: Page) -> Doubt | None:
    """A line that ends in `Return 3` or `Page 2` may have no such state or arm."""
    matches = [(line, match) for line in page.lines if (match := _REMARK.search(line.text[-80:]))]
    removals = []
    quotes = []
    for line, match in matches:
        word = match["word"]
        use_count = sum(other["word"] == word for _, other in matches[:200])
        if word not in page.names.names and page.name_counts[word] <= max(use_count, len(matches)):
            offset = max(0, len(line.text) - 80)
            start, stop = (offset + each for each in match.span("word"))
            removals.append(line.source.create_edit(offset + match.start(), len(line.text), ""))
            quotes.append(line.source.create_edit(start, stop, quote_name(word)))
            position, shown = line.source.get_position(start), quote_value(match[0].strip(" ,;"))
    if not removals:
        return None
    choices = [
        Choice("A remark; leave it out", "If so, remove it", removals),
        Choice("Part of the data", "if it is a name, put it in quotes", quotes, is_literal=True),
    ]
    return Doubt(position, f"is {shown} only a remark?", choices)


def find_repetitions(page: Page) -> Doubt | None:
    """`B, 1 (×6)` or `B, 1 (6 times)` stands for six such lines."""
    edits = []
    for line in page.lines:
        if match := _REPETITION.search(line.text, max(0, len(line.text) - 20)):
            count = int(next(filter(None, match.groups())))
            edits.append(line.replace_text("\n".join([line.text[: match.start()]] * count)))
    choices = [Choice("A count", edits=edits, moves_text=True), Choice("A name", is_literal=True)]
    return Doubt(page.lines[0].position, "", choices, is_settled=True) if edits else None
