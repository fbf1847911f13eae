"""Do probabilities, promises and intervals hold? confidence.py FOLDER [--settings ...] [--draws N]

A draw labels some rows of a corpus's training file, and holds back others. Each number of labels
is drawn N times without unlabelled texts, and N times with up to 1,000. A setting is one of:

  a corpus    whose rows are drawn at random. NAME@4% has its smallest class thinned to 4%.
  a task      of tables.py, if FOLDER is that of the tables.
  a source    of sources.py: stock, families, shift or bursts. The draws take five corpora in turn.

Then come shares by group, and, for a corpus with outside.csv, the telling of outside texts.
It uses only public names, so that it can measure an earlier release too.
"""

import argparse
import warnings
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from corpora import read
from joblib import Parallel, delayed
from scipy.stats import binomtest
from sklearn.metrics import f1_score
from sklearn.preprocessing import MultiLabelBinarizer
from sources import SOURCES, Draw, at_random, read_pool
from tables import TASKS, read_task

from termkernel import TermKernelClassifier, TermKernelError, estimate

FEW_CLASSES = ["agnews", "trec", "de_germeval18", "sst2", "tweet_emotion"]
CORPORA = [*FEW_CLASSES, "clinc150", "hwu64", "de_germeval18@4%"]
UNLABELLED = 1000
PROMISED = 0.95
PROMISED_OF_SOURCES = 0.85  # low enough for most of their draws to make a promise
BINS = 10
GROUP_SHARES = (0.1, 0.6)
GROUP_SIZE = 700
GROUP_LABELS = 200  # in both groups together
COVERED = ["accuracy covered", "macro_f1 covered", "shares covered"]
Scores = dict[str, Any]


def read_rows(folder: Path, name: str, labels: int) -> pd.DataFrame:
    """With the column `label`, which holds lists if a text can have several."""
    if name in TASKS:
        X, y = read_task(folder, TASKS[name], "train")
        return X.assign(label=y.astype(str))
    pool = read_pool(folder, name, labels)
    return (
        pool.assign(label=pool.label.str.split("|"))
        if pool.label.str.contains(r"\|").any()
        else pool
    )


