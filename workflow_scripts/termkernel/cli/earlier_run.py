"""The method that did best in an earlier run on the same data."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from termkernel.corpus.documents import Corpus, Document, read_description, read_documents
from termkernel.views.strings import NEEDS_PICKLE

METHOD_SECTIONS = ("definitions", "svm", "tokeniser", "encoder")


def find_winner(outdir: Path, corpus: Corpus) -> tuple[str, float, dict[str, Any]] | None:
    """If the run had these labelled documents: the best method, its macro F and its settings."""
    try:
        parsed = read_description(outdir / "work" / "description.json")
        earlier = read_documents(outdir / "work" / "documents.jsonl")
        provenance = json.loads((outdir / "provenance.json").read_bytes())
    except (OSError, ValueError):
        return None
    # The run may have had a test file beside this one.
    known = (_labelled(earlier), _labelled(d for d in earlier if not d.id.startswith("test:")))
    finished = parsed.checksum == provenance["corpus"]["checksum"]
    if not (
        finished and _labelled(corpus.documents) in known and (outdir / "summary.csv").exists()
    ):
        return None
    from termkernel.evaluation.scores import read_summary  # pandas is slow to load

    summary = read_summary(outdir / "summary.csv")
    if set(summary.index.unique("method")) != provenance["methods"].keys():
        return None
    scores = summary.macro_f1_mean[summary.documents == summary.documents.max()]
    own = [
        name
        for name, method in provenance["methods"].items()
        if method["parameters"].get("estimator")
    ]
    if (best := scores.idxmax()[0]) in own:
        print(f"{best} did best in {outdir}/, and is passed over. {NEEDS_PICKLE}")
    if (scores := scores.drop(own, level="method")).empty:
        return None
    config = {key: provenance["config"][key] for key in METHOD_SECTIONS}
    return scores.idxmax()[0], scores.max(), config


def _labelled(documents: Iterable[Document]) -> list[tuple[str, tuple[str, ...]]]:
    return sorted((d.content.identity, d.labels) for d in documents if d.labelled)
