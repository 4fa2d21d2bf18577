"""What a user can tell the readers."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    """Each is found by the readers where it is left out."""

    text_column: str | None = None
    id_column: str | None = None
    author_column: str | None = None
    time_column: str | None = None
    reply_column: str | None = None
    day_first: bool | None = None
    sheet: str | None = None

    def columns(self) -> dict[str, str]:
        """The columns that the user named, by field."""
        named = {
            "text": self.text_column,
            "id": self.id_column,
            "author": self.author_column,
            "time": self.time_column,
            "reply": self.reply_column,
        }
        return {field: name for field, name in named.items() if name}


USUAL = Options()
