"""The models to compare, each with its settings, and whether they can do the task."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from graphkit.errors import GraphkitError, InputError, needs_extra
from graphkit.models.catalogue import GROUPS, NAMES, model_class
from graphkit.models.contract import Examples, Run


@dataclass(frozen=True)
class Entrant:
    """One row of a comparison."""

    model: str
    settings: Mapping[str, Any]
    """The user's, as far as this model has them."""
    swept: tuple[str, ...] = ()
    named: bool = True
    """False where it came with a group, and may be left out."""

    @property
    def title(self) -> str:
        shown = {key: value if isinstance(value, str) else json.dumps(value) for key, value in self.settings.items()}
        return " ".join([self.model, *(f"{key}={shown[key]}" for key in self.swept)])


def _chosen(models: str | Iterable[str]) -> dict[str, bool]:
    """Each model, and whether it was asked for by name."""
    given = models if isinstance(models, str) else ",".join(map(str, models))
    asked = given.lower().replace(",", " ").split()
    for name in asked or [""]:
        if name not in NAMES and name not in GROUPS:
            raise InputError(
                f"There is no model {name!r}. Choose from: {', '.join(NAMES)}; or a group: {', '.join(GROUPS)}."
            )
    return {model: model in asked for name in asked for model in GROUPS.get(name, (name,))}


def line_up(
    models: str | Iterable[str], settings: Mapping[str, Any], sweep: Mapping[str, Sequence[Any]]
) -> tuple[list[Entrant], dict[str, str]]:
    """The entrants, and why any model of a group cannot be loaded."""
    for key, values in sweep.items():
        if key in settings:
            raise InputError(f"{key} is in both --set and --sweep. Give it once.")
        if isinstance(values, str) or not isinstance(values, Sequence) or not values:
            raise InputError(f"The sweep of {key} is {values!r}. Give a list of values.")
    entrants: dict[str, Entrant] = {}
    absent: dict[str, str] = {}
    known: set[str] = set()
    for model, named in _chosen(models).items():
        try:
            defaults = model_class(model).defaults(model)
        except GraphkitError as error:
            if named:
                raise
            absent[model] = str(error)
            continue
        known.update(defaults)
        fixed = {key: value for key, value in settings.items() if key in defaults}
        swept = tuple(key for key in sweep if key in defaults)
        for values in product(*(sweep[key] for key in swept)):
            entrant = Entrant(model, fixed | dict(zip(swept, values, strict=True)), swept, named)
            entrants[entrant.title] = entrant
    if unknown := [key for key in (*settings, *sweep) if key not in known]:
        raise InputError(
            f"No chosen model has the setting {unknown[0]!r}. They have: {', '.join(sorted(known)) or 'none'}."
            + "".join(f"\n{reason}" for reason in list(absent.values())[:1])
        )
    return list(entrants.values()), absent


def able(entrants: Sequence[Entrant], train: Examples, run: Run) -> tuple[list[Entrant], dict[str, str]]:
    """Those that can learn this task, and why the others cannot."""
    passed, refused = [], {}
    for entrant in entrants:
        try:
            with needs_extra(f"The model {entrant.model}"):
                model_class(entrant.model).check(entrant.model, train, replace(run, settings=entrant.settings))
        except GraphkitError as error:
            if entrant.named:
                raise
            refused[entrant.title] = str(error)
        else:
            passed.append(entrant)
    # A value that every model with that setting refuses is a slip, and the other models' hours would be wasted.
    accepted = {repr(item) for entrant in passed for item in entrant.settings.items()}
    for entrant in entrants:
        if not accepted.issuperset(map(repr, entrant.settings.items())):
            raise InputError(refused[entrant.title])
    return passed, refused
