"""The named queries of `queries/`.

A file opens with a comment that gives its purpose, then one for each parameter, then what it needs to give rows:

    // The flagged posts with the highest threat scores.
    // $limit (integer, default 20): the most rows to return
    // Needs posts that are flagged as threats.

The kind of a parameter can also be its choices, as in `hour|day`. One marked `optional` is null unless it is given.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime
from importlib.resources import files
from typing import Any

from graphkit.errors import QueryError

_SUFFIX = ".cypher"
_PARAMETER = re.compile(r"^// \$(\w+) \(([\w|]+)(, optional)?(?:, default (.+?))?\): (.+)$", re.MULTILINE)
_NEEDS = re.compile(r"^// (Needs .+)$", re.MULTILINE)
# No Cypher statement is a single word, so one can only be meant as a name.
_NAME = re.compile(r"[\w./\\-]+")
_LARGEST = 10**9  # ArcadeDB reads a LIMIT as a 32-bit integer.
_KINDS: Mapping[str, tuple[type, ...]] = {
    "text": (str,),
    "integer": (int,),
    "boolean": (bool,),
    "list": (list, tuple),
    "time": (str, date),
}


@dataclass(frozen=True)
class Parameter:
    """A parameter of a named query."""

    name: str
    kind: str
    """`text`, `integer` (0 or more), `boolean`, `list`, `time`, or choices between bars."""
    default: Any
    required: bool
    meaning: str

    def __str__(self) -> str:
        unset = "required" if self.required else "optional"
        default = unset if self.default is None else f"default {json.dumps(self.default)}"
        return f"{self.name} ({self.kind}, {default}): {self.meaning}"


@dataclass(frozen=True)
class NamedQuery:
    """A file of the library."""

    name: str
    purpose: str
    parameters: tuple[Parameter, ...]
    needs: str
    """What a project must hold for the query to give rows, as a sentence."""
    text: str

    def __str__(self) -> str:
        return "\n    ".join([f"{self.name}: {self.purpose}", *map(str, self.parameters), self.needs])


def names() -> list[str]:
    """The names of the library's queries, sorted."""
    entries = (entry.name for entry in files("graphkit.queries").iterdir())
    return sorted(entry.removesuffix(_SUFFIX) for entry in entries if entry.endswith(_SUFFIX))


def describe(name: str) -> NamedQuery:
    """The query of that name, which may end in `.cypher`."""
    name = name.strip().removesuffix(_SUFFIX)
    if name not in names():
        raise QueryError(f"There is no query named {name!r}. Give Cypher text or one of: {', '.join(names())}.")
    text = files("graphkit.queries").joinpath(name + _SUFFIX).read_text(encoding="utf-8")
    parameters = tuple(
        Parameter(key, kind, json.loads(default or "null"), not (optional or default), meaning)
        for key, kind, optional, default, meaning in _PARAMETER.findall(text)
    )
    return NamedQuery(name, text.splitlines()[0].removeprefix("// "), parameters, _NEEDS.findall(text)[0], text)


def text_parameters(query: str) -> frozenset[str]:
    """The parameters that stay text even when they look like numbers. Cypher text declares none."""
    declared = describe(query).parameters if _is_name(query) else ()
    return frozenset(parameter.name for parameter in declared if parameter.kind in ("text", "time"))


def why_empty(query: str) -> str:
    """What to tell someone whose query gave no rows. Of Cypher text there is nothing to tell."""
    return describe(query).needs if _is_name(query) else ""


def resolve(query: str, parameters: Mapping[str, Any] | None = None) -> tuple[str, dict[str, Any]]:
    """The text and parameters to run, for Cypher text or the name of a query."""
    given = dict(parameters or {})
    if not _is_name(query):
        return query, given
    named = describe(query)
    known = {parameter.name: parameter for parameter in named.parameters}
    try:
        if unknown := given.keys() - known.keys():
            raise ValueError(f"has no parameter {min(unknown)!r}")
        return named.text, {key: _value(parameter, given.get(key)) for key, parameter in known.items()}
    except ValueError as fault:
        listing = "".join(f"\n  {parameter}" for parameter in named.parameters)
        raise QueryError(f"The query {named.name} {fault}. It takes:{listing}") from None


def _value(parameter: Parameter, given: Any) -> Any:
    name, kind = parameter.name, parameter.kind
    if given is None:
        if parameter.required:
            raise ValueError(f"needs the parameter {name!r}")
        return parameter.default
    if not _fits(given, kind):
        raise ValueError(f"needs {kind} for {name!r}, not {given!r}")
    if kind == "integer" and not 0 <= given <= _LARGEST:
        raise ValueError(f"needs a number from 0 to {_LARGEST:,} for {name!r}, not {given}")
    if kind == "time":
        try:
            return datetime.fromisoformat(str(given))
        except ValueError:
            raise ValueError(f"needs a time such as 2015-01-07T11:30 for {name!r}, not {given!r}") from None
    return given


def _is_name(query: str) -> bool:
    return bool(_NAME.fullmatch(query.strip()))


def _fits(value: Any, kind: str) -> bool:
    if kind not in _KINDS:
        return value in kind.split("|")
    return isinstance(value, _KINDS[kind]) and isinstance(value, bool) == (kind == "boolean")
