"""Store what the installed termkernel writes, from invented data: freeze.py FOLDER [PART ...]

PARTS, at the end, names the parts; without any, all are stored.
Run it once for a release, into a new folder. A file that has been released is never edited.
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
import pandas as pd
import yaml

from orders import COLUMNS, orders
from termkernel import Project, TermKernelClassifier, estimate, read
from termkernel.methods.sweeps import Sweep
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
  MINE: {base: EW, C: 2, views: [main, {view: lsi, dimensions: 4, share: 0.3}]}
  TUNED: {base: CW, tune: {C: [1, 10], threshold: true}}
corpus: {path: tickets.csv, text: body, label: queue, id_column: id, categories: all, pool: all}
tokeniser: {name: general, stemmer: none, stop_words: [the], word_ngrams: 1, char_ngrams: []}
evaluation: {scheme: folds, folds: 2, baseline: T}
encoder: {models: [encoder], replace_auto: false, max_tokens: 64, precision: float32}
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
AUTO_RUN_CONFIG = """\
sample_sizes: [12, all]
methods: [AUTO, LESS, RIDGES]
repeats: 1
definitions:
  LESS: {base: AUTO, sweep: {without: [self_training, lsi]}}
  RIDGES: {base: AUTO, params: {search_steps: 3}, sweep: {params.ridge: [0.2]}}
corpus: {path: tickets.csv, text: body, label: queue, id_column: id}
evaluation: {scheme: folds, folds: 2, baseline: AUTO}
plot: {dpi: 30}
"""
TABLE_RUN_CONFIG = """\
sample_sizes: [all]
methods: [T, AUTO]
repeats: 1
corpus: {path: orders.csv, text: body, label: label, column: [subject, price, shop, member, opened]}
evaluation: {scheme: folds, folds: 2}
plot: {dpi: 30}
"""
# Every parameter of the learner `auto`, none at its default.
MIX_PARAMS = """\
{ridge: 0.1, inverse_temperature: 6, search_examples: 500, search_steps: 3, step_scale: 0.3,
 supervised_weights: [0.2, 0.4], supervised_folds: 3,
 name_strengths: [1, 2], lone_name_strength: 6, handover: [5, 50],
 multi_label_handover: [0, 20], dataless_strength: 3, dataless_fractions: [0.4, 0.8],
 dataless_ridge: 2, mean_shrinkage: 0.5, spread_power: 0.25,
 least_spread: 0.01, scale_limits: [0.6, 2], threshold_range: [0.1, 0.6], threshold_smoothing: 2,
 peak_prior: 8, height_prior: 4, threshold_rise: 0.5, rise_prior: 15, pseudo_label_fraction: 0.8,
 pseudo_label_ridge: 0.4, least_precision: 0.6,
 many_examples: 5000, landmarks: 500, landmark_features: 200, landmark_weight: 0.4,
 term_weight_power: 0.5, ridge_path: [1, 0.1], class_weight_power: 0.25, tolerance: 0.1,
 most_passes: 20, held_out_examples: 2000, held_out_fraction: 0.2, double_precision_rows: 100}
"""
MIX_DEFINITIONS = """\
NO-STEPS: {base: AUTO, without: [kernel_learning, class_balancing, self_training]}
NO-NAMES: {base: AUTO-EMBED, without: [class_names, embedding]}
NO-LAYERS: {base: AUTO-MAX, without: [inner_layer, opening]}
ONLY-WORDS: {base: AUTO, without: [characters, lsi, weighted_words]}
LESS:
  base: AUTO
  sweep:
    without: [kernel_learning, class_names, class_balancing, self_training, words, characters, lsi,
              weighted_words]
PREFIXED: {base: AUTO, sweep: {params.pseudo_label_fraction: [0.4, 0.8]}}
BARE: {base: AUTO, sweep: {least_precision: [0.3, 0.6]}}
NESTED: {base: AUTO, sweep: {params: {ridge: [0.2]}}}
TOPICS: {base: AUTO, sweep: {lsi.dimensions: [5], weighted_words.boost: [2]}}
WIDE: {base: AUTO, sigma_factor: 2}
NAMED: {base: AUTO, class_names: true, max_unlabelled: 5, unlabelled: pool, columns: false}
SCRATCH:
  learner: auto
  params: {many_examples: 20, landmarks: 10}
  views:
    - {view: words, fit_on: pool, kernel: linear}
    - {view: characters, sigma_factor: 0.5, many_labels_tokeniser: {name: scikit-learn}}
    - {view: lsi, dimensions: 5}
    - {view: words, name: marking, weighting: chi2, pool: max, normalize: true}
