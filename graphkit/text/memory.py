"""Remembering what was made of each short string."""

from collections.abc import Callable

_MOST, _SHORT = 1 << 17, 64  # So many strings of under so many characters.


class Memory[Value](dict[str, Value]):
    """`memory[text]` is `work(text)`. It is quicker than `lru_cache`, which also gives the collector more to visit."""

    def __init__(self, work: Callable[[str], Value], passing: tuple[str, ...] = ()) -> None:
        """Strings that begin with one of `passing` are not kept."""
        self._work, self._passing = work, passing

    def __missing__(self, text: str) -> Value:
        value = self._work(text)
        if len(text) < _SHORT and not text.startswith(self._passing):
            if len(self) >= _MOST:
                self.clear()
            self[text] = value
        return value
