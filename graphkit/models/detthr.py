"""ThrNet and DetThr as in "Threat Modelling and Detection Using Semantic Network". Needs the `paper` extra."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.resources import files
from itertools import compress
from pathlib import Path
from typing import Any, Self

import numpy as np
import orjson
from numpy.typing import NDArray

from graphkit.detection.results import Evidence
from graphkit.errors import InputError, ModelError
from graphkit.models.cleaning import MOST_EVIDENCE, Placed
from graphkit.models.contract import Examples, Model, Run
from graphkit.networks.counting import count_network
from graphkit.networks.detthr import detthr
from graphkit.networks.network import Network
from graphkit.progress import Progress, silent
from graphkit.text.targets import ENTITY_TYPES, is_target
from graphkit.text.tokens import tokenize
from graphkit.text.wordnet import NEEDS_EXTRA, load_wordnet, synonyms_of

MIN_LOG_ODDS = 0.5  # Within about a point of both the best F1 and the best accuracy on validation rows.
FILE = "detthr.json.gz"
_RULE = "rule.json"
_SURE = 0.76  # The paper's accuracy (its Table 7). Calibration replaces it with the user's own figures.
_REMEMBERED = 200_000  # Texts: a large comparison fits, and an endless stream does not fill the memory.
NO_SURROGATES = dict.fromkeys(range(0xD800, 0xE000), " ")  # spaCy cannot encode half an emoji.
_PARTS_OF_SPEECH = {"V": "v", "J": "a", "R": "r"}


@cache
def load_tagger() -> Any:
    try:
        import spacy

        return spacy.load("en_core_web_sm", exclude=["parser", "lemmatizer", "attribute_ruler"])
    except ImportError:
        raise ModelError(NEEDS_EXTRA) from None
    except OSError:
        raise ModelError("spaCy's model is not installed. Run: python -m spacy download en_core_web_sm") from None


def check_tools() -> None:
    """Raise unless spaCy's model and WordNet are installed."""
    load_tagger()
    load_wordnet()


def placed_terms(texts: Iterable[str]) -> Iterator[list[Placed]]:
    """Each text's tokens for the rule: spaCy's entity types, the target classes, and WordNet's lemmas."""
    wordnet, tagger = load_wordnet(), load_tagger()
    for document in tagger.pipe(text[: tagger.max_length].translate(NO_SURROGATES) for text in texts):
        terms: list[Placed] = []
        for word, start, end in tokenize(document.text):
            if word.term is None:
                continue
            tagged = document.char_span(start, end, alignment_mode="expand")[-1]
            if word.term.isupper():
                terms.append((word.term, start, end))
            elif tagged.ent_type_ not in ENTITY_TYPES:
                # The shortest form is what NLTK's WordNetLemmatizer returns.
                forms = wordnet._morphy(word.text, _PARTS_OF_SPEECH.get(tagged.tag_[:1], "n"))
                terms.append((min(forms, key=len, default=word.text), start, end))
            elif terms and terms[-1][0] == tagged.ent_type_:
                terms[-1] = (*terms[-1][:2], end)
            else:
                terms.append((tagged.ent_type_, start, end))
        yield terms


def paper_terms(texts: Iterable[str]) -> list[list[str]]:
    """`placed_terms` without the places."""
    return [[term for term, _, _ in terms] for terms in placed_terms(texts)]


class Tagged:
    """`paper_terms` with a memory, since spaCy is most of the cost of a comparison."""

    def __init__(self) -> None:
        self._known: dict[str, list[str]] = {}

    @classmethod
    def of(cls, run: Run) -> Self:
        found: Self = run.shared.setdefault(cls, cls())
        return found

    def terms(self, texts: Sequence[str], progress: Progress = silent) -> list[list[str]]:
        if len(self._known) > _REMEMBERED:
            self._known.clear()
        new = [text for text in dict.fromkeys(texts) if text not in self._known]
        for done, (text, terms) in enumerate(zip(new, placed_terms(new), strict=True), 1):
            self._known[text] = [term for term, _, _ in terms]
            progress("Tagging", done, len(new))
        return [self._known[text] for text in texts]


