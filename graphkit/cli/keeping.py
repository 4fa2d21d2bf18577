"""The commands that change what a project holds about people: review and erase."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

import graphkit
from graphkit.cli.options import Folder, Format, Models, NetworksFrom, Thresholds, detector_loader
from graphkit.cli.terminal import note, print_rows, printable, progress_bars
from graphkit.errors import InputError

if TYPE_CHECKING:
    from graphkit.project import Project

_PROBLEMS_SHOWN = 50


def note_dropped(project: "Project", folder: Path) -> None:
    if project.needs_embedding():
        note(
            "Similar posts, similar accounts and thread scores no longer fit the posts, and were dropped. "
            f"Run: graphkit embed {folder}"
        )


def _ask(project: "Project", only: str | None, reviewer: str | None) -> int:
    """Go through the flags that have no verdict. Each answer is kept at once."""
    from graphkit.review import read_verdict

    queue, kept = project.queue(), 0
    tasks = [project.task(only)] if only else project.flagged()
    for row in queue.iter_rows(named=True):
        for task in (task for task in tasks if row[f"{task}_flagged"] and not row[f"{task}_verdict"]):
            aimed = f", aimed at {row['targets']}" if row["targets"] else ""
            print("", printable(f"{row['id']} by {row['author'] or 'an unknown author'}{aimed}"), sep="\n")
            print(printable(row["text"]))
            while True:
                print(f"{task} {row[task]:.2f}? [y]es, [n]o, [?] unsure, [s]kip, [q]uit: ", end="", flush=True)
                answer = (sys.stdin.readline() or "q").strip().lower()
                if answer in ("q", "quit"):
                    return kept
                if answer in ("s", "skip"):
                    break
                try:
                    verdict = read_verdict(answer)
                except InputError as error:
                    note(str(error))
                    continue
                project.review(row["id"], task, verdict, reviewer=reviewer)
                kept += 1
                break
    return kept


def review(
    folder: Folder,
    sheet: Annotated[Path | None, Option("--from", metavar="FILE", help="Take in an edited flagged.csv.")] = None,
    post: Annotated[str | None, Option(metavar="ID", help="Judge this post, with --verdict.")] = None,
    verdict: Annotated[str | None, Option(help="yes, no or unsure.")] = None,
    task: Annotated[str | None, Option(help="By default each task that a post is flagged for.")] = None,
    remark: Annotated[str | None, Option("--note", help="A remark on the post.")] = None,
    reviewer: Annotated[str | None, Option(metavar="NAME", help="By default your login.")] = None,
    listing: Annotated[bool, Option("--list", help="Show every verdict and note so far.")] = False,
    form: Format = "table",
) -> None:
    """Keep a person's verdicts. With no option, it asks about each flag in turn."""
    if sum(map(bool, (sheet, post, listing))) > 1 or (post is None) != (verdict is None) or (remark and not post):
        raise InputError("Give --from FILE, or --post ID with --verdict, or --list, or none of them.")
    with graphkit.Project(folder) as project:
        if listing:
            print_rows(project.reviews().to_dicts(), form)
            return
        if sheet:
            reviewed = project.import_reviews(sheet, reviewer=reviewer)
            for problem in reviewed.problems[:_PROBLEMS_SHOWN]:
                note(problem)
            summary = f"Kept {reviewed.new:,} new verdicts and notes, with {len(reviewed.problems):,} problems"
        elif post and verdict:
            if task is None:
                rows = project.queue().filter(id=post).to_dicts()
                flagged = [name for name in project.flagged() for row in rows if row[f"{name}_flagged"]]
                if len(flagged) != 1:
                    raise InputError(f"{post} is flagged for {' and '.join(flagged) or 'nothing'}. Give --task.")
                (task,) = flagged
            project.review(post, task, verdict, reviewer=reviewer, note=remark)
            summary = printable(f"Kept the verdict on {post}")
        else:
            summary = f"\nKept {_ask(project, task, reviewer):,} verdicts"
        if not project.update_queue():
            note(f"{folder / 'flagged.csv'} holds edits that are not on record, so it was left as it is.")
    print(summary)
    note(f"To see the verdicts in the report, run: graphkit export {folder} report --out {folder / 'report.html'}")


def erase(
    folder: Folder,
    account: Annotated[str, Option(metavar="NAME", help="The account's name, or its id in the graph.")],
    models: Models = None,
    thresholds: Thresholds = None,
    networks_from: NetworksFrom = None,
) -> None:
    """Remove an account for good: its posts, and the copies and mentions of them."""
    detector = detector_loader(models, thresholds, networks_from)()
    with progress_bars() as progress, graphkit.Project(folder, detector=detector, progress=progress) as project:
        erasure = project.erase(account)
        note_dropped(project, folder)
    print(f"Erased {erasure.posts:,} posts, and redacted {erasure.redacted:,} others")
    for path in erasure.removed:
        print(printable(f"Removed {path}. Export it again if you need it"))
    for path in erasure.unchecked:
        note(f"{path} is not a file as graphkit wrote it, so it was left as it is.")
    note("A Neo4j server keeps its copy until the next sync, and files outside the project are not changed.")
