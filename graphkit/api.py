"""`detect`, `detect_many` and `load_detector`."""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

from graphkit.detection.combined import Combined
from graphkit.detection.heads import TASKS
from graphkit.detection.loading import load_cascade
from graphkit.detection.results import Detection, Detector
from graphkit.errors import InputError
from graphkit.networks.network import Network
from graphkit.post import Post
from graphkit.readers.fields import text_of

if TYPE_CHECKING:
    from graphkit.models.trained import Trained

AnyPost = str | Post | Mapping[str, Any]


def load_detector(
    *models: "str | os.PathLike[str] | Trained",
    networks: Mapping[str, Network] | None = None,
    thresholds: Mapping[str, float] | None = None,
) -> Detector:
    """The default detector, with other networks or thresholds where they are given.

    Each of `models`, a trained model or its folder, adds its task or takes it over.
    """
    if not models:
        return load_cascade(networks=networks, thresholds=thresholds)
    from graphkit.models.trained import Trained

    trained = [model if isinstance(model, Trained) else Trained.load(model) for model in models]
    own = {model.task: model for model in trained}
    if len({task.casefold() for task in own}) < len(trained):
        raise InputError("Two of the models have the same task. Give one of them, or train one on a renamed column.")
    rest = dict(thresholds or {})
    if unknown := rest.keys() - (tasks := {*TASKS, *own}):
        raise InputError(f"There is no task {min(unknown)!r}. Set a threshold for one of: {', '.join(sorted(tasks))}.")
    trained = [model.with_threshold(rest.pop(task)) if task in rest else model for task, model in own.items()]
    return Combined(load_cascade(networks=networks, thresholds=rest), trained)


@cache
def default_detector() -> Detector:
    """The shipped detector, loaded once."""
    return load_detector()


def _text(post: AnyPost) -> str:
    if isinstance(post, Post):
        return post.text
    if isinstance(post, str | Mapping):
        return Post(post if isinstance(post, str) else text_of(post)).text
    raise InputError(f"A post is a string, a Post or a dict, not {type(post).__name__}. Pass its text.")


def detect(post: AnyPost, *, detector: Detector | None = None) -> Detection:
    """Assess one post.

    >>> detect("I will find you and hurt you").threat.flagged
    True
    """
    return (detector or default_detector()).detect(_text(post))


def detect_many(posts: Iterable[AnyPost], *, detector: Detector | None = None) -> Iterator[Detection]:
    """Assess any number of posts, streamed and in order. Each result equals that of `detect`."""
    if isinstance(posts, str | bytes | Mapping) or not isinstance(posts, Iterable):
        raise InputError(f"detect_many takes several posts, not one {type(posts).__name__}. Call detect instead.")
    return (detector or default_detector()).detect_many(map(_text, posts))
