"""Working through a stream of texts a batch at a time, on every core, with the results in order."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

_MOST_CHARACTERS = 25_000  # About 200 tweets, over which the cost of each array operation is spread.
_PATIENCE = 0.1  # Seconds. A batch that has taken longer to fill ends with the next text, and is waited for.


def cores() -> int:
    return os.process_cpu_count() or 1


def _batches(texts: Iterable[str]) -> Iterator[tuple[list[str], bool]]:
    """Each batch, and whether the source is slow. The first ones are small, so that a short list fills the cores."""
    batch, room, size, began = list[str](), 0, 1, time.monotonic()
    try:
        for text in texts:
            batch.append(text)
            room -= len(text) + 10
            if (slow := time.monotonic() - began > _PATIENCE) or room <= 0:
                yield batch, slow
                room = size = min(2 * size + 100, _MOST_CHARACTERS)
                batch, began = [], time.monotonic()
    except Exception:
        # A bad post must not cost the results of those before it.
        yield batch, True
        raise
    yield batch, True


def in_batches[Result](work: Callable[[Sequence[str]], Iterable[Result]], texts: Iterable[str]) -> Iterator[Result]:
    """Copies within a batch are worked on once."""

    def once_each(batch: list[str]) -> list[Result]:
        distinct = list(dict.fromkeys(batch))
        return list(map(dict(zip(distinct, work(distinct), strict=True)).__getitem__, batch))

    # Twice the cores, because a thread that waits for the interpreter leaves its core idle.
    threads, waiting = 2 * cores(), deque[Future[list[Result]]]()
    pool = ThreadPoolExecutor(threads)
    try:
        for batch, hurry in _batches(texts):
            waiting.append(pool.submit(once_each, batch))
            while waiting and (hurry or len(waiting) > 2 * threads or waiting[0].done()):
                yield from waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