"""
OWN_CODE = """\
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import polynomial_kernel


def poly(X, Y, degree=2):
    return polynomial_kernel(X, Y, degree=degree, gamma=1)


def letters(texts):
    return TfidfVectorizer(analyzer="char").fit(texts)
"""
OWN_VIEWS = [{"view": "words", "kernel": "mine.py:poly"}, {"view": "mine.py:letters", "share": 0.2}]
RENAMED = {"billing": None, "post": {"was": "delivery"}, "faults": None}
# name: the data, further flags of `fit`, and its settings
POOL_MODELS = {
    "many": ("pool.csv", "", {"definitions": {"AUTO": {"params": {"many_examples": 40}}}}),
    "chinese": ("chinese.csv", "", {}),
    "stemmer": ("pool.csv", "", {"tokeniser": {"stemmer": "english"}}),
    "groups": ("pool.csv", "--group-column customer", {}),
    "linear": ("pool.csv", "--method LINEAR", {}),
    "encoders": ("pool.csv", "--method AUTO-MAX", {}),
    "machine": ("pool.csv", "--machine-label llm", {}),
    "student": ("pool.csv", "--teacher LINEAR-CHAR", {}),
    "recall": ("pool.csv", "--recall billing=0.8", {}),
    "renamed": ("pool.csv", "--method AUTO", {"corpus": {"classes": RENAMED}}),
    "own-auto": (
        "pool.csv",
        "--method OWN",
        {"definitions": {"OWN": {"base": "AUTO", "views": OWN_VIEWS}}},
    ),
    "own-svm": ("pool.csv", "--method OWN", {"definitions": {"OWN": {"views": OWN_VIEWS}}}),
}
# Few words, so that the models are small.
ENGLISH = {
    "billing": "bill bills billed pay paying tax",
    "delivery": "ship ships shipped box boxes late",
    "faults": "leak leaks leaking fail failed dim",
}
CHINESE = {"账单": "发票 退款 A17，", "配送": "包裹 快递。 丢", "故障": "屏幕 漏水！ 坏"}
# name: the command that writes the sheet, the data, and the keywords with which `read` takes both
OTHER_SHEETS = {
    "classes.xlsx": ("suggest --classes classes.csv -n 6 --random 4", "unlabelled.csv", {}),
    "find.csv": ("suggest --find billing -n 6", "tickets.csv", {}),
    "multi-label.csv": ("suggest --multi-label -n 6 --random 4", "tickets.csv", {}),
    "ticks.xlsx": ("suggest -n 6 --random 4", "ticks.csv", {"label": ["billing", "long"]}),
    "coders.csv": ("check --coders", "coded.csv", {"label": ["a", "b"], "coders": True}),
    "audit.csv": ("suggest --machine-label llm -n 6", "answered.csv", {"machine_label": "llm"}),
    "doubted.csv": ("check --machine-label llm", "answered.csv", {"machine_label": "llm"}),
    "split.csv": ("suggest --classes parts.csv -n 6", "merged.csv", {"classes": "parts.csv"}),
    "references.ris": ("suggest --find relevant -n 6", "library.ris", {}),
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


def printed_json(*words):
    command = [sys.executable, "-m", "termkernel", *words, "--json"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def write_json(path, value):
    path.write_text(json.dumps(value, ensure_ascii=False) + "\n", encoding="utf-8")


def use_stand_ins(work):
    write_stand_ins(work / "encoders")
    os.environ["TERMKERNEL_ENCODERS"] = str(work / "encoders")
    # Not every processor has 8 bits, and the tests must get the same numbers on any.
    (work / "config.yaml").write_text("encoder: {precision: float32}\n")


def store_results(target, work, data="tickets.csv"):
    for volatile in [*work.glob("results/**/logs"), *work.glob("results/**/work/benchmarks")]:
        shutil.rmtree(volatile)
    for lock in work.glob("results/**/run.lock"):
        lock.unlink()
    shutil.make_archive(str(target / "results"), "zip", work, "results")
    for name in (data, "config.yaml"):
        shutil.copy(work / name, target)


def freeze_models(target, work):
    texts, expected = write_data(work), {}
    write_tiny_encoder(work / "encoder")
    write_stand_ins(target / "encoders")
    os.environ["TERMKERNEL_ENCODERS"] = str(target / "encoders")
    for name, (method, label, tokeniser) in MODELS.items():
        (work / "more.yaml").write_text(json.dumps({"tokeniser": tokeniser}))
        path = target / f"{name}.model"
        calibrate = "--calibrate" if name == "linear" else ""  # the part `pools` has the promises
        flags = f"--method {method} --label {label} --configfile more.yaml {calibrate}"
        termkernel("fit", *flags.split(), "-o", path)
        model = TermKernelClassifier.load(path)
        expected[name] = {
            "method": method,
            "classes": list(model.classes_),
            "predicted": model.predict(texts).tolist(),
            "decisions": model.decision_function(texts).round(7).tolist(),
        }
        if model.calibrate:
            expected[name]["probabilities"] = model.predict_proba(texts).round(7).tolist()
            expected[name]["shares"] = estimate(model, texts).round(7).to_dict("index")
    (target / "expected.json").write_text(json.dumps({"texts": texts, "models": expected}) + "\n")

    termkernel("run")
    termkernel("predict", target / "terms.model", "tickets.csv", "-o", "predicted.csv")
    store_results(target, work)
    shutil.copy(work / "predicted.csv", target)


def orders_with_vectors():
    table, labels = orders(130)
    table["vector"] = np.random.default_rng(0).normal(labels == "urgent", 1, (3, 130)).T.tolist()
    return table, labels


def freeze_rows(target, work):
    """Models of a table, of vectors, of many labels and of none, and what `predict` says."""
    table, labels = orders_with_vectors()
    table.assign(label=labels)[:120].to_csv("orders.csv", index=False)
    table[120:].to_csv("new.csv", index=False)
    table[["body"]][:120].to_csv("unlabelled.csv", index=False)
    (work / "classes.csv").write_text("class,description\ncalm,ban kex\nurgent,loth mully\n")
    (work / "many.yaml").write_text(MANY_CONFIG)
    use_stand_ins(work)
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


def freeze_row_shares(target, work):
    """What `estimate` says with the models of the part `rows`, on their rows and on more."""
    further, _ = orders(70, seed=1)
    further["vector"] = np.random.default_rng(1).normal(0.5, 1, (70, 3)).round(3).tolist()
    pool = target / "rows" / "pool.csv"
    pd.concat([orders_with_vectors()[0], further]).to_csv(pool, index=False)
    shares = {
        name: shares_of(target / "rows" / f"{name}.model", pool, "shop")
        for name in ("table", "vectors", "many-labels")
    }
    write_json(target / "rows" / "shares.json", shares)


def shares_of(model, pool, by, *flags):
    words = ["estimate", model, pool, *flags]
    return {"whole": printed_json(*words), "by": printed_json(*words, "--by", by)}


def invented_rows(topics, count, length, space):
    """About two thirds of a text's words are its class's own."""
    rng = np.random.default_rng(0)
    every_word = " ".join(topics.values()).split()
    rows = []
    for topic in rng.choice(list(topics), count, p=[0.5, 0.3, 0.2]).tolist():
        words = every_word + 3 * topics[topic].split()
        rows.append((space.join(rng.choice(words, length)), topic))
    return rows


def as_pool(rows):
    """A customer has three rows. A month has enough labels for `estimate` to consult the model."""
    pool = pd.DataFrame(rows, columns=["body", "queue"])
    pool["llm"] = pool.queue.mask(pool.index % 7 == 0, pool.queue[0])  # a machine with a favourite
    pool["queue"] = pool.queue[:72]
    pool["month"] = np.where(pool.index // 3 % 2, "June", "May")
    pool["customer"] = [f"c{row // 3}" for row in pool.index]
    return pool


def write_pools(work):
    """Return texts that are in neither."""
    english = invented_rows(ENGLISH, 180, 8, " ")
    chinese = invented_rows(CHINESE, 156, 4, "")
    as_pool(english[:150]).to_csv(work / "pool.csv", index=False)
    as_pool(chinese[:150]).to_csv(work / "chinese.csv", index=False)

    # Training rows, training rows with one more word, and new rows.
    near = [(f"{text} thanks", queue) for text, queue in english[4:14]]
    write_rows(work / "near.csv", [["body", "queue"], *english[:4], *near, *english[160:]])
    new = [text for text, _ in (*english[150:156], *chinese[150:], *AWKWARD)]
    return [*new, "failing shipping", "", "unheard"]


def freeze_pools(target, work):
    """Models of partly labelled files, with what they say of new texts and of those files."""
    texts = write_pools(work)
    use_stand_ins(work)
    (work / "mine.py").write_text(OWN_CODE)
    expected = {}
    for name, (data, flags, settings) in POOL_MODELS.items():
        (work / "more.yaml").write_text(json.dumps(settings))
        path = f"{name}.model"
        words = f"{data} --text body --label queue --accuracy 0.75 --configfile more.yaml {flags}"
        termkernel("fit", *words.split(), "-o", path)
        model = TermKernelClassifier.load(path, code="mine.py")
        expected[name] = {
            "data": data,
            "predicted": model.predict(texts).tolist(),
            "decisions": model.decision_function(texts).round(7).tolist(),
            "probabilities": model.predict_proba(texts).round(7).tolist(),
            "answers": list(model.answer(texts)),
            "shares": shares_of(path, data, "month", "--code", "mine.py"),
        }
    write_json(work / "expected.json", {"texts": texts, "models": expected})
    write_json(work / "near.json", printed_json("evaluate", "stemmer.model", "near.csv"))
    shutil.copytree(
        work, target / "pools", ignore=shutil.ignore_patterns("more.yaml", "__*", "encoders")
    )


def freeze_auto_runs(target, work):
    write_data(work)
    table, labels = orders(40)
    table.assign(label=labels).to_csv("orders.csv", index=False)
    runs = {"auto": (AUTO_RUN_CONFIG, "tickets.csv"), "table": (TABLE_RUN_CONFIG, "orders.csv")}
    for name, (config, data) in runs.items():
        (work / "config.yaml").write_text(config)
        termkernel("run", "--cores", "1")
        (target / "runs" / name).mkdir(parents=True)
        store_results(target / "runs" / name, work, data)
        shutil.rmtree(work / "results")


def freeze_definitions(target, work):
    """A config with every setting of AUTO's learner, and the methods that `fit` took from it."""
    write_data(work)
    use_stand_ins(work)
    definitions = {"ALL": {"base": "AUTO", "params": yaml.safe_load(MIX_PARAMS)}}
    definitions |= yaml.safe_load(MIX_DEFINITIONS)
    config = {
        "methods": list(definitions),
        "corpus": {"path": "tickets.csv", "text": "body", "label": "queue"},
        "definitions": definitions,
    }
    (work / "config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    methods = []
    for name, definition in definitions.items():
        methods += Sweep.of(name, definition["sweep"]).points if "sweep" in definition else [name]
    for method in methods:
        termkernel("fit", "--method", method, "-o", "model")
    (target / "definitions").mkdir()
    write_json(target / "definitions" / "methods.json", methods)
    for name in ("tickets.csv", "config.yaml"):
        shutil.copy(name, target / "definitions")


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


def freeze_other_sheets(target, work):
    """Each sheet as it was written and as this script filled it in, and what `read` makes of it."""
    use_stand_ins(work)
    tickets = write_sheet_data(work)
    answers = {
        "queue": tickets.queue,
        "label": tickets.queue,
        "agreed_label": tickets.queue,
        "billing": tickets.billing,
        "long": tickets.long,
    }
    expected = {}
    for name, (words, data, keywords) in OTHER_SHEETS.items():
        labels = [word for column in keywords.get("label", ()) for word in ("--label", column)]
        termkernel(*words.split(), data, *labels, "-o", name)
        sheet = work / name
        filled = sheet.with_stem(f"{sheet.stem}-filled")
        if sheet.suffix == ".ris":
            fill_in_references(sheet, filled, tickets.billing)
        else:
            several = {"queue": tickets.tags} if "--multi-label" in words else {}
            fill_in_columns(sheet, filled, answers | several)
        rows = read(data, filled, **keywords).filter(["text", "label", "picked_as"])
        rows = json.loads(rows.to_json(orient="records"))
        expected[name] = {"data": data, "keywords": keywords, "rows": rows}
    write_json(work / "expected.json", expected)
    shutil.copytree(work, target / "other-sheets", ignore=shutil.ignore_patterns("encoders"))


def freeze_project(target, work):
    """A project after one round, and the labels that it then holds."""
    tickets = write_sheet_data(work)
    (project := work / "project").mkdir()
    shutil.copy("tickets.csv", project)
    with chdir(project):
        termkernel("init", "tickets.csv")
        termkernel("suggest", "-n", "4", "--random", "4")
        (sheet,) = project.glob("sheets/*.csv")
        fill_in_columns(sheet, sheet, {"queue": tickets.queue})
        termkernel("fit")
        termkernel("predict", "-o", "predicted.csv")
    write_json(project / "labels.json", Project(project).read().label.fillna("").tolist())
    shutil.copytree(project, target / "project")


def write_sheet_data(work):
    """Return the tickets by their text, with the answers to every kind of sheet."""
    tickets = pd.read_csv(EXAMPLE, index_col="body")[:40]
    tickets["billing"] = (tickets.queue == "billing").astype(int)
    tickets["long"] = (tickets.index.str.len() > 45).astype(int)
    tickets["tags"] = [
        json.dumps([row.queue, *["long"] * row.long]) for row in tickets.itertuples()
    ]
    known = tickets[:24].convert_dtypes().reindex(tickets.index)
    shutil.copy(EXAMPLE.with_name("classes.csv"), work)
    known[[]].to_csv("unlabelled.csv")
    known[["queue"]].to_csv("tickets.csv")
    known[["billing", "long"]].to_csv("ticks.csv")
    disputed = tickets.queue.mask(np.arange(len(tickets)) % 7 == 0, "faults")
    pd.DataFrame({"a": tickets.queue, "b": disputed}).to_csv("coded.csv")
    known[["queue"]].assign(llm=disputed).to_csv("answered.csv")
    known[["queue"]].replace("faults", "delivery").to_csv("merged.csv")
    (work / "parts.csv").write_text("class,was\naccount,\nbilling,\ndelivery,\nfaults,delivery\n")
    with (work / "library.ris").open("w") as file:
        for number, (text, billing) in enumerate(known.billing.items()):
            note = "" if pd.isna(billing) else decision_note(billing)
            file.write(f"TY  - JOUR\nTI  - Case {number}\nAB  - {text}\n{note}ER  - \n\n")
    return tickets


def decision_note(is_relevant):
    return f"N1  - ASReview_{'relevant' if is_relevant else 'irrelevant'}\n"


def fill_in_references(sheet, filled, is_relevant):
    with sheet.open() as lines, filled.open("w") as file:
        for line in lines:
            file.write(line)
            if line.startswith("AB  - "):
                file.write(decision_note(is_relevant[line.removeprefix("AB  - ").strip()]))


def fill_in_columns(sheet, filled, answers):
    """`answers` has, for each column that may be there, the cell of each text."""
    if sheet.suffix == ".csv":
        table = pd.read_csv(sheet, dtype=str)
        for column in answers.keys() & set(table):
            table[column] = table.body.map(answers[column])
        table.to_csv(filled, index=False)
        return
    book = openpyxl.load_workbook(sheet)
    header, *rows = book.active.iter_rows()
    for row in rows:
        cells = {name.value: cell for name, cell in zip(header, row, strict=True)}
        for column in answers.keys() & cells.keys():
            cells[column].value = str(answers[column][cells["body"].value])
    book.save(filled)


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
    "row-shares": freeze_row_shares,
    "pools": freeze_pools,
    "sheets": freeze_sheets,
    "other-sheets": freeze_other_sheets,
    "project": freeze_project,
    "corpora": freeze_corpora,
    "auto-runs": freeze_auto_runs,
    "definitions": freeze_definitions,
}

if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    for part in sys.argv[2:] or PARTS:
        with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
            PARTS[part](folder, Path(scratch))
