"""Giving each of a record's posts its vector."""

from collections import defaultdict
from dataclasses import replace

from graphkit.models.contract import Run
from graphkit.models.post_vectors import plain_words, post_vectors
from graphkit.progress import Progress
from graphkit.store.record import Record
from graphkit.store.vectors import posts_without_vectors, save_post_vectors

_SAVE_EVERY = 8192  # Texts. A stopped run loses under a minute, and loading the model again costs little beside that.


def embed_posts(record: Record, run: Run) -> int:
    """Only the posts that lack a vector are read, and copies once. Returns how many lacked one."""
    with record.transaction() as connection:
        waiting = posts_without_vectors(connection)
    copies = defaultdict[str, list[tuple[int, str]]](list)
    for post in waiting:
        copies[plain_words(post[1])].append(post)
    wordings = list(copies)

    def after(start: int) -> Progress:
        return lambda step, done, total: run.progress(step, start + done, len(wordings))

    for start in range(0, len(wordings), _SAVE_EVERY):
        part = wordings[start : start + _SAVE_EVERY]
        vectors = post_vectors([copies[words][0][1] for words in part], replace(run, progress=after(start)))
        rows = (
            (key, bool(words), vector) for words, vector in zip(part, vectors, strict=True) for key, _ in copies[words]
        )
        with record.transaction("IMMEDIATE") as connection:
            save_post_vectors(connection, rows)
    return len(waiting)
