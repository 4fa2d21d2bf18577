"""Term frequencies over the user's feature dictionaries (the thesis's section 6.2.4.4)."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from scipy import sparse

from graphkit.errors import InputError
from graphkit.models.cleaning import read_list
from graphkit.models.features import Matrix
from graphkit.text.tokens import tokenize


def _lemmas(text: str) -> list[str]:
    """Stop words stay, because a set phrase is often little else."""
    return [word.lemma for word, _, _ in tokenize(text) if word.text.isalnum()]


class Dictionaries:
    """A text's row says which entries it holds, which dictionaries, and each dictionary's hits for a word of text."""

    def __init__(self, entries: Mapping[str, Sequence[str]]) -> None:
        self.entries = entries
        self._found_in: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
        self._lengths: defaultdict[str, set[int]] = defaultdict(set)
        for place, name in enumerate(sorted(entries)):
            for phrase in map(str.split, entries[name]):
                self._found_in[tuple(phrase)].append(place)
                self._lengths[phrase[0]].add(len(phrase))
        self._columns = {phrase: column for column, phrase in enumerate(self._found_in, 2 * len(entries))}

    @classmethod
    def read(cls, folder: Path) -> Self:
        """Each .txt file in the folder is a dictionary, with a word or phrase a line."""
        entries = {}
        for path in folder.expanduser().glob("*.txt"):
            entries[path.stem] = sorted({" ".join(_lemmas(line)) for line in read_list(path)} - {""})
            if not entries[path.stem]:
                raise InputError(f"The dictionary {path} is empty. Give it a word or phrase a line, or remove it.")
        if not entries:
            raise InputError(f"{folder} holds no dictionary. Give a folder of .txt files, a word or phrase a line.")
        return cls(entries)

    def matrix(self, texts: Sequence[str]) -> Matrix:
        rows = sparse.lil_matrix((len(texts), 2 * len(self.entries) + len(self._columns)))
        for row, words in enumerate(map(_lemmas, texts)):
            hits = [
                phrase
                for at, word in enumerate(words)
                for length in self._lengths.get(word, ())
                if at + length <= len(words) and (phrase := tuple(words[at : at + length])) in self._columns
            ]
            for phrase in hits:
                rows[row, self._columns[phrase]] = 1
            for place, count in Counter(place for phrase in hits for place in self._found_in[phrase]).items():
                rows[row, 2 * place], rows[row, 2 * place + 1] = 1, count / len(words)
        return rows.tocsr()
