"""Read a lesson from a file, or from those that come with tdviz."""

import os
import tomllib
from functools import cache
from importlib.resources import files
from pathlib import Path

from tdviz.core.errors import LessonError, create_unknown_error, find_closest_match, quote_value
from tdviz.lessons.lesson import Lesson, create_lesson
from tdviz.lessons.toml_errors import describe_syntax_error

DEFAULT_LESSON = "intro"
MAX_FILE_SIZE = 1_000_000


def read_asset(*path: str) -> str:
    """Return the text of the packaged file at `path`."""
    return files("tdviz.assets").joinpath(*path).read_text("utf-8")


@cache
def get_course() -> dict[str, list[str]]:
    """Return the built-in lessons' names, grouped in teaching order."""
    return tomllib.loads(read_asset("course.toml"))


def list_built_in_names() -> list[str]:
    """Return the names of all built-in lessons."""
    return [*names for names in get_course().values()]


def read_built_in_text(name: str) -> str:
    """Return the file of the built-in lesson `name`. Raises LessonError."""
    if name not in list_built_in_names():
        raise create_unknown_error("lesson", name, list_built_in_names())
    return read_asset("lessons", f"{name}.toml")


def read_built_in_title(name: str) -> str:
    """Return the title of the built-in lesson `name`, without parsing its tables."""
    return str(tomllib.loads(read_built_in_text(name).partition("\n[")[0])["title"])


def load(lesson: str | os.PathLike[str] = DEFAULT_LESSON) -> Lesson:
    """Return a built-in lesson by its name, or a lesson file by its path. Raises LessonError."""
    if isinstance(lesson, str) and lesson in list_built_in_names():
        return parse_lesson(read_built_in_text(lesson), lesson)
    name = os.fspath(lesson)
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (Path.expanduser raises on "~draft.toml")
    return parse_lesson(read_lesson_text(path, name), name, path.absolute())


def read_lesson_text(path: Path, name: str) -> str:
    """Return the text of the file at `path`. Raises LessonError, which calls the file `name`."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_SIZE + 1)
        if len(content) > MAX_FILE_SIZE:
            raise LessonError(f"{name}: the file is over the limit of 1 MB")
        return content.decode("utf-8-sig")
    except FileNotFoundError:
        remedy = "'tdviz lessons' lists the lessons"
        if match := find_closest_match(name, list_built_in_names()):
            remedy = f"did you mean {quote_value(match)}?"
        raise LessonError(f"{name}: there is no such file or built-in lesson; {remedy}") from None
    except OSError as error:
        raise LessonError(f"{name}: cannot be read: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise LessonError(f"{name}: line {line} is not UTF-8; save the file as UTF-8") from None


def parse_lesson(text: str, name: str, path: Path | None = None) -> Lesson:
    """Return the lesson in the TOML `text`. Raises LessonError, prefixed with `name`."""
    try:
        return create_lesson(tomllib.loads(text), name, path, text)
    except tomllib.TOMLDecodeError as error:
        raise LessonError(f"{name}: {describe_syntax_error(error)}") from None
    except RecursionError:
        raise LessonError(f"{name}: brackets are nested too deeply") from None
    except ValueError as error:
        raise LessonError(f"{name}: {error}") from None