def inputs(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.drop(columns="label")


def marks(*labels: Any) -> list[np.ndarray]:
    """Each as rows × the classes of all."""
    lists = [[x if isinstance(x, list) else [x] for x in each] for each in labels]
    binarizer = MultiLabelBinarizer().fit([row for each in lists for row in each])
    return [binarizer.transform(each).astype(bool) for each in lists]


def expectation_scores(model: TermKernelClassifier, draw: Draw, rows: pd.DataFrame) -> Scores:
    """The scores to expect are for texts that the model has not seen."""
    if not model.expected_:
        return {"scores given": False}
    rows = rows[~rows.text.isin(draw.labelled.text)] if "text" in rows else rows
    truth, predicted = marks(rows.label, model.predict(inputs(rows)))
    occurs = truth.any(axis=0)
    found = {
        "accuracy": (truth == predicted).all(axis=1).mean(),
        "macro_f1": f1_score(truth, predicted, average=None, zero_division=0)[occurs].mean(),
    }
    scores: Scores = {"scores given": True, "accuracy": found["accuracy"]}
    for name, value in found.items():
        expected = model.expected_[name]
        scores[f"{name} covered"] = expected["low"] <= value <= expected["high"]
        scores[f"{name} error"] = expected["value"] - value
        scores[f"{name} width"] = expected["high"] - expected["low"]
    return scores


def promise_scores(model: TermKernelClassifier, rows: pd.DataFrame) -> Scores:
    X = inputs(rows)
    labels = model.predict(X)
    truth, predicted = marks(rows.label, labels)
    is_right = (truth == predicted).all(axis=1)
    probabilities = model.predict_proba(X)
    if isinstance(labels[0], list):
        is_given = np.array([np.isin(model.classes_, row) for row in labels])
        confidence = np.where(is_given, probabilities, 1 - probabilities).prod(axis=1)
    else:
        confidence = probabilities.max(axis=1)
    gaps = np.bincount((confidence * BINS).astype(int), confidence - is_right)

    answers = is_right[[answer is not None for answer in model.answer(X)]]
    assert model.accuracy
    counts = np.arange(1, len(rows) + 1)
    will_do = is_right[np.argsort(-confidence)].cumsum() >= model.accuracy * counts
    return {
        "calibration error": np.abs(gaps).sum() / len(rows),
        "promise made": bool(len(answers)),
        "promise kept": not len(answers) or answers.mean() >= model.accuracy,
        "kept, where made": answers.mean() >= model.accuracy if len(answers) else np.nan,
        "answered": len(answers) / len(rows),
        "in hindsight": counts[will_do].max(initial=0) / len(rows),
    }


def share_scores(model: TermKernelClassifier, draw: Draw) -> Scores:
    try:
        found = estimate(model, inputs(draw.file))
    except TermKernelError:
        return {"shares given": False}
    in_file, in_sample = (
        rows.label.explode().value_counts().reindex(found.index, fill_value=0)
        for rows in (draw.file, draw.labelled)
    )
    truth = in_file / len(draw.file)
    wilson = [binomtest(k, len(draw.labelled)).proportion_ci(method="wilson") for k in in_sample]
    return {
        "shares given": True,
        "by label shift": found.attrs.get("assumption") == "label shift",
        "shares covered": truth.between(found.low - 1e-9, found.high + 1e-9).mean(),
        "shares width": (found.high - found.low).mean(),
        "width against Wilson": (found.high - found.low).sum() / np.ptp(wilson, axis=1).sum(),
        "errors": (found.share - truth).to_dict(),
    }


def measure(setting: str, size: int, options: argparse.Namespace) -> list[Scores]:
    results: list[Scores] = []
    for turn, (unlabelled, number) in enumerate(product((0, UNLABELLED), range(options.draws))):
        corpus = FEW_CLASSES[turn % len(FEW_CLASSES)] if setting in SOURCES else setting
        pool = read_rows(options.folder, corpus, max(options.labels))
        rng = np.random.default_rng([options.seed, size, unlabelled, number])
        draw = SOURCES.get(setting, at_random)(pool, size, options.held_back, rng)
        promised = PROMISED_OF_SOURCES if setting in SOURCES else PROMISED
        if options.teacher and not unlabelled:
            continue
        teacher = {"teacher": options.teacher} if options.teacher else {}
        model = TermKernelClassifier(options.method, accuracy=promised, **teacher)
        others = inputs(draw.unlabelled[:unlabelled]) if unlabelled else None
        is_unaware = not unlabelled and draw.like_labelled is not None
        with warnings.catch_warnings(action="ignore"):
            model.fit(inputs(draw.labelled), draw.labelled.label, unlabelled=others)
            judged = draw.like_labelled if is_unaware else draw.to_come
            scores = expectation_scores(model, draw, judged)
            scores |= promise_scores(model, draw.to_come) | share_scores(model, draw)
        scores["every claim given"] = scores["scores given"] and scores["shares given"]
        cell = {"setting": setting, "corpus": corpus, "labels": size, "unlabelled": unlabelled}
        results.append(cell | scores)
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
        low, high = gap.xs(wanted, level="class").iloc[0][["low", "high"]]
        results.append(scores | {"difference covered": low <= np.ptp(GROUP_SHARES) <= high})
    return results


def outside_texts(folder: Path, method: str) -> str:
    train, test, outside = (read(folder / f"{n}.csv") for n in ("train", "test", "outside"))
    train = train.groupby("label").head(10)
    model = TermKernelClassifier(method, accuracy=PROMISED).fit(train.text, train.label)
    with warnings.catch_warnings(action="ignore"):
        inside, strange = (pd.Series(model.answer(x.text), x.index) for x in (test, outside))
    accuracy = (inside == test.label)[inside.notna()].mean()
    return (
        f"{folder.name}, {method}: it answers {inside.notna().mean():.1%} of the test texts, with "
        f"accuracy {accuracy:.3f}, and {strange.notna().mean():.1%} of those outside."
    )


def show(title: str, draws: pd.DataFrame, by: list[str]) -> None:
    cell = ["setting", "corpus", "labels", "unlabelled", "errors"]
    scores = draws.set_index(by).drop(columns=cell, errors="ignore").astype(float)
    table = scores.groupby(by, sort=False).mean().T
    table.columns = table.columns.to_flat_index()
    table["all"] = scores.mean()
    if set(COVERED) <= set(table.index):
        table.loc["all three covered"] = table.loc[COVERED].mean()
    print(f"\n{title}\n{table.to_string(float_format='{:.3f}'.format)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--settings", nargs="*", default=[*CORPORA, *SOURCES])
    parser.add_argument("--group-corpora", nargs="*", default=["de_germeval18", "sst2"])
    parser.add_argument("--outside", nargs="*", default=["clinc150"])
    parser.add_argument("--method", default="AUTO")
    parser.add_argument("--teacher", help="then only the draws with unlabelled texts are made")
    parser.add_argument("--labels", type=int, nargs="+", default=[200, 500, 1000])
    parser.add_argument("--held-back", type=int, default=3000, help="or as many as are left")
    parser.add_argument("--draws", type=int, default=17)
    parser.add_argument("--group-draws", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--csv", type=Path, help="also write each draw's scores there")
    options = parser.parse_args()

    def in_parallel(task: Any, *choices: list[Any]) -> pd.DataFrame:
        parts = Parallel(options.jobs)(delayed(task)(*each, options) for each in product(*choices))
        return pd.DataFrame([row for part in parts for row in part])

    if options.settings:
        draws = in_parallel(measure, options.settings, options.labels)
        if options.csv:
            draws.drop(columns="errors").to_csv(options.csv, index=False)
        is_source = draws.setting.isin(SOURCES)
        if len(clean := draws[~is_source]):
            biases = clean.errors.groupby(clean.setting, sort=False).apply(largest_bias)
            print(biases.unstack().to_string(float_format="{:.4f}".format))
            show("Random rows", clean, ["setting"])
            show("By labels and unlabelled texts", clean, ["labels", "unlabelled"])
            show("With the most labels", clean[clean.labels == max(options.labels)], ["setting"])
        if is_source.any():
            show("Other sources", draws[is_source], ["setting", "unlabelled"])
            for name, own in draws[is_source].groupby("setting", sort=False):
                show(f"Source: {name}", own, ["corpus"])
    if options.group_corpora:
        show("Shares by group", in_parallel(measure_groups, options.group_corpora), ["corpus"])
    for corpus in options.outside:
        print(outside_texts(options.folder / corpus, options.method))


if __name__ == "__main__":
    main()
