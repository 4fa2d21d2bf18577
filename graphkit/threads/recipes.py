"""The rumour models, by name."""

from collections.abc import Mapping

import msgspec

from graphkit.errors import InputError
from graphkit.threads.canardeep import ProfileBranch, TextBranch
from graphkit.threads.gnn import Gnn
from graphkit.threads.linear import Linear, Wording


class Recipe(msgspec.Struct, frozen=True):
    members: tuple[Linear | Wording | Gnn | TextBranch | ProfileBranch, ...]
    learned: bool = True
    """Whether the members are joined by a regression, or by the logical OR."""


_FIRST_POST = (
    Linear(words=True, freedom=4.0),
    Linear(vector=True, blocks=("post", "profile")),
    Linear(blocks=("post", "profile")),
    Wording(),
)
_REPLIES = Linear(vector=True, blocks=("post",), replies=True, freedom=4.0)

RECIPES: Mapping[str, Recipe] = {
    "canardeep": Recipe((TextBranch(), ProfileBranch()), learned=False),
    "canardeep-fused": Recipe((TextBranch(), ProfileBranch())),
    "thread-gnn": Recipe((Gnn(),)),
    "first-post": Recipe(_FIRST_POST),
    "whole-thread": Recipe((*_FIRST_POST, _REPLIES)),
    "ensemble": Recipe((*_FIRST_POST, _REPLIES, Gnn())),
}


def recipe_of(model: str | Recipe) -> Recipe:
    if isinstance(model, str) and model not in RECIPES:
        raise InputError(f"There is no rumour model {model!r}. Choose from: {', '.join(RECIPES)}.")
    return RECIPES[model] if isinstance(model, str) else model
