"""Every trainable model, by name."""

from importlib import import_module

from graphkit.errors import InputError, needs_extra
from graphkit.models.classical_table import CLASSICAL, THESIS
from graphkit.models.contract import Model

# Each is imported when it is asked for: torch and scikit-learn take seconds, and may not be installed.
_CLASSES = {
    "default": "default.Default",
    "lstm-cnn": "lstm_cnn.LstmCnn",
    "cnn": "cnn.Cnn",
    "lstm": "recurrent.Recurrent",
    "gru": "recurrent.Recurrent",
    "fasttext": "fasttext.FastText",
    "han": "han.Han",
    "canardeep": "canardeep.CanarDeep",
    "tweet-gnn": "tweet_gnn.TweetGnn",
    "detthr": "detthr.DetThr",
    "vader": "sentiment.Sentiment",
    "textblob": "sentiment.Sentiment",
    "cascade": "cascade.Cascade",
} | dict.fromkeys(CLASSICAL, "classical.Classical")

NAMES = tuple(_CLASSES)

GROUPS: dict[str, tuple[str, ...]] = {
    # The cascade needs dictionaries, and labels of its own form.
    "all": tuple(name for name in NAMES if name != "cascade"),
    "thesis": THESIS,
    "miws": ("multinomial-nb", "svm", "random-forest", "xgboost"),
    "thrnet": tuple(
        "detthr multinomial-nb svm random-forest logistic-regression decision-tree xgboost k-neighbors".split()
    ),
    "lstm-cnn-paper": tuple(
        "lstm-cnn cnn lstm gru fasttext k-neighbors multinomial-nb random-forest svm vader".split()
    ),
}
"""The line-up of each paper's comparison."""


def model_class(name: str) -> type[Model]:
    if name not in _CLASSES:
        raise InputError(f"There is no model {name!r}. Choose from: {', '.join(NAMES)}.")
    module, attribute = _CLASSES[name].split(".")
    with needs_extra(f"The model {name}"):
        found: type[Model] = getattr(import_module(f"graphkit.models.{module}"), attribute)
    return found