def build_thrnet(
    threats: Sequence[Sequence[str]], others: Sequence[Sequence[str]], *, min_log_odds: float = MIN_LOG_ODDS
) -> Network:
    """Count the threats' network, then drop each word that is not likelier in a threat than in another post.

    Targets always stay. An edge between two of them holds no threat word, and goes.
    """
    in_threats, in_others = (Counter(term for post in posts for term in set(post)) for posts in (threats, others))

    def log_odds(term: str) -> float:
        a, b = in_threats[term] + 0.5, in_others[term] + 0.5
        return math.log(a / (len(threats) + 1 - a)) - math.log(b / (len(others) + 1 - b))

    counted = count_network("detthr", threats)
    terms = {term: stats for term, stats in counted.terms.items() if is_target(term) or log_odds(term) >= min_log_odds}
    edges = {
        pair: stats
        for pair, stats in counted.edges.items()
        if all(term in terms for term in pair) and not all(map(is_target, pair))
    }
    linked = {term for pair in edges for term in pair}
    return Network("detthr", {term: terms[term] for term in linked}, edges)


def with_synonyms(network: Network) -> Network:
    """The network, reached also by every WordNet synonym of its words."""
    return replace(network, synonyms=synonyms_of(network.terms))


@dataclass(frozen=True)
class DetThr(Model):
    """The paper's classifier. It says yes or no, so its scores take two values."""

    network: Network
    verb_first: bool = True
    tagged: Tagged = field(default_factory=Tagged, compare=False, repr=False)

    @classmethod
    def defaults(cls, name: str) -> Mapping[str, Any]:
        return {"synonyms": True, "verb_first": True}

    @classmethod
    def check(cls, name: str, examples: Examples, run: Run) -> None:
        super().check(name, examples, run)
        if len(examples.classes) != 2:
            raise InputError(
                f"DetThr tells two classes apart, and {examples.task} has {len(examples.classes)}. "
                "Choose another model, or a column of yes and no."
            )
        if examples.labels.all() or not examples.labels.any():
            raise InputError("DetThr needs both threats and non-threats among the training rows. Label some of each.")
        check_tools()

    @classmethod
    def fit(cls, name: str, train: Examples, validation: Examples, run: Run) -> Self:
        settings, tagged = cls.settings(name, run), Tagged.of(run)
        posts = tagged.terms(train.texts, run.progress)
        network = build_thrnet(*(list(compress(posts, train.labels == side)) for side in (1, 0)))
        return cls(with_synonyms(network) if settings["synonyms"] else network, settings["verb_first"], tagged)

    def verdicts(self, texts: Sequence[str]) -> list[bool]:
        """Whether the rule calls each text a threat."""
        return [detthr(self.network, terms, verb_first=self.verb_first) for terms in self.tagged.terms(texts)]

    def predict(self, texts: Sequence[str]) -> NDArray[np.float64]:
        second = np.where(self.verdicts(texts), _SURE, 1 - _SURE)
        return np.stack([1 - second, second], 1)

    @property
    def networks(self) -> Mapping[str, Network]:
        return {self.network.name: self.network}

    def evidence(self, text: str) -> Sequence[Evidence]:
        """The edges at each target where the rule fires, the most counted first."""
        placed = next(placed_terms([text]))
        terms = [term for term, _, _ in placed]
        found: dict[tuple[str, str], Evidence] = {}
        for at in (at for at, term in enumerate(terms) if is_target(term)):
            # The blank keeps the end of a longer post from passing for a post of two tokens.
            around = terms if len(terms) == 2 else [*terms[max(at - 1, 0) : at + 3], ""]
            if not detthr(self.network, around, verb_first=self.verb_first):
                continue
            for a, b in ((at - 1, at), (at, at + 1), (at, at + 2)):
                if a >= 0 and b < len(terms) and (pair := (terms[a], terms[b])) in self.network.edges:
                    spans = (placed[a][1:], placed[b][1:])
                    words = tuple(text[start:end] for start, end in spans)
                    found.setdefault(pair, Evidence("edge", words, self.network.edges[pair].weight, spans, pair))
        return sorted(found.values(), key=lambda edge: -edge.weight)[:MOST_EVIDENCE]

    def save(self, folder: Path) -> None:
        (folder / FILE).write_bytes(self.network.to_bytes())
        (folder / _RULE).write_bytes(orjson.dumps({"verb_first": self.verb_first}))

    @classmethod
    def load(cls, folder: Path) -> Self:
        check_tools()
        verb_first = orjson.loads((folder / _RULE).read_bytes())["verb_first"]
        return cls(Network.from_bytes((folder / FILE).read_bytes()), verb_first)

    @classmethod
    def shipped(cls) -> Self:
        """The rule over the network that comes with graphkit."""
        return cls(Network.from_bytes((files("graphkit.graphs") / FILE).read_bytes()))
