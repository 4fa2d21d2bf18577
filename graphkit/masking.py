"""The pseudonyms of the accounts and posts that a pseudonymised export is asked about."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from graphkit.graph.options import ViewOptions
from graphkit.store.pseudonyms import Pseudonyms
from graphkit.workspace import Workspace


class Masking:
    """Whoever exports knows only the real names and ids, and the graph that is exported has none of them."""

    def __init__(self, space: Workspace) -> None:
        self._space = space
        self._pseudonyms = Pseudonyms(space.record().secret)

    def parameters(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Those called `account` and `post`, and any @name. Another could be a word that is also someone's name."""
        masks = {"account": self._account, "post": self._post}
        masked = dict(values)
        for name, value in values.items():
            if isinstance(value, str) and name in masks:
                masked[name] = masks[name](value)
            elif isinstance(value, str) and value.startswith("@"):
                masked[name] = f"@{self._pseudonyms.name(value)}"
        return masked

    def options(self, options: ViewOptions) -> ViewOptions:
        only, compare = (group and self._group(group) for group in (options.only, options.compare))
        return replace(options, only=only, compare=compare, against=self._group(options.against))

    def _group(self, group: str) -> str:
        kind, _, names = str(group).partition(":")
        mask = {"account": self._account, "thread": self._post, "source": self._source}.get(kind)
        return f"{kind}:{','.join(mask(name.strip()) for name in names.split(','))}" if mask else group

    def _post(self, key: str) -> str:
        """Both graphs have the same posts in the same order."""
        real, masked = (self._space.plain(masked).nodes["Post"] for masked in (False, True))
        for column in ("id", "source_id"):
            if (row := real[column].index_of(key)) is not None:
                return str(masked[column][row])
        return key

    def _source(self, name: str) -> str:
        ids = self._space.plain().nodes["Post"]["id"]
        found = ids.filter(ids.str.starts_with(f"{name}:"))
        return self._post(found[0]).partition(":")[0] if len(found) else name

    def _account(self, name: str) -> str:
        real, masked = (self._space.plain(masked) for masked in (False, True))
        if name in masked.nodes["Account"]["id"]:
            return name
        if len(written := real.edges["POSTED"].filter(source=name)["target"]):
            return str(masked.edges["POSTED"].filter(target=self._post(written[0]))["source"][0])
        named = real.nodes["Account"].filter(id=name)["name"].drop_nulls()
        return self._pseudonyms.name(named[0] if len(named) else name)
