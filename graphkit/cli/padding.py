"""The command that proposes padding words."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from graphkit.cli.options import TextColumn
from graphkit.cli.terminal import note, print_problems, printable


def padding(
    file: Annotated[Path, Argument(help="A file of posts.")],
    out: Annotated[Path, Option(help="A new text file for the list.")] = Path("padding.txt"),
    text_column: TextColumn = None,
) -> None:
    """Propose frequent words that are beside the subject, as a list to edit and give to --set padding=FILE."""
    from graphkit.models.cleaning import propose_padding, words, write_padding
    from graphkit.readers.fields import Options
    from graphkit.readers.files import Problem, read_sources

    problems: list[Problem] = []
    # No time is used, so a doubtful one need not stop the file.
    sources = read_sources(file, Options(text_column, day_first=True), problems.append)
    proposed = propose_padding(words(post.text, "clean") for source in sources for post in source.posts)
    print_problems([problem for problem in problems if problem.skipped])
    write_padding(out, proposed)
    print(printable(str(out)))
    note(f"Proposed {len(proposed):,} words. Edit the list, then give it with --set padding={out}")
