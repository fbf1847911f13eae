"""The method that did best in an earlier run on the same data."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from termkernel.corpus.documents import Corpus, Document, read_description, read_documents
from termkernel.evaluation.summary import read_summary
from termkernel.methods.method import Method


class Winner(NamedTuple):
    name: str
    method: Method
    config: dict[str, Any]  # the run's tokeniser and encoder, without which it would be another
    macro_f: float


def find_winner(outdir: Path, corpus: Corpus) -> Winner | None:
    """Return the best by macro F at the largest size, if the run had these labelled documents."""
    try:
        provenance = json.loads((outdir / "provenance.json").read_bytes())
        summary = read_summary(outdir / "summary.csv")
        parsed = read_description(outdir / "work" / "description.json")
        earlier = read_documents(outdir / "work" / "documents.jsonl")
    except FileNotFoundError:
        return None
    # The run may have had a test file beside this one.
    known = (_labelled(earlier), _labelled(d for d in earlier if not d.id.startswith("test:")))
    finished = parsed.checksum == provenance["corpus"]["checksum"]
    finished &= {name for name, _ in summary} == provenance["methods"].keys()
    if not finished or _labelled(corpus.documents) not in known:
        return None
    (name, _), best = max(summary.items(), key=lambda c: (c[1]["documents"], c[1]["macro_f1_mean"]))
    config = {key: provenance["config"][key] for key in ("tokeniser", "encoder")}
    return Winner(
        name, Method.from_json(provenance["methods"][name]), config, best["macro_f1_mean"]
    )


def _labelled(documents: Iterable[Document]) -> list[tuple[str, tuple[str, ...]]]:
    return sorted((d.text, d.labels) for d in documents if d.part in ("train", "test"))
