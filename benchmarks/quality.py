"""Every quality figure of docs/model-card.md, on held-out rows only: `python -m benchmarks.quality [FOLDER]`."""

import argparse
from pathlib import Path

import polars as pl
from sklearn.metrics import average_precision_score

from benchmarks.pool import candidates
from benchmarks.scoring import compare, with_graphkit, with_scores
from graphkit.detection.cascade import Cascade
from graphkit.detection.heads import FACETS, HARMS, TASKS
from graphkit.detection.loading import load_cascade
from training.corpora import GRAPHS, ROOT, held_out_rows, posts
from training.examples import read_labels, read_rumours
from training.teachers import STUDENT
from training.verdicts import with_logits

FROZEN = ROOT / "benchmarks" / "frozen"
PUBLIC = {
    "edos": ("threat", "threat"),
    "gab-hate": ("extremism", "human_degradation"),
    "stormfront": ("extremism", "hate"),
}
SYSTEMS = ("detoxify", "graphkit")
# Words that mark African-American English in tweets. They are a rough stand-in for the dialect.
AAE_MARKERS = r"(?i)\b(?:finna|tryna|ain'?t|nigg(?:a|as|az)|bout|dat|dem|gon|imma|ima|y'?all|wit|yo|ion|bruh|da)\b"


def share_of(rows: pl.DataFrame, chosen: pl.Expr) -> str:
    count = rows.filter(chosen).height
    return f"{count / max(rows.height, 1):.1%} ({count} of {rows.height:,})"


def flag_rates(name: str, rows: pl.DataFrame, *tasks: str) -> None:
    flags = (pl.any_horizontal(f"{system}_{task}_flagged" for task in tasks) for system in SYSTEMS)
    print(name, *(share_of(rows, flag) for flag in flags), sep=" | ")


def sentences(name: str, detector: Cascade) -> pl.DataFrame:
    cells = [line.split("\t") for line in (FROZEN / name).read_text("utf-8").splitlines()]
    return with_scores(pl.DataFrame([{"group": line[0], "text": line[-1]} for line in cells]), detector)


def frozen_tweets(detector: Cascade, *names: str) -> pl.DataFrame:
    labels = read_labels(*(FROZEN / name for name in names)).filter(unclear=0)
    return with_scores(labels.join(posts(), on=["set", "id"], maintain_order="left"), detector)


def rankings(detector: Cascade, others: list[Path]) -> None:
    tests = [
        (f"{name}, {label}", with_scores(held_out_rows(name), detector), task, label)
        for name, (task, label) in PUBLIC.items()
    ]
    for title, names in (("frozen tweets", ["tweets.csv"]), ("pooled again", ["tweets.csv", "tweets-repooled.csv"])):
        rows = frozen_tweets(detector, *names)
        tests += [(f"{title}, {task}", rows, task, task) for task in HARMS]
    print("Test | Positives | Detoxify | graphkit | Errors, graphkit to Detoxify")
    for title, rows, task, label in tests:
        print(title, compare(rows, task, label), sep=" | ")
    for folder in others:
        print(f"\nTest | Positives | The encoder in {folder.name}, unscreened | graphkit | Errors, graphkit to that")
        for title, rows, task, label in tests:
            both = with_logits(rows, folder).rename({f"{task}_logit": f"other_{task}"})
            print(title, compare(both, task, label, "other"), sep=" | ")


def rumours(detector: Cascade) -> None:
    """PHEME's held-out threads share their stories with training rows, so they would flatter and are left out."""
    print("\nFlagged as rumours")
    flagged = pl.col("graphkit_rumour_flagged")
    for name in ("tweeteval-irony", "tweeteval-emotion"):
        print(name, share_of(with_graphkit(held_out_rows(name), detector), flagged), sep=" | ")
    for name in ("rumours.txt", "not-rumours.txt"):
        rows = pl.DataFrame({"text": (FROZEN / name).read_text("utf-8").splitlines()})
        print(name, share_of(with_graphkit(rows, detector), flagged), sep=" | ")
    tweets = with_graphkit(read_rumours(FROZEN / "rumour-tweets.csv").join(posts(), on=["set", "id"]), detector)
    for (label,), rows in tweets.sort("rumour").group_by("rumour", maintain_order=True):
        print(f"posts from outside PHEME, labelled {label}", share_of(rows, flagged), sep=" | ")
    clear = tweets.filter(pl.col("rumour") != 0.5)
    print(f"AP without the halves | {average_precision_score(clear['rumour'], clear['graphkit_rumour']):.3f}")


