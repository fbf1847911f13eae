"""Do probabilities, promises and intervals hold? confidence.py FOLDER [--corpora ...] [--draws N]

A draw labels some random rows of a corpus's training file, and holds back others. Each
number of labels is drawn N times without unlabelled texts, and N times with 1,000 of the held-back
rows as such. NAME@4% is a corpus whose smallest class is thinned to 4% of its rows.

A name may also be one of tables.py's tasks, if FOLDER is that of the tables.

Then come shares by group, and, for a corpus with outside.csv, the telling of outside texts.
"""

import argparse
import warnings
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress, product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from corpora import as_sample, read
from joblib import Parallel, delayed
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score
from tables import TASKS, read_task

from termkernel import TermKernelClassifier, estimate
from termkernel.confidence.prevalence import Rectifier
from termkernel.confidence.scorecard import Scorecard
from termkernel.corpus.documents import Document
from termkernel.corpus.duplicates import related_groups
from termkernel.corpus.fields import Field
from termkernel.decision import CERTAIN
from termkernel.methods.definitions import define_method
from termkernel.model.model import Model
from termkernel.model.table_inputs import read_training_rows
from termkernel.model.training import settle_method, train_model
from termkernel.settings.load import load_settings
from termkernel.views.sample import Sample
from termkernel.views.texts import Texts

CORPORA = ["agnews", "clinc150", "hwu64", "trec", "de_germeval18", "sst2", "tweet_emotion"]
LEAST_POOL = 5000
UNLABELLED = 1000
PROMISED = 0.95
GROUP_SHARES = (0.1, 0.6)
GROUP_SIZE = 700
GROUP_LABELS = 200  # in both groups together
SETTINGS = load_settings({})
Scores = dict[str, Any]


def read_pool(folder: Path, corpus: str, labels: int) -> pd.DataFrame:
    name, _, percentage = corpus.partition("@")
    file = folder / name / "train.csv"
    pool = read(file if file.exists() else file.with_name("all.csv"))
    if percentage:
        share = float(percentage.rstrip("%")) / 100
        is_rare = pool.label == pool.label.value_counts().index[-1]
        kept = int((~is_rare).sum() * share / (1 - share))
        pool = pool[~is_rare | (is_rare.cumsum() <= kept)].sample(frac=1, random_state=1)
    return pool[: max(LEAST_POOL, 2 * labels)]


def read_whole(folder: Path, corpus: str, labels: int) -> tuple[Sample, Sequence[Field]]:
    if corpus not in TASKS:
        pool = read_pool(folder, corpus, labels)
        return as_sample(pool, pool[:0]), ()
    X, y = read_task(folder, TASKS[corpus], "train")
    contents, columns = read_training_rows(X, kinds=None)
    blank = pd.DataFrame({"text": "", "label": y.astype(str)})
    return replace(as_sample(blank, blank[:0]), texts=Texts.of_rows(contents)), columns.fields


def fitted(
    name: str, whole: Sample, rows: np.ndarray, unlabelled: np.ndarray, fields: Sequence[Field] = ()
) -> Model:
    """As `fit` would: it knows only the classes and the texts that it is given."""
    take = whole.texts.take
    shown = whole.labels[rows].any(axis=0)
    contents = take(np.r_[rows, unlabelled]).contents()
    documents = [Document("", text, (), "train", fields=own) for text, own in contents]
    sample = Sample(
        take(rows),
        whole.labels[rows][:, shown],
        list(compress(whole.categories, shown)),
        whole.single_label,
        take(np.r_[rows, unlabelled]),
        take(unlabelled),
        groups=related_groups(documents[: len(rows)]),
    )
    method = settle_method(define_method(name, SETTINGS), documents, fields)
    return train_model(method, sample, SETTINGS, accuracy=PROMISED, fields=fields)


