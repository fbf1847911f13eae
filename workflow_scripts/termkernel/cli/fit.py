"""`termkernel fit`."""

import os
from collections import Counter
from pathlib import Path
from typing import Any

from rich.filesize import decimal

from termkernel.corpus.documents import Corpus
from termkernel.corpus.own.configured import read_configured
from termkernel.corpus.own.read import text_columns
from termkernel.errors import TermKernelError
from termkernel.methods.method import Method
from termkernel.model.earlier_run import find_winner
from termkernel.model.file import save_model
from termkernel.model.training import DEFAULT_METHOD, train_model
from termkernel.settings.definitions import define_method
from termkernel.settings.load import load_settings, read_settings
from termkernel.settings.schema import Settings


def fit_file(
    output: Path, name: str | None, configfile: Path | None, flags: dict[str, Any], threads: int
) -> None:
    files = [*Path.cwd().glob("config.yaml"), *filter(None, [configfile])]
    settings = load_settings(*map(read_settings, files), flags)
    if not settings.corpus.path:
        raise TermKernelError("Name the labelled data: termkernel fit DATA -o MODEL")
    data = Path(settings.corpus.path).expanduser()
    _check_output(output, [data, *map(Path, filter(None, [settings.corpus.test]))])
    if name:
        define_method(name, settings.definitions, settings.svm)  # refuse it before any reading

    corpus = read_configured(settings.corpus.own_files())
    _say_what_was_read(corpus)
    name, method, settings = _choose(name, corpus, settings)
    columns = settings.corpus.model_dump(include={"text", "label", "encoding", "sheet"})
    model = train_model(
        corpus.documents,
        name,
        method,
        settings,
        single_label=corpus.description.single_label,
        threads=threads,
        text_columns=text_columns(data, **columns),
    )
    save_model(model, output)
    print(f"Wrote {output} ({decimal(output.stat().st_size)}).")


def _check_output(output: Path, inputs: list[Path]) -> None:
    """Refuse now what would otherwise fail, or destroy the data, after training."""
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise TermKernelError(f"{output} is the data itself. Give the model another name.")
    folder = next(parent for parent in output.absolute().parents if parent.exists())
    if output.is_dir() or not folder.is_dir() or not os.access(folder, os.W_OK):
        raise TermKernelError(f"{output} cannot be written. Name a file in a folder of yours.")


def _say_what_was_read(corpus: Corpus) -> None:
    labelled = [d for d in corpus.documents if d.part in ("train", "test")]
    sizes = Counter(label for document in labelled for label in document.labels)
    unlabelled = sum(document.part == "unlabelled" for document in corpus.documents)
    print(
        f"Read {corpus.description.name}: {len(labelled):,} labelled documents in {len(sizes):,} "
        f"classes{f', and {unlabelled:,} without a label' if unlabelled else ''}.",
        *corpus.description.notes,
        sep="\n",
    )
    if rare := sum(size <= 2 for size in sizes.values()):
        print(f"Warning: {rare} class(es) have only one or two examples, too few to learn well.")


def _choose(name: str | None, corpus: Corpus, settings: Settings) -> tuple[str, Method, Settings]:
    outdir = Path(settings.outdir).expanduser()
    if not name and (winner := find_winner(outdir, corpus)):
        reason = f"the best in {outdir}/ at the largest size (macro F {winner.macro_f:.3f})"
        print(f"Training {winner.name}, {reason}.", flush=True)
        return winner.name, winner.method, load_settings(settings.model_dump(), winner.config)
    reason = "as asked" if name else f"the default: {outdir}/ holds no run on this data"
    name = name or DEFAULT_METHOD
    print(f"Training {name}, {reason}.", flush=True)
    return name, define_method(name, settings.definitions, settings.svm), settings
