"""`label`."""

import os
from typing import get_args

from graphkit.errors import InputError, needs_extra
from graphkit.labelling.inputs import Source, read_inputs
from graphkit.labelling.results import Embed, Labelling, Method
from graphkit.models.contract import Run
from graphkit.progress import Progress, silent
from graphkit.readers.fields import Options

# Not the shipped encoder, which was trained on the purpose labels that the benchmark scores against.
MODEL = "sentence-transformers/all-MiniLM-L6-v2"
# At 0, a topic shares no word with the seeds. MiniLM gives gibberish and greetings 0.1 to 0.25, and puts under 2% of
# the benchmark's train rows below 0.2.
MIN_SIMILARITY = {"topics": 0.0, "embedding": 0.2}


def _check_options(method: str, topics: int | None, model: object, min_similarity: float | None, seed: int) -> None:
    if method not in get_args(Method):
        raise InputError(f"There is no method {method!r}. Choose topics or embedding.")
    if topics is not None and method != "topics":
        raise InputError("--topics is for the topics method. Give --method topics too.")
    if model is not None and method != "embedding":
        raise InputError("--model is for the embedding method. Leave it out, or give --method embedding.")
    if topics is not None and topics < 2:
        raise InputError(f"--topics is {topics}. Give 2 or more.")
    if min_similarity is not None and not 0 <= min_similarity < 1:
        raise InputError(f"--min-similarity is {min_similarity}. Give a cosine from 0 to under 1.")
    if not 0 <= seed < 2**32:
        raise InputError(f"--seed is {seed}. Give a whole number from 0 to {2**32 - 1}.")


def label(
    corpus: Source,
    seeds: Source,
    *,
    method: Method = "embedding",
    ideology: str | None = None,
    topics: int | None = None,
    model: str | os.PathLike[str] | Embed | None = None,
    min_similarity: float | None = None,
    seed: int = 0,
    device: str = "auto",
    text_column: str | None = None,
    id_column: str | None = None,
    sheet: str | None = None,
    progress: Progress = silent,
) -> Labelling:
    """Give each post the class of the seeds that it is most like, one ideology at a time. The labels are guesses.

    `corpus` and `seeds` are each a file, a data frame, or several files or dicts. A seed has a text and a class.
    `ideology` names a column; by default it is the one called ideology, or else each file is one ideology.
    `model` is a name on the Hugging Face hub, a folder, or a function from texts to vectors.
    """
    _check_options(method, topics, model, min_similarity, seed)
    Run(device=device).checked()
    floor = MIN_SIMILARITY[method] if min_similarity is None else min_similarity
    options = Options(text_column=text_column, id_column=id_column, sheet=sheet)
    posts, examples, problems = read_inputs(corpus, seeds, ideology, options, progress)
    with needs_extra("Labelling"):
        from graphkit.labelling.labeller import NO_TOPICS, Labeller

    def load() -> Embed:
        if callable(model):
            return model
        progress("Loading the embedding model", 0, None)
        with needs_extra("Labelling by embedding"):
            from graphkit.models.sentence_model import SentenceModel

            return SentenceModel(os.fspath(model or MODEL), device, "Or give --model FOLDER, or --method topics.")

    labeller = Labeller(posts, examples, progress)
    if method == "topics":
        table, found = labeller.by_topics(topics, floor, seed)
    else:
        table, found = labeller.by_embedding(load, floor), NO_TOPICS
    if table["label"].null_count() == len(table):
        raise InputError(
            f"No post got a label: none is nearer to one class than to the rest, with a cosine above {floor}. Give "
            "seeds that are like the corpus and differ between classes, or a lower --min-similarity."
        )
    progress("Checking the classes", 0, None)
    checks = labeller.checks(table, seed)
    warnings = tuple(labeller.warnings(table, "topic" if method == "topics" else "post"))
    return Labelling(table.drop("row"), method, tuple(labeller.classes), found, checks, warnings, tuple(problems))
