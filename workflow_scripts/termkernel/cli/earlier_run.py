"""The method that did best in an earlier run on the same data."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from termkernel.corpus.documents import Corpus, Document, read_description, read_documents

METHOD_SECTIONS = ("definitions", "svm", "tokeniser", "encoder")


class Winner(NamedTuple):
    name: str
    config: dict[str, Any]  # the run's settings that make the method what it is
    macro_f: float


def find_winner(outdir: Path, corpus: Corpus) -> Winner | None:
    """Return the best by macro F at the largest size, if the run had these labelled documents."""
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
    config = {key: provenance["config"][key] for key in METHOD_SECTIONS}
    return Winner(scores.idxmax()[0], config, scores.max())


def _labelled(documents: Iterable[Document]) -> list[tuple[str, tuple[str, ...]]]:
    return sorted((d.text, d.labels) for d in documents if d.part in ("train", "test"))
