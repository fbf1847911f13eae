"""Store what the installed termkernel writes, from invented data: freeze.py FOLDER [PART ...]

The parts are models, rows, sheets and corpora; without any, all are stored.
Run it once for a release, into a new folder. A folder that has been released is never edited.
"""

import csv
import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))

import numpy as np
import openpyxl

from orders import COLUMNS, orders
from termkernel import TextClassifier, estimate
from tiny_bert import write_stand_ins
from tiny_encoder import write_tiny_encoder

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "tickets.csv"
# Texts on which a change of tokeniser or stemmer would show.
AWKWARD = [
    ("İptal: my parcel never came :(", "delivery"),
    ("Größe wrong, the Straße café 👍 is broken", "faults"),
    ("I added an evening invoice for the university :)", "billing"),
    ("请求 my organization's emergency password", "account"),
]
CONFIG = """\
sample_sizes: [12, all]
methods: [T, MINE, LINEAR]
repeats: 3
seed: 4
sampling: proportional
outdir: results
svm: {C: 5, sigma: scale, cache_size: 64}
definitions:
  MINE: {base: EW, C: 2, extra_kernels: [{representation: lsi, dimensions: 4, share: 0.3}]}
  TUNED: {base: CW, tune: {C: [1, 10], threshold: true}}
corpus: {path: tickets.csv, text: body, label: queue, id_column: id, categories: all, pool: all}
tokeniser: {name: general, stemmer: none, stop_words: [the], word_ngrams: 1, char_ngrams: []}
evaluation: {scheme: folds, folds: 2, baseline: T}
encoder: {model: encoder, max_tokens: 64}
plot: {published: false, dpi: 30, width: 3.4}
report: {texts: true, target_f: 0.5}
"""
CORPORA_CONFIG = """\
sample_sizes: [2-shot, all]
methods: [T, MINE, LINEAR]
repeats: 3
outdir: results
definitions:
  MINE: {base: EW, C: 2}
corpus: {text: body, id_column: id}
corpora:
  queues: {path: tickets.csv, label: queue}
  tags: {path: tickets.csv, label: tags}
evaluation: {scheme: folds, folds: 2}
plot: {dpi: 30}
"""
MANY_CONFIG = "definitions: {AUTO: {params: {many_examples: 100, landmarks: 30}}}"
# name: the method, the column of labels, and the tokeniser's settings
MODELS = {
    "terms": ("EW", "queue", {}),
    "selection": ("TS", "queue", {}),
    "product": ("RF", "queue", {}),
    "lsi": ("LSI", "queue", {}),
    "hybrid": ("HYBRID", "queue", {}),
    "own": ("MINE", "queue", {}),
    "tuned": ("TUNED", "tags", {}),
    "multi-label": ("HYBRID", "tags", {}),
    "linear": ("LINEAR", "queue", {}),
    "bayes": ("CNB", "tags", {}),
    "transductive": ("TSVM", "queue", {}),
    "stemmer": ("CW", "queue", {"stemmer": "english"}),
    "study": ("T", "queue", {"name": "study", "stemmer": "porter", "stop_words": "english"}),
    "ngrams": ("T", "queue", {"word_ngrams": 2, "char_ngrams": [3]}),
    "auto": ("AUTO", "queue", {}),
    "auto-encoder": ("AUTO-EMBED", "tags", {}),
    "characters": ("LINEAR-CHAR", "queue", {}),
    "auto-max": ("AUTO-MAX", "queue", {}),
    "encoder": ("EMBED", "queue", {}),
    "hybrid-encoder": ("HYBRID-EMBED", "queue", {}),
}


