"""What each command accepts."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace, RawDescriptionHelpFormatter
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn, override

from tdviz import __version__
from tdviz.core.errors import LessonError, create_unknown_error

SUMMARIES = {
    "lessons": "list the built-in lessons, or print one as a file to edit",
    "run": "print one run, update by update",
    "experiment": "print learning curves averaged over many runs",
    "export": "save a picture, an interactive page, slides or the worked steps",
    "worksheet": "make a PDF of questions, then the answer key",
    "flashcards": "make a PDF of the flashcards",
}


class _Parser(ArgumentParser):
    @override
    def error(self, message: str) -> NoReturn:
        raise LessonError(f"{message} (see '{self.prog} --help')")


def _parse_size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{3,4})[x×](\d{3,4})", text.lower())
    if not match or not (1024 <= int(match[1]) <= 7680 and 720 <= int(match[2]) <= 4320):
        raise ArgumentTypeError(f"give a size from 1024x720 to 7680x4320, not '{text}'")
    return int(match[1]), int(match[2])


def _create_parser(command: str) -> ArgumentParser:
    if command == "window":
        commands = "\n".join(f"  {name:12}{summary}" for name, summary in SUMMARIES.items())
        parser = _Parser(
            "tdviz",
            description="Open a lesson in the window.",
            epilog=f"other commands, each with its own --help:\n{commands}",
            formatter_class=RawDescriptionHelpFormatter,
        )
        parser.add_argument("--version", action="version", version=f"tdviz {__version__}")
        parser.add_argument("--present", action="store_true", help="start in presenter mode")
    else:
        parser = _Parser(f"tdviz {command}", description=SUMMARIES[command].capitalize() + ".")
    add = parser.add_argument
    parser.set_defaults(command=command)

    if command == "lessons":
        add("name", nargs="?", metavar="NAME")
    elif command != "flashcards":
        add(
            "lesson", nargs="?", metavar="LESSON", help="a built-in name or a file (default: intro)"
        )
        add("--seed", type=int, metavar="N", help="in place of the lesson's")
    if command in ("run", "experiment", "export", "worksheet"):
        add("--panel", help="chain, bandit, control or triad")
    if command in ("run", "export", "worksheet"):
        length = parser.add_mutually_exclusive_group()
        length.add_argument("--episodes", type=int, metavar="N", help="how many to play")
        length.add_argument("--steps", type=int, metavar="N", help="how many to play")
        length.add_argument("--sweeps", type=int, metavar="N", help="steps: N for each state")
    if command in ("run", "experiment"):
        add("--format", type=str.lower, choices=("table", "csv", "json"))
    if command in ("lessons", "run", "experiment"):
        add("-o", "--output", type=Path, metavar="FILE", help="write to a file, as UTF-8")
    if command in ("window", "export"):
        add("--theme", type=str.lower, choices=("light", "dark"))
    if command in ("export", "worksheet", "flashcards"):
        suffixes = ".html .png .pdf .svg .gif .csv .md or .tex" if command == "export" else ".pdf"
        add("-o", "--output", type=Path, required=True, metavar="FILE", help=f"ends in {suffixes}")
    if command in ("worksheet", "flashcards"):
        add("--paper", type=str.lower, choices=("a4", "letter"), default="a4")

    match command:
        case "run":
            add("--summary", action="store_true", help="leave out the row for each step")
        case "experiment":
            add("--runs", type=int, metavar="N", help="in place of the lesson's")
        case "export":
            add("--chart", help="one chart alone, such as values, errors, runs or sweep")
            add(
                "--view",
                help="of a many-runs chart: reward, return or optimal; targets or estimate",
            )
            add(
                "--size", type=_parse_size, default=(1600, 900), metavar="WxH", help="of the window"
            )
            add("--present", action="store_true", help="the presenter's layout")
            add("--tour", action="store_true", help="a PDF with a page for each stop")
            add("--white", action="store_true", help="a white background, for slides")
            add("--start", type=int, default=0, metavar="STEP", help="where a GIF begins")
        case "worksheet":
            add("--variants", type=int, default=1, metavar="N", help="versions, each with a key")
            add("--key", type=Path, metavar="FILE", help="write the answer key to this PDF")
        case "flashcards":
            add("--compact", action="store_true", help="several to a page, to cut out and fold")
    return parser


def parse_arguments(argv: Sequence[str]) -> Namespace:
    """Return the options in `argv`, with `command` set. Raises LessonError."""
    if argv and argv[0] in SUMMARIES:
        return _create_parser(argv[0]).parse_args(argv[1:])
    arguments, rest = _create_parser("window").parse_known_args(argv)
    if rest and arguments.lesson and not rest[0].startswith("-"):
        raise create_unknown_error("command", arguments.lesson, SUMMARIES)
    return _create_parser("window").parse_args(argv)
