"""The method that did best in an earlier run on the same data."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from termkernel.corpus.documents import Corpus, Document, read_description, read_documents
from termkernel.errors import TermKernelError, warn
from termkernel.settings.schema import Settings
from termkernel.views.strings import NEEDS_PICKLE

BEST = "best"
METHOD_SECTIONS = ("definitions", "svm", "tokeniser", "encoder")


def asks_for_winner(name: str | None, flags: dict[str, Any], settings: Settings) -> bool:
    """A user's own definition of that name comes first. Slips are found before any reading."""
    if name != BEST or BEST in (settings.definitions or {}):
        if "outdir" in flags and not name:
            warn(f"--outdir has no effect without --method {BEST}.")
        return False
    if "encoder" in flags:
        raise TermKernelError(f"--method {BEST} takes the run's encoders, so leave out --encoder.")
    outdir = Path(settings.outdir).expanduser()
    if not (outdir / "summary.csv").exists():
        raise _no_winner(outdir, "holds no finished run on one corpus")
    return True


def find_winner(outdir: Path, corpus: Corpus) -> tuple[str, float, dict[str, Any]]:
    """Of a run on these labelled documents: the best method, its macro F and its settings."""
    unfinished = _no_winner(outdir, "holds a run that has not finished")
    try:
        parsed = read_description(outdir / "work" / "description.json")
        earlier = read_documents(outdir / "work" / "documents.jsonl")
        provenance = json.loads((outdir / "provenance.json").read_bytes())
    except (OSError, ValueError):
        raise unfinished from None
    # The run may have had a test file beside this one.
    known = (_labelled(earlier), _labelled(d for d in earlier if not d.id.startswith("test:")))
    if _labelled(corpus.documents) not in known:
        raise _no_winner(outdir, "holds a run on other texts or labels")
    if parsed.checksum != provenance["corpus"]["checksum"]:
        raise unfinished
    from termkernel.evaluation.scores import read_summary  # pandas is slow to load

    summary = read_summary(outdir / "summary.csv")
    if set(summary.index.unique("method")) != provenance["methods"].keys():
        raise unfinished
    scores = summary.macro_f1_mean[summary.documents == summary.documents.max()]
    own = [
        name
        for name, method in provenance["methods"].items()
        if method["parameters"].get("estimator")
    ]
    if (best := scores.idxmax()[0]) in own:
        print(f"{best} did best in {outdir}/, and is passed over. {NEEDS_PICKLE}")
    if (scores := scores.drop(own, level="method")).empty:
        raise _no_winner(outdir, "has no method that a model file can hold")
    config = {key: provenance["config"][key] for key in METHOD_SECTIONS}
    return scores.idxmax()[0], scores.max(), config


def _no_winner(outdir: Path, cause: str) -> TermKernelError:
    return TermKernelError(
        f"--method {BEST}: {outdir}/ {cause}. Compare the methods with `termkernel run` on this "
        "data, name another run's folder with --outdir, or name a method."
    )


def _labelled(documents: Iterable[Document]) -> list[tuple[str, tuple[str, ...]]]:
    return sorted((d.content.identity, d.labels) for d in documents if d.labelled)
