"""A column of labels as people write them, to classes."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from graphkit.errors import InputError
from graphkit.models.contract import Examples, is_harmless

Note = Callable[[str], None]
"""Told of each choice made on the user's behalf, and of each row left out."""

_BLANK = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "\\n", "?", "-"})
_ANSWERS = dict.fromkeys(("yes", "y", "true", "1"), "yes") | dict.fromkeys(("no", "n", "false", "0"), "no")
# As PostgreSQL and R write them. Among other classes, these could be any initials.
_ONLY_BESIDE_ANSWERS = {"t": "yes", "f": "no"}
_NUMBER = re.compile(r"[+-]?\d*[.,]?\d+(?:e[+-]?\d+)?")
_MOST_CLASSES = 50  # GoEmotions, the widest set of labels for posts that we know, has 28.
_MOST_GRADES = 5  # Such as the share of four votes.


@dataclass(frozen=True)
class Notes:
    """Passes each note on once, and keeps it for the report."""

    tell: Note
    kept: list[str] = field(default_factory=list)

    def __call__(self, message: str) -> None:
        if message not in self.kept:
            self.kept.append(message)
            self.tell(message)


def listed(names: Iterable[object], most: int = 20) -> str:
    """Some names, short enough for a message."""
    shown = [repr(str(name)[:30]) for name in names]
    return ", ".join(shown[:most]) + (", ..." if len(shown) > most else "")


def counted(number: int, noun: str = "row") -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def spelling(value: object) -> str | None:
    """A cell as text with tidy spaces, and 1.0 as 1. None for a blank."""
    text = "" if value is None else " ".join(str(value).split()).encode(errors="replace").decode()
    return None if text.lower() in _BLANK else re.sub(r"^([+-]?\d+)[.,]0*$", r"\1", text)


def _key(name: str) -> str:
    key = name.casefold().replace(" ", "")
    return _ANSWERS.get(key, key)


def class_names(task: str, values: Sequence[object], note: Note) -> list[str | None]:
    """Each value's class, under one name for all of its spellings. None where the label is missing."""
    if odd := next((value for value in values if isinstance(value, list | tuple | dict | set)), None):
        raise InputError(f"The column {task!r} holds {str(odd)[:40]}. Give each row one label.")
    written = list(map(spelling, values))
    spellings: defaultdict[str, list[str]] = defaultdict(list)
    for name, _ in Counter(filter(None, written)).most_common():
        spellings[_key(name)].append(name)
    _check_kind(task, [found[0] for found in spellings.values()], sum(map(bool, written)))
    names: dict[str, str | None] = {key: found[0] for key, found in spellings.items()}
    # T, F and N are the usual initials of true, false and non-rumour.
    initials = {} if {"n", "N"} & set(written) else _ONLY_BESIDE_ANSWERS
    answers = {key: initials.get(key, key) for key in spellings}
    if set(answers.values()) - {"none"} == {"yes", "no"}:
        # Beside yes and no, "None" is how Python writes a gap.
        names = {key: None if answer == "none" else answer for key, answer in answers.items()}
    for key, found in spellings.items():
        if len(found) > 1 and names[key]:
            note(f"Read {listed(found, 8)} as the one class {names[key]!r}.")
    named = {name: names[key] for key, found in spellings.items() for name in found}
    return [name and named[name] for name in written]


def _check_kind(task: str, names: list[str], rows: int) -> None:
    numbers = list(filter(_NUMBER.fullmatch, names))
    if len(numbers) > _MOST_GRADES and re.search("[.,]", "".join(numbers)):
        raise InputError(
            f"The column {task!r} holds continuous numbers ({listed(numbers, 4)}), not classes. "
            "Make a column of classes from it, such as yes from 0.5 up."
        )
    if len(names) > _MOST_CLASSES or len(names) > max(_MOST_GRADES, rows / 2):
        raise InputError(
            f"The column {task!r} has {len(names):,} different values in {rows:,} rows ({listed(names, 4)}), like ids "
            f"or free text. Give a column of 2 to {_MOST_CLASSES} classes."
        )


def ordered_classes(task: str, names: Sequence[str], positive: object, note: Note) -> tuple[str, ...]:
    """The classes in order. Of two, the one to find comes second."""
    counts = Counter(names)
    classes = sorted(counts, key=str.casefold)
    if len(classes) < 2:
        held = f"only the class {classes[0]!r}" if classes else "no labels"
        raise InputError(f"The column {task!r} has {held}. A model needs examples of at least two classes.")
    if len(classes) > 2:
        if positive is not None:
            raise InputError(f"--positive is for two classes, and {task!r} has {listed(classes)}. Leave it out.")
        return tuple(classes)
    if positive is None:
        wanted = _plainly_wanted(task, classes)
        if wanted is None:
            wanted = min(classes, key=counts.__getitem__)
            note(f"Took the rarer class, {wanted!r}, as the one to find. Give --positive to choose.")
    else:
        key = _key(spelling(positive) or "")
        wanted = next((name for name in classes if _key(name) in (key, _ONLY_BESIDE_ANSWERS.get(key))), None)
        if wanted is None:
            raise InputError(f"{task!r} has no class {positive!r}. Give --positive one of {listed(classes)}.")
    return tuple(sorted(classes, key=lambda name: name == wanted))


def _plainly_wanted(task: str, classes: list[str]) -> str | None:
    harmful = [name for name in classes if not is_harmless(name) and _key(name) != "no"]
    named = [name for name in classes if _key(name) in (_key(task), "yes", "positive")]
    return next((found[0] for found in (harmful, named) if len(found) == 1), None)


def with_harmless(examples: Examples, wanted: Iterable[object], note: Note) -> Examples:
    """Settle which of three or more classes need no review, and say so."""
    classes = {_key(name): name for name in examples.classes}
    named = tuple(classes.get(_key(spelling(name) or ""), "") for name in wanted)
    if len(classes) == 2:
        if named:
            raise InputError("--harmless is for three or more classes. Give --positive, the class to find.")
        return examples
    if not all(named) or len(set(named)) == len(classes):
        raise InputError(f"Give --harmless some, but not all, of the classes {listed(examples.classes)}.")
    if not named and examples.harmless:
        note(f"Took {listed(examples.harmless)} as harmless, and will flag the other classes. --harmless chooses.")
    elif not named:
        note("No class is known to be harmless, so the model will label posts and flag none. --harmless names one.")
    return replace(examples, named_harmless=named)
