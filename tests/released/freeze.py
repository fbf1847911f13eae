"""Store what the installed termkernel writes, from invented data: freeze.py FOLDER

Run it once for a release, into a new folder. A folder that has been released is never edited.
"""

import csv
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))

from termkernel import TextClassifier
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


def freeze(target, work):
    def termkernel(*words):
        subprocess.run([sys.executable, "-m", "termkernel", *words], cwd=work, check=True)

    texts, expected = write_data(work), {}
    write_tiny_encoder(work / "encoder")
    for name, (method, label, tokeniser) in MODELS.items():
        (work / "more.yaml").write_text(json.dumps({"tokeniser": tokeniser}))
        path = target / f"{name}.model"
        promise = "--accuracy 0.5" * (name.startswith("auto") or name == "linear")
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
    (target / "expected.json").write_text(json.dumps({"texts": texts, "models": expected}) + "\n")

    termkernel("run")
    termkernel("predict", target / "terms.model", "tickets.csv", "-o", "predicted.csv")
    for volatile in ("logs", "work/benchmarks"):
        shutil.rmtree(work / "results" / volatile)
    (work / "results" / "work" / "run.lock").unlink(missing_ok=True)
    shutil.make_archive(str(target / "results"), "zip", work, "results")
    for name in ("tickets.csv", "config.yaml", "predicted.csv"):
        shutil.copy(work / name, target)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        freeze(Path(sys.argv[1]).resolve(), Path(scratch))
