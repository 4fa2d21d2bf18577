"""The pseudonyms of the accounts and posts that a question names."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import polars as pl

from graphkit.graph.options import ViewOptions
from graphkit.graph.schema import PropertyGraph
from graphkit.store.pseudonyms import Pseudonyms
from graphkit.workspace import Workspace


class Masking:
    """Whoever asks knows the real names and ids, which a pseudonymous project or a `masked` graph does not hold.

    For any other graph it changes nothing.
    """

    def __init__(self, space: Workspace, *, masked: bool = False) -> None:
        record = space.record()
        self._space, self._masked, self._needed = space, masked, masked or record.pseudonymous
        self._pseudonyms = Pseudonyms(record.secret)

    def parameters(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Those called `account` and `post`, and any @name. Another could be a word that is also someone's name."""
        masks = {"account": self._account, "post": self._post}
        masked = dict(values)
        for name, value in values.items() if self._needed else ():
            if isinstance(value, str) and name in masks:
                masked[name] = masks[name](value)
            elif isinstance(value, str) and value.startswith("@"):
                masked[name] = f"@{self._pseudonyms.name(value)}"
        return masked

    def options(self, options: ViewOptions) -> ViewOptions:
        if not self._needed:
            return options
        only, compare = (group and self._group(group) for group in (options.only, options.compare))
        return replace(options, only=only, compare=compare, against=self._group(options.against))

    def _graphs(self) -> tuple[PropertyGraph, PropertyGraph]:
        """The graph as it is stored, and under pseudonyms. Both have the same posts in the same order."""
        return self._space.plain(), self._space.plain(self._masked)

    def _group(self, group: str) -> str:
        kind, _, names = str(group).partition(":")
        mask = {"account": self._account, "thread": self._post, "source": self._source}.get(kind)
        return f"{kind}:{','.join(mask(name.strip()) for name in names.split(','))}" if mask else group

    def _source(self, name: str) -> str:
        """A table's name is masked, and a platform's is not."""
        masked = self._pseudonyms.of("file", name)
        return masked if self._graphs()[1].nodes["Post"]["id"].str.starts_with(f"{masked}:").any() else name

    def _id(self, key: str) -> str:
        """A post's or an account's id, worked out for a project that has no real ones to look it up by."""
        source, _, own = key.partition(":")
        own = f"@{self._pseudonyms.name(own)}" if own.startswith("@") else self._pseudonyms.of("id", own)
        return f"{self._source(source)}:{own}"

    def _post(self, key: str) -> str:
        stored, masked = (graph.nodes["Post"] for graph in self._graphs())
        for column, hashed in (("id", self._id(key)), ("source_id", self._pseudonyms.of("id", key))):
            if len(rows := stored[column].is_in([key, hashed]).arg_true()):
                return str(masked[column][rows[0]])
        return key

    def _account(self, name: str) -> str:
        stored, masked = self._graphs()
        if len(known := masked.nodes["Account"].filter(pl.col("id").is_in([name, self._id(name)]))):
            return str(known["id"][0])
        if len(written := stored.edges["POSTED"].filter(source=name)["target"]):
            return str(masked.edges["POSTED"].filter(target=self._post(written[0]))["source"][0])
        named = stored.nodes["Account"].filter(id=name)["name"].drop_nulls()
        return self._pseudonyms.name(named[0] if len(named) else name)
