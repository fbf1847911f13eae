"""AUTO-MAX's texts a second: encoding.py CORPORA OTHER_CHECKOUT PYTHON_WITH_SENTENCE_TRANSFORMERS

Each runs on one thread, without the cache of vectors, in a process of its own. They take turns, and
the median of their processor times counts. sentence-transformers only encodes, with AUTO-MAX's two
English encoders, where termkernel also predicts.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
from corpora import read

from termkernel.features.encoders import hub

LABELS = 500
TEXTS = 1000
FIT = """
from termkernel import TermKernelClassifier
TermKernelClassifier("AUTO-MAX").fit(given["labelled"], given["labels"]).save(given["model"])
"""
OURS = """
from termkernel import TermKernelClassifier
work = TermKernelClassifier.load(given["model"]).predict
"""
PEER = """
import torch
from sentence_transformers import SentenceTransformer
torch.set_num_threads(1)
models = [(SentenceTransformer(folder, device="cpu"), prompt) for folder, prompt in given["peers"]]
work = lambda texts: [model.encode(texts, prompt=prompt) for model, prompt in models]
"""
# The peak is not taken from getrusage, which starts from that of the parent process.
TIMING = """
import re, time
work(given["labelled"][:100])
started = time.process_time()
work(given["texts"])
rate = len(given["texts"]) / (time.process_time() - started)
peak = int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) * 1024
print(json.dumps({"texts/s": rate, "peak GB": peak / 1e9}))
"""


def run(python: str, program: str, given: dict[str, object], checkout: Path | None = None) -> str:
    variables = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
    variables["TERMKERNEL_VECTOR_CACHE_MB"] = "0"
    variables["PYTHONPATH"] = str(checkout / "workflow_scripts") if checkout else ""
    return subprocess.check_output(
        [python, "-c", f"import json, sys; given = json.load(sys.stdin)\n{program}"],
        input=json.dumps(given),
        env=os.environ | variables,
        text=True,
    )


def measure(corpus: str, options: argparse.Namespace, folder: Path) -> pd.DataFrame:
    rows = read(options.corpora / corpus / "train.csv").drop_duplicates("text")
    prompts = {hub.MINILM: "", hub.E5: "query: "}
    given: dict[str, object] = {
        "labelled": list(rows.text[:LABELS]),
        "labels": list(rows.label[:LABELS]),
        "texts": list(rows.text[LABELS:][:TEXTS]),
        "peers": [(str(hub.fetch(model, None)), prompt) for model, prompt in prompts.items()],
    }
    checkouts = {"this": Path(__file__).resolve().parents[1], "other": options.other.resolve()}
    own = {name: given | {"model": str(folder / f"{corpus}-{name}")} for name in checkouts}
    for name, checkout in checkouts.items():
        run(sys.executable, FIT, own[name], checkout)
    found = []
    for _ in range(options.runs):
        said = {
            name: run(sys.executable, OURS + TIMING, own[name], checkout)
            for name, checkout in checkouts.items()
        }
        said["sentence-transformers"] = run(options.peer, PEER + TIMING, given)
        found += [{"name": name, **json.loads(line)} for name, line in said.items()]
    table = pd.DataFrame(found).groupby("name", sort=False).median()
    return table.assign(**{"this is faster by": table["texts/s"]["this"] / table["texts/s"]})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="has a folder for each, with train.csv")
    parser.add_argument("other", type=Path, help="another checkout of termkernel")
    parser.add_argument("peer", help="a Python that has sentence-transformers")
    parser.add_argument("--names", nargs="+", default=["clinc150", "sst2"])
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        tables = {name: measure(name, options, Path(folder)) for name in options.names}
    print(pd.concat(tables).round(2).to_string())


if __name__ == "__main__":
    main()
