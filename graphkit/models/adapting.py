"""Teaching the shipped detector a user's labels."""

import random
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from graphkit.detection.cascade import Cascade
from graphkit.detection.encoder import Encoder, encoder_words
from graphkit.detection.heads import BINARY, COLUMNS, TASKS, network_of, watched_heads
from graphkit.detection.loading import load_cascade
from graphkit.detection.settings import Calibration, Settings
from graphkit.errors import InputError
from graphkit.models.calibration import platt
from graphkit.models.contract import Examples, Run
from graphkit.models.descent import batch_on, device_of
from graphkit.models.fine_tuning import EQUAL_FACETS, UNKNOWN, Lessons, as_targets, fine_tune, pieces_of, vary
from graphkit.models.neural import seeded
from graphkit.models.transformer import Transformer, export
from graphkit.models.weighing import screen_of, suspicion, weigh_network
from graphkit.networks.counting import count_network
from graphkit.networks.lookup import Lookup
from graphkit.text.tokens import Token, passages, terms, tokenize

_LEAST_STEPS = 60  # With fewer, new heads learned little from a hundred rows.
_FLAGS_FOR_A_SCREEN = 100  # Among fewer validation rows, the lowest 2% is one post or none.
_NO_SCREEN = -1e9


def check(run: Run, *, epochs: int, rate: float) -> None:
    device_of(run)
    if epochs < 0 or not 0 < rate < 1:
        raise InputError("default needs a rate between 0 and 1, and epochs above 0, or 0 to choose by the rows.")


def _heads(examples: Examples) -> tuple[tuple[str, ...], NDArray[np.float32]]:
    """The tasks that the labels stand for, and each row's truth. Three or more classes are a task each."""
    if len(examples.classes) == 2:
        return (examples.task,), examples.labels[:, None].astype(np.float32)
    places = range(len(examples.classes))
    return tuple(f"{examples.task}-{place}" for place in places), np.eye(len(places), dtype=np.float32)[examples.labels]


def _chosen_passages(examples: Examples, encoder: Encoder, column: int | None) -> list[Sequence[Token]]:
    """The passage that stands for each text: where the task is known, the one that scores highest."""
    cut = [list(passages(tokenize(text))) for text in examples.texts]
    if column is None:
        return [parts[0] for parts in cut]
    return [parts[encoder.logits([part] for part in parts)[:, column].argmax() if parts[1:] else 0] for parts in cut]


def adapt(train: Examples, validation: Examples, run: Run, *, epochs: int, rate: float) -> Cascade:
    """For a task of the shipped detector, go on from that head and network. Any other task gets new ones."""
    shipped = load_cascade()
    tasks, _ = _heads(train)
    column = BINARY.index(train.task) if tasks[0] in TASKS else None
    heads, columns = (tasks, list(range(len(tasks)))) if column is None else (BINARY, [column])
    chosen, held = (_chosen_passages(rows, shipped.encoder, column) for rows in (train, validation))

    tokenizer = Tokenizer.from_str(shipped.encoder.tokenizer)

    def targets_of(rows: Examples, read: Sequence[Sequence[Token]], *, remember: bool) -> NDArray[np.float32]:
        blank = np.full((len(rows), len(COLUMNS) - len(BINARY) + len(heads)), UNKNOWN, np.float32)
        # The outputs that the user does not label are held to what they were.
        targets = as_targets(shipped.encoder.logits([part] for part in read)) if remember else blank
        targets[:, columns] = _heads(rows)[1]
        return targets

    taught = targets_of(train, chosen, remember=column is not None)
    words, held_words = ([list(encoder_words(passage).values()) for passage in read] for read in (chosen, held))

    def varied(epoch: int) -> Lessons:
        chance = random.Random(f"{run.seed} {epoch}")
        return Lessons(pieces_of((vary(passage, (), chance) for passage in words), tokenizer), taught)

    device = device_of(run)
    batch = min(128, batch_on(device, 32 if len(train) > 2000 else 16, len(train)))
    with seeded(run.seed, device):
        # The referee is the more accurate, but knows nothing of rumours.
        start = shipped.encoder.referee if train.task != "rumour" else None
        model = Transformer.from_onnx((start or shipped.encoder).model)
        model.freeze(0)
        if column is None:
            model.new_heads(len(heads))
        fine_tune(
            model,
            varied,
            run,
            epochs=epochs or max(2, -(-_LEAST_STEPS * batch // len(train))),
            rate=rate,
            facet_weights={} if column is None else EQUAL_FACETS,
            batch=batch,
            validation=Lessons(pieces_of(held_words, tokenizer), targets_of(validation, held, remember=False)),
        )
    run.progress("Weighing the networks", 0, len(tasks))
    encoder = Encoder(export(model), shipped.encoder.tokenizer)
    plain = Calibration(1.0, 0.0)
    base = shipped.settings if column is not None else Settings({}, {}, dict.fromkeys(heads, plain), {})
    posts = [terms(passage) for passage in chosen]
    logits, held_logits = (encoder.logits([part] for part in read) for read in (chosen, held))
    networks, screens, calibrations = {}, {}, {}
    for place, (task, output) in enumerate(zip(tasks, columns, strict=True)):
        name = network_of(task)
        watched = list(map(heads.index, watched_heads(task) if column is not None else [task]))
        wanted = suspicion(logits[:, watched].max(1), taught[:, output])
        networks[name] = weigh_network(count_network(name, posts), posts, wanted, shipped.networks.get(name))
        sums = Lookup(networks[name]).find(list(map(terms, held))).sums[:, 0]
        truth = _heads(validation)[1][:, place]
        flags = sums[(held_logits[:, output] > 0) | (truth == 1)]
        screens[task] = screen_of(flags) if len(tasks) == 1 and len(flags) >= _FLAGS_FOR_A_SCREEN else _NO_SCREEN
        calibrations[task] = platt(sums, truth)
        run.progress("Weighing the networks", place + 1, len(tasks))
    settings = replace(
        base,
        screens=screens,
        skims={},  # The shipped skimmer guesses the shipped encoder, not this one.
        networks=calibrations,
        encoder={**base.encoder, **dict.fromkeys(tasks, plain)},
        thresholds={**base.thresholds, **dict.fromkeys(tasks, 0.5)},
    )
    return Cascade(networks, encoder, settings)
