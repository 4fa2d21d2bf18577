"""`graphkit embed`."""

import os
from pathlib import Path
from typing import Annotated

from typer import Option

import graphkit
from graphkit.cli.options import Device, Folder
from graphkit.cli.terminal import note, printable, progress_bars
from graphkit.errors import InputError


def embed(
    folder: Folder,
    labels: Annotated[
        Path | None, Option(metavar="FILE", help="A table of account and label, for the account model to learn.")
    ] = None,
    predictions: Annotated[
        Path | None, Option(metavar="FILE", help="With --labels, a .csv file for each account's score in each class.")
    ] = None,
    neighbours: Annotated[
        int, Option("--neighbours", "--neighbors", help="How many to keep for each post and account.")
    ] = 5,
    retrain: Annotated[bool, Option("--retrain", help="Train the account model again, though one is saved.")] = False,
    epochs: Annotated[int | None, Option(help="Train it for so many. By default, the fewer the more ties.")] = None,
    seed: Annotated[int | None, Option(help="Train it with these random numbers. By default 0.")] = None,
    device: Device = "auto",
) -> None:
    """Find the posts and accounts that are most alike, and score the threads for rumours."""
    from graphkit.export.files import check_destination
    from graphkit.export.spreadsheet import write_csv

    if predictions:
        if predictions.suffix.lower() != ".csv":
            raise InputError(f"Cannot write {predictions}: predictions are CSV. Use a name that ends in .csv.")
        check_destination(predictions)
        if predictions.resolve().is_relative_to(folder.resolve()):
            raise InputError(f"A project keeps no account's label. Give --predictions a file outside {folder}.")
    # transformers would draw its bars over ours.
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    with progress_bars() as progress, graphkit.Project(folder, progress=progress) as project:
        done = project.embed(
            labels=labels,
            predict=bool(predictions),
            neighbours=neighbours,
            retrain=retrain,
            epochs=epochs,
            seed=seed,
            device=device,
        )
    for remark in done.notes:
        note(remark)
    print(
        f"Embedded {done.posts:,} posts ({done.new_posts:,} new) and {done.accounts:,} accounts, "
        f"and scored {done.threads:,} threads"
    )
    if done.accounts:
        print("Trained the account model" if done.trained else "Used the saved account model")
    if done.roc_auc is not None:
        print(f"ROC-AUC on a fifth of the labels, held back: {done.roc_auc:.3f} (0.5 is chance)")
    if predictions and done.predictions is not None:
        write_csv(done.predictions, predictions)
        print(printable(f"Wrote {predictions}: each score is a machine's guess, and the project keeps none of them"))
