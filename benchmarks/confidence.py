"""Do probabilities, promises and intervals hold? confidence.py FOLDER [--corpora ...] [--draws N]

Each draw labels 750 random rows of a corpus's training file, and holds back up to 3,000 others.
Every second draw is also given 1,000 of those as unlabelled text, as a file with blank labels
gives them. With outside.csv and train_10.csv, a corpus also tests the telling of outside texts.
"""

import argparse
from itertools import compress, product
from pathlib import Path

import numpy as np
import pandas as pd
from corpora import as_sample, read
from joblib import Parallel, delayed
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score

from termkernel.confidence.calibrator import Confidence
from termkernel.confidence.scorecard import Scorecard
from termkernel.decision import CERTAIN
from termkernel.methods.definitions import define_method
from termkernel.model.model import Model
from termkernel.model.training import train_model
from termkernel.settings.load import load_settings
from termkernel.views.sample import Sample

HELD_BACK = 3000
TESTED = 2000
UNLABELLED = 1000
PROMISED = 0.95
SETTINGS = load_settings({})


def fitted(name: str, whole: Sample, rows: np.ndarray, unlabelled: np.ndarray) -> Model:
    """As `fit` would: it knows only the classes and the texts that it is given."""
    take = whole.texts.take
    shown = whole.labels[rows].any(axis=0)
    sample = Sample(
        take(rows),
        whole.labels[rows][:, shown],
        list(compress(whole.categories, shown)),
        whole.single_label,
        take(np.r_[rows, unlabelled]),
        take(unlabelled),
    )
    return train_model(define_method(name, SETTINGS), sample, SETTINGS, accuracy=PROMISED)


def predicted(model: Model, whole: Sample, rows: np.ndarray) -> tuple[Scorecard, Confidence]:
    own, _, _, confidence = model.predict(whole.texts.take(rows))
    decisions = np.full(whole.labels[rows].shape, -CERTAIN)
    decisions[:, np.isin(whole.categories, model.categories)] = own
    assert confidence
    card = Scorecard(decisions, whole.labels[rows], whole.categories, whole.single_label, rows)
    return card, confidence


def held_back_scores(model: Model, card: Scorecard, confidence: Confidence) -> dict[str, float]:
    assert model.expected is not None
    found = card.figures()
    scores = {"error": card.reliability(confidence.of_prediction)["error"]}
    scores["answered"] = confidence.is_answered.mean()
    scores["kept"] = (
        not confidence.is_answered.any() or card.is_right[confidence.is_answered].mean() >= PROMISED
    )
    for name in ("accuracy", "macro_f1"):
        expected = model.expected[name]
        scores[f"{name} covered"] = expected["low"] <= found[name]["value"] <= expected["high"]

    rectifier = model.require_calibrator("").rectifier
    rows = len(card.truth)
    assert rectifier
    shares = rectifier.prevalence(confidence.probabilities.sum(axis=0), rows, rows)
    _, low, high, _ = np.array(shares, float).T
    truth = card.truth[:, np.isin(card.categories, model.categories)].mean(axis=0)
    counts = (rectifier.labelled * rectifier.rows).round().astype(int)
    alone = [
        binomtest(count, int(rectifier.rows)).proportion_ci(method="wilson") for count in counts
    ]
    scores["shares covered"] = ((low <= truth) & (truth <= high)).mean()
    return scores | {"width ratio": (high - low).sum() / np.ptp(alone, axis=1).sum()}


def measure(corpus: str, options: argparse.Namespace) -> list[dict[str, object]]:
    folder = options.folder / corpus
    split = (folder / "test.csv").exists()
    pool = read(folder / ("train.csv" if split else "all.csv"))[: options.labels + HELD_BACK]
    whole = as_sample(pool, read(folder / "test.csv")[:TESTED] if split else pool[:0])
    results = []
    for name, draw in product(options.methods, range(options.draws)):
        order = np.random.default_rng([options.seed, draw]).permutation(len(pool))
        rows, held_back = np.split(order, [options.labels])
        model = fitted(name, whole, rows, held_back[: UNLABELLED * (draw % 2)])
        scores = (
            held_back_scores(model, *predicted(model, whole, held_back)) if held_back.size else {}
        )
        if split:
            card, confidence = predicted(model, whole, whole.texts.rows[len(pool) :])
            scores["error on test"] = card.reliability(confidence.of_prediction)["error"]
        results.append({"method": name, "corpus": corpus, **scores})
    return results


def outside_texts(folder: Path, name: str) -> str:
    train, test, outside = (read(folder / f"{n}.csv") for n in ("train_10", "test", "outside"))
    whole = as_sample(train, pd.concat([test, outside.assign(label=train.label[0])]))
    rows, others = np.split(whole.texts.rows, [len(train)])
    _, scores, _, confidence = fitted(name, whole, rows, rows[:0]).predict(whole.texts.take(others))
    assert confidence
    inside = np.arange(len(others)) < len(test)
    by_probability = roc_auc_score(inside, confidence.of_prediction)
    return (
        f"{folder.name}, {name}: AUROC {by_probability:.3f} by probability "
        f"and {roc_auc_score(inside, scores):.3f} by score; it answers "
        f"{confidence.is_answered[inside].mean():.0%} inside and "
        f"{confidence.is_answered[~inside].mean():.0%} outside."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--corpora", nargs="+", default=["agnews", "clinc150", "hwu64", "trec"])
    parser.add_argument("--methods", nargs="+", default=["AUTO", "AUTO-EMBED"])
    parser.add_argument("--labels", type=int, default=750)
    parser.add_argument("--draws", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    parts = Parallel(options.jobs)(delayed(measure)(corpus, options) for corpus in options.corpora)
    results = pd.DataFrame([row for part in parts for row in part]).set_index(["method", "corpus"])
    table = results.astype(float).groupby(["method", "corpus"]).mean()
    for part in (table, table.groupby("method").mean()):
        print(part.to_string(float_format="{:.3f}".format))
    for corpus, name in product(options.corpora, options.methods):
        if (options.folder / corpus / "outside.csv").exists():
            print(outside_texts(options.folder / corpus, name))


if __name__ == "__main__":
    main()