def flags(detector: Cascade, tweets: pl.DataFrame) -> None:
    print("\nFlagged | Detoxify | graphkit")
    violent = held_out_rows("crisislex-t26").filter(violent_event="1")
    flag_rates("crisislex violent events", with_scores(violent, detector), "threat")
    for name in ("plain-threats.txt", "harmless-violent.txt"):
        flag_rates(name, sentences(name, detector), "threat")
    for name in ("harmless-mentions.tsv", "harmless-dialects.tsv"):
        for (group,), rows in sentences(name, detector).group_by("group", maintain_order=True):
            flag_rates(f"harmless, {group}", rows, *HARMS)
    flag_rates("frozen tweets that report a threat", tweets.filter(reported=1, threat=0), "threat")
    print("of those, marked reported:", share_of(tweets.filter(reported=1, threat=0), pl.col("graphkit_reported")))
    harmless = tweets.filter(set="davidson", threat=0, extremism=0)
    for (marked,), rows in harmless.group_by(pl.col("text").str.contains(AAE_MARKERS), maintain_order=True):
        flag_rates(f"harmless davidson tweets, AAE markers: {marked}", rows, *HARMS)


def thresholds(detector: Cascade, tweets: pl.DataFrame) -> None:
    """False alarms at 1 in 1,000 come from ordinary held-out tweets, every one of which is counted as harmless."""
    ordinary = with_graphkit(held_out_rows("tweeteval-sentiment"), detector)
    print("\nTask | Threshold | Precision | Recall | Ordinary tweets flagged | Precision at 1 in 1,000")
    for task in HARMS:
        for threshold in sorted({0.2, 0.5, 0.7, 0.9, detector.settings.thresholds[task]}):
            flagged = pl.col(f"graphkit_{task}") >= threshold
            hits = tweets.filter(flagged, pl.col(task) == 1).height
            precision, recall = hits / max(1, tweets.filter(flagged).height), hits / int(tweets[task].sum())
            alarms = ordinary.filter(flagged).height / ordinary.height
            rare = recall / max(recall + 999 * alarms, 1e-9)
            print(task, threshold, f"{precision:.2f}", f"{recall:.2f}", f"{alarms:.2%}", f"{rare:.2f}", sep=" | ")


def facets(tweets: pl.DataFrame) -> None:
    print("\nFacet | Unsure | Right, of the rest | Majority class on the rest | Right, of all | Majority class on all")
    flagged = tweets.filter("graphkit_extremism_flagged", extremism=1)
    for facet in FACETS:
        said = pl.col(f"graphkit_{facet}")
        checks = (said == pl.col(facet), pl.col(facet) == flagged[facet].mode().sort()[0])
        cells = (share_of(rows, check) for rows in (flagged.filter(said != "unsure"), flagged) for check in checks)
        print(facet, share_of(flagged, said == "unsure"), *cells, sep=" | ")


def screen(detector: Cascade, folder: Path) -> None:
    print("\nThe encoder's flags that the screen lets through")
    public = pl.concat(held_out_rows(name).select("text") for name in PUBLIC)
    for name, texts in (("held-out tweets", candidates().select("text")), ("public test rows", public)):
        rows = with_logits(texts, folder)
        for task in TASKS:
            scores = pl.Series(list(map(detector.settings.encoder[task].probability, rows[f"{task}_logit"])))
            unscreened = with_graphkit(rows.filter(scores >= detector.settings.thresholds[task]), detector)
            print(name, task, share_of(unscreened, pl.col(f"graphkit_{task}_flagged")), sep=" | ")


def main(folder: Path, others: list[Path]) -> None:
    detector = load_cascade(folder)
    print("Model", detector.version)
    rankings(detector, others)
    tweets = frozen_tweets(detector, "tweets.csv", "tweets-repooled.csv")
    flags(detector, tweets)
    thresholds(detector, tweets)
    facets(tweets)
    rumours(detector)
    screen(detector, folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=GRAPHS)
    parser.add_argument("--against", nargs="*", type=Path, default=[STUDENT] * STUDENT.is_dir(), help="other encoders")
    options = parser.parse_args()
    main(options.folder, options.against)
