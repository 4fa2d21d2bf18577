"""What can be wrong with a record or a file, and how it is told."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from graphkit.errors import InputError

Kind = Literal["skipped", "partial", "other"]
_OPENINGS = {"skipped": "Skipped", "partial": "Incomplete", "other": "Passed over"}
_MOST_HELD = 1000  # Problems, before the first post. Past that they are reported as they come.


@dataclass(frozen=True)
class Problem:
    """A row that is broken (skipped), went in without something (partial), or is not a post (other)."""

    file: str
    line: int
    """Counted from 1, and 0 for the file as a whole."""
    message: str
    kind: Kind = "skipped"

    @property
    def skipped(self) -> bool:
        """Whether a post may have been lost."""
        return self.kind == "skipped"

    def __str__(self) -> str:
        return f"{_OPENINGS[self.kind]} {self.file}{f', line {self.line}' if self.line else ''}: {self.message}"


Report = Callable[[Problem], None]
Records = Iterator[tuple[int, Any]]
"""What a format's reader gives: each record, or the InputError that stands for it, with its line's number."""


class NotAPostError(InputError):
    """A sound record of another kind, such as a like or a deletion."""


class NoTextError(InputError):
    """A record with no field for a text. A file of nothing else is of another kind, not broken."""


class FileError(InputError):
    """The file cannot be read any further."""


class NoPostsError(FileError):
    """The file is sound, but of a kind that holds no posts."""


class OptionError(FileError):
    """The file cannot be read until the user gives or changes an option."""


def too_deep() -> InputError:
    """The error for a record that takes more than Python's stack."""
    return InputError("The record is nested too deeply (500 levels are always read). Flatten or remove it.")


class HeldProblems:
    """Holds problems back until a post is found, so that a file of the wrong kind gets one message."""

    def __init__(self, file: str, report: Report) -> None:
        self._file, self._report = file, report
        self._held: list[Problem] | None = []
        self._first: Problem | None = None
        self._any_broken = False

    def tell(self, line: int, error: InputError, kind: Kind) -> None:
        """Report a problem, or hold it. A file whose first records all lack a text is refused."""
        problem = Problem(self._file, line, str(error), kind)
        if self._held is None:
            self._report(problem)
            return
        if self._first is None or (problem.skipped and not self._first.skipped):
            self._first = problem
        self._any_broken |= problem.skipped and not isinstance(error, NoTextError)
        self._held.append(problem)
        if len(self._held) == _MOST_HELD:
            if not self._any_broken and all(held.skipped for held in self._held):
                raise self.no_posts()
            self.release()

    def release(self) -> None:
        """Report what was held, and hold no more."""
        held, self._held = self._held or [], None
        for problem in held:
            self._report(problem)

    def no_posts(self) -> FileError:
        """The error for a file in which no post was found."""
        if (first := self._first) is None:
            return NoPostsError("The file has no posts. Give one that holds some.")
        kind = FileError if self._any_broken else NoPostsError
        return kind(f"No post could be read. Line {first.line}: {first.message}")