def prediction_scores(model: Model, whole: Sample, rows: np.ndarray) -> Scores:
    own, _, _, confidence = model.predict(whole.texts.take(rows))
    decisions = np.full(whole.labels[rows].shape, -CERTAIN)
    decisions[:, np.isin(whole.categories, model.categories)] = own
    assert confidence
    assert model.expected
    card = Scorecard(decisions, whole.labels[rows], whole.categories, whole.single_label, rows)
    scores = {"calibration error": card.reliability(confidence.of_prediction)["error"]}
    found = card.figures()
    for name in ("accuracy", "macro_f1"):
        expected = model.expected[name]
        scores[f"{name} covered"] = expected["low"] <= found[name]["value"] <= expected["high"]

    answers = card.is_right[confidence.is_answered]
    surest_first = card.is_right[np.argsort(-confidence.of_prediction)]
    counts = np.arange(1, len(rows) + 1)
    in_hindsight = counts[surest_first.cumsum() >= PROMISED * counts].max(initial=0) / len(rows)
    return scores | {
        "promise kept": not len(answers) or answers.mean() >= PROMISED,
        "answered": len(answers) / len(rows),
        "in hindsight": in_hindsight,
        "none, where half could be": not len(answers) if in_hindsight >= 0.5 else np.nan,
    }


def share_scores(model: Model, whole: Sample, labelled: np.ndarray, rows: np.ndarray) -> Scores:
    """The steps of `estimate`, on texts that are tokenised and encoded once for all draws."""
    assert model.quantifier
    assert model.calibrator
    reference = model.quantifier.reference()
    rectifier = reference.rectifier
    assert rectifier
    assert reference.predicted
    texts = whole.texts.take(rows)
    new = len(rows)
    probabilities = model.quantifier.predictor.probabilities(texts)
    sums = probabilities.sum(axis=0)
    squares = (probabilities**2).sum(axis=0)
    share, low, high = rectifier.prevalence(sums, new, model.single_label)
    labels = whole.labels[:, np.isin(whole.categories, model.categories)]
    truth = labels[rows].mean(axis=0)

    hits = labels[labelled].sum(axis=0)
    wilson = [binomtest(k, len(labelled)).proportion_ci(method="wilson") for k in hits]
    alone = Rectifier.of_labels_alone(labels[labelled], labelled)
    _, alone_low, alone_high = alone.prevalence(0 * sums, new, model.single_label)
    familiarity = model.familiarity(texts)
    low_counts = np.array([model.calibrator.is_unfamiliar(familiarity).sum(), 0])
    has_drifted = bool(model.calibrator.drift_warning(low_counts, new))
    return {
        "shares covered": ((low <= truth) & (truth <= high)).mean(),
        "width against Wilson": (high - low).sum() / np.ptp(wilson, axis=1).sum(),
        "width against the labels alone": (high - low).sum() / (alone_high - alone_low).sum(),
        "warned": has_drifted or reference.predicted.is_shifted(sums, squares, new).any(),
        "errors": dict(zip(model.categories, share - truth, strict=True)),
    }


def measure(corpus: str, options: argparse.Namespace) -> list[Scores]:
    whole, fields = read_whole(options.folder, corpus, max(options.labels))
    results: list[Scores] = []
    for size, unlabelled, draw in product(options.labels, (0, UNLABELLED), range(options.draws)):
        rng = np.random.default_rng([options.seed, size, unlabelled, draw])
        rows, others = np.split(rng.permutation(whole.texts.rows), [size])
        held_back = others[: options.held_back]
        model = fitted(options.method, whole, rows, held_back[:unlabelled], fields)
        scores = prediction_scores(model, whole, held_back)
        if size <= options.most_labels_for_shares:
            scores |= share_scores(model, whole, rows, held_back)
        results.append({"corpus": corpus, "labels": size, "unlabelled": unlabelled, **scores})
    return results


def largest_bias(errors: pd.Series) -> pd.Series:
    """Of the class whose mean error is largest."""
    table = pd.DataFrame(errors.dropna().tolist())
    worst = table[table.mean().abs().idxmax()]
    is_biased = table.mean().abs() > (2 * table.sem()).clip(lower=0.005)
    found = {"mean error": worst.mean(), "its standard error": worst.sem()}
    return pd.Series({"draws": len(table), **found, "biased classes": is_biased.sum()})