def write_data(folder):
    with EXAMPLE.open(newline="") as lines:
        tickets = [(row["body"], row["queue"]) for row in csv.DictReader(lines)]
    rows = [["id", "body", "queue", "tags"]]
    for number, (text, queue) in enumerate([*tickets[:28], *AWKWARD]):
        tags = [queue, "long"] if len(text) > 45 else [queue]
        rows.append([f"t{number}", text, queue, json.dumps(tags)])
    rows += [[f"u{number}", text, "", ""] for number, (text, _) in enumerate(tickets[28:36])]
    with (folder / "tickets.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)
    (folder / "config.yaml").write_text(CONFIG)
    return [text for text, _ in (*tickets[40:46], *AWKWARD)] + ["İPTAL :(", "", "unheard"]


def termkernel(*words):
    subprocess.run([sys.executable, "-m", "termkernel", *words], check=True)


def store_results(target, work):
    for volatile in [*work.glob("results/**/logs"), *work.glob("results/**/work/benchmarks")]:
        shutil.rmtree(volatile)
    for lock in work.glob("results/**/run.lock"):
        lock.unlink()
    shutil.make_archive(str(target / "results"), "zip", work, "results")
    for name in ("tickets.csv", "config.yaml"):
        shutil.copy(work / name, target)


def freeze_models(target, work):
    texts, expected = write_data(work), {}
    write_tiny_encoder(work / "encoder")
    write_stand_ins(target / "encoders")
    os.environ["TERMKERNEL_ENCODERS"] = str(target / "encoders")
    for name, (method, label, tokeniser) in MODELS.items():
        (work / "more.yaml").write_text(json.dumps({"tokeniser": tokeniser}))
        path = target / f"{name}.model"
        promise = "--accuracy 0.5" if name.startswith("auto") or name == "linear" else ""
        flags = f"--method {method} --label {label} --configfile more.yaml {promise}"
        termkernel("fit", *flags.split(), "-o", path)
        model = TextClassifier.load(path)
        expected[name] = {
            "method": method,
            "classes": list(model.classes_),
            "predicted": model.predict(texts),
            "decisions": model.decision_function(texts).round(7).tolist(),
        }
        if model.calibrate:
            expected[name]["probabilities"] = model.predict_proba(texts).round(7).tolist()
            expected[name]["answers"] = model.answer(texts)
            expected[name]["shares"] = estimate(model, texts).round(7).to_dict("index")
    (target / "expected.json").write_text(json.dumps({"texts": texts, "models": expected}) + "\n")

    termkernel("run")
    termkernel("predict", target / "terms.model", "tickets.csv", "-o", "predicted.csv")
    store_results(target, work)
    shutil.copy(work / "predicted.csv", target)


def freeze_rows(target, work):
    """Models of a table, of vectors, of many labels and of none, and what `predict` says."""
    table, labels = orders(130)
    table["vector"] = np.random.default_rng(0).normal(labels == "urgent", 1, (3, 130)).T.tolist()
    table.assign(label=labels)[:120].to_csv("orders.csv", index=False)
    table[120:].to_csv("new.csv", index=False)
    table[["body"]][:120].to_csv("unlabelled.csv", index=False)
    (work / "classes.csv").write_text("class,description\ncalm,ban kex\nurgent,loth mully\n")
    (work / "many.yaml").write_text(MANY_CONFIG)
    write_stand_ins(work / "encoders")
    os.environ["TERMKERNEL_ENCODERS"] = str(work / "encoders")
    columns = "".join(f" --column {name}" for name in COLUMNS)
    (target / "rows").mkdir()
    for name, words in {
        "table": f"orders.csv --accuracy 0.7 {columns}",
        "vectors": "orders.csv --vectors vector",
        "many-labels": f"orders.csv --accuracy 0.7 --configfile many.yaml {columns}",
        "no-labels": "unlabelled.csv --classes classes.csv",
    }.items():
        model = target / "rows" / f"{name}.model"
        termkernel("fit", *words.split(), "--text", "body", "-o", model)
        termkernel("predict", model, "new.csv", "-o", f"{name}.csv")
        shutil.copy(f"{name}.csv", target / "rows")
    shutil.copy("new.csv", target / "rows")


def freeze_corpora(target, work):
    write_data(work)
    (work / "config.yaml").write_text(CORPORA_CONFIG)
    termkernel("run")
    (target / "corpora").mkdir()
    store_results(target / "corpora", work)


def freeze_sheets(target, work):
    """Each sheet as it was written, and with the example's own labels filled in by this script."""
    with EXAMPLE.open(newline="") as lines:
        tickets = list(csv.reader(lines))[1:61]
    truth = {body: queue for _, body, queue in tickets}
    rows = [["ticket", "opened", "body", "queue"]]
    for place, (number, body, queue) in enumerate(tickets):
        label = "faults" if place < 4 else queue  # some are wrong, for `check` to find
        rows.append([number, f"2026-03-{1 + place % 28:02}", body, label if place < 36 else ""])
    write_rows(work / "tickets.csv", rows)

    for suffix in ("csv", "xlsx"):
        termkernel(*f"suggest tickets.csv -n 6 --random 4 -o suggest.{suffix}".split())
        fill_in(work / f"suggest.{suffix}", truth)
        termkernel(*f"check tickets.csv suggest-filled.{suffix} -o check.{suffix}".split())
        fill_in(work / f"check.{suffix}", truth)
    shutil.copytree(work, target / "sheets")


def write_rows(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


def fill_in(sheet, truth):
    filled = sheet.with_stem(f"{sheet.stem}-filled")
    if sheet.suffix == ".csv":
        with sheet.open(newline="", encoding="utf-8") as lines:
            header, *rows = csv.reader(lines)
        write_rows(filled, [header, *([*row[:3], truth[row[2]], *row[4:]] for row in rows)])
        return
    book = openpyxl.load_workbook(sheet)
    for row in book.active.iter_rows(min_row=2):
        row[3].value = truth[row[2].value]
    book.save(filled)


PARTS = {
    "models": freeze_models,
    "rows": freeze_rows,
    "sheets": freeze_sheets,
    "corpora": freeze_corpora,
}

if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    for part in sys.argv[2:] or PARTS:
        with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
            PARTS[part](folder, Path(scratch))