def measure_groups(corpus: str, options: argparse.Namespace) -> list[Scores]:
    """Two groups with the GROUP_SHARES of the corpus's smaller class, through `estimate` itself."""
    pool = read_pool(options.folder, corpus, GROUP_LABELS).drop_duplicates("text")
    wanted = pool.label.value_counts().index[-1]
    hits = [round(share * GROUP_SIZE) for share in GROUP_SHARES]
    results: list[Scores] = []
    for draw in range(options.group_draws):
        rng = np.random.default_rng([options.seed, draw])
        inside = pool[pool.label == wanted].sample(sum(hits), random_state=rng)
        outside = pool[pool.label != wanted].sample(2 * GROUP_SIZE - sum(hits), random_state=rng)
        inside["group"] = np.repeat(GROUP_SHARES, hits)
        outside["group"] = np.repeat(GROUP_SHARES, GROUP_SIZE - np.array(hits))
        rows = pd.concat([inside, outside]).sample(frac=1, random_state=rng)
        labelled = rows[:GROUP_LABELS]
        model = TermKernelClassifier(options.method, calibrate=True)
        unlabelled = rows.text[GROUP_LABELS:] if draw % 2 else None
        model.fit(labelled.text, labelled.label, unlabelled=unlabelled)
        with warnings.catch_warnings(action="ignore"):
            shares = estimate(model, rows.text, by=rows.group).xs(wanted, level="class")
            gap = estimate(model, rows.text, by=rows.group, differences=True)
        scores: Scores = {"corpus": corpus}
        for truth, row in shares.iterrows():
            scores[f"{truth:.0%} covered"] = row.low <= truth <= row.high
            scores[f"{truth:.0%} estimated as"] = row.share
        _, low, high = gap.xs(wanted, level="class").iloc[0]
        results.append(scores | {"difference covered": low <= np.ptp(GROUP_SHARES) <= high})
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


def show(title: str, draws: pd.DataFrame, by: list[str]) -> None:
    scores = draws.set_index(by).drop(columns=["corpus", "labels", "unlabelled"], errors="ignore")
    scores = scores.astype(float).dropna(axis="columns", how="all")
    table = scores.groupby(by, sort=False).mean().T
    table.columns = table.columns.to_flat_index()
    table["all"] = scores.mean()
    print(f"\n{title}\n{table.to_string(float_format='{:.3f}'.format)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--corpora", nargs="*", default=[*CORPORA, "de_germeval18@4%"])
    parser.add_argument("--group-corpora", nargs="*", default=["de_germeval18", "sst2"])
    parser.add_argument("--method", default="AUTO")
    parser.add_argument("--labels", type=int, nargs="+", default=[200, 500, 1000])
    parser.add_argument("--most-labels-for-shares", type=int, default=500)
    parser.add_argument("--held-back", type=int, default=3000, help="or as many as are left")
    parser.add_argument("--draws", type=int, default=25)
    parser.add_argument("--group-draws", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()

    def in_parallel(task: Any, corpora: list[str]) -> pd.DataFrame:
        parts = Parallel(options.jobs)(delayed(task)(corpus, options) for corpus in corpora)
        return pd.DataFrame([row for part in parts for row in part])

    if options.corpora:
        draws = in_parallel(measure, options.corpora)
        if "errors" in draws:
            biases = draws.pop("errors").groupby(draws.corpus, sort=False).apply(largest_bias)
            print(biases.unstack().to_string(float_format="{:.4f}".format))
        show("By corpus", draws, ["corpus"])
        show("By labels and unlabelled texts", draws, ["labels", "unlabelled"])
        show("With the most labels", draws[draws.labels == max(options.labels)], ["corpus"])
    if options.group_corpora:
        show("Shares by group", in_parallel(measure_groups, options.group_corpora), ["corpus"])
    for corpus in options.corpora:
        if (options.folder / corpus / "outside.csv").exists():
            print(outside_texts(options.folder / corpus, options.method))


if __name__ == "__main__":
    main()
