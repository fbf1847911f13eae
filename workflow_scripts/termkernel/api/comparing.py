"""`termkernel.compare`."""

import json
import os
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.base import clone

from termkernel.api.in_memory import Experiment
from termkernel.config.corpora import each_corpus, naming, public_corpora
from termkernel.config.corpus import REUTERS_NAMES
from termkernel.config.load import load_settings
from termkernel.errors import TermKernelError, warn
from termkernel.experiment.comparison import (
    difference_table,
    gain_part_table,
    interval_table,
    rival_table,
)
from termkernel.options import called_through
from termkernel.reporting import across_tables
from termkernel.reporting.across import Across
from termkernel.reporting.critical_difference import draw_critical_differences
from termkernel.reporting.curves import draw_learning_curve
from termkernel.reporting.figures import SCREEN_WIDTH, styled
from termkernel.reporting.results import Results


@dataclass(frozen=True, repr=False)
class Compared:
    """Each DataFrame has the columns of the workflow's CSV file of that name."""

    table: pd.DataFrame
    ranks: pd.DataFrame
    wins: pd.DataFrame
    summary: pd.DataFrame  # these five begin with the column Corpus
    intervals: pd.DataFrame
    comparisons: pd.DataFrame
    rivals: pd.DataFrame
    gain_parts: pd.DataFrame
    figure: Figure  # the ranks; for one corpus or one method, the first learning curves
    latex: str
    _text: str = field(compare=False)

    def __repr__(self) -> str:
        return self._text


@called_through("settings")
def compare(
    corpora: Any, methods: Any, sizes: Any = "auto", *, threads: int = 1, **settings: Any
) -> Compared:
    """Run the workflow's experiment in this process, and return its numbers.

    Parameters
    ----------
    corpora : one corpus, a list of them, or a dict that names them
        Each is a DataFrame, a path, a (train, test) pair, a public corpus's name, or a dict of
        `corpus` settings, in which `path` and `test` may be DataFrames.
    methods : one method, a list of them, or a dict that names them
        Each is a method's name, a scikit-learn estimator that takes raw texts, or a definition.
    sizes : list
        Numbers of labelled documents, "5-shot" for five of each class, or "all".
    threads : int
    **settings
        Any other keys of config.yaml, such as `repeats=3`. No file is read for them.

    Returns
    -------
    An object with the DataFrames `table`, `ranks`, `wins`, `summary`, `intervals`,
    `comparisons`, `rivals` and `gain_parts`, a matplotlib `figure`, and the table as `latex`.

    References
    ----------
    Demšar, "Statistical comparisons of classifiers over multiple data sets", 2006.

    Examples
    --------
    >>> texts = [f"{word} {n}" for word in ("wheat crop", "crude oil") for n in range(10)]
    >>> frame = pd.DataFrame({"text": texts, "label": ["grain"] * 10 + ["oil"] * 10})
    >>> compare({"news": frame}, ["T", "EW"], ["2-shot"], repeats=1).table
      Corpus SampleSize    T   EW
    0   news     2-shot  1.0  1.0
    """
    sizes = settings.pop("sample_sizes", sizes)
    listed = (
        sizes
        if isinstance(sizes, str) and sizes == "auto"
        else np.array(sizes, object, ndmin=1).tolist()
    )
    experiments = {}
    runs = {}
    with tempfile.TemporaryDirectory() as scratch:
        given = {"corpora": corpus_settings(corpora, Path(scratch)), "sample_sizes": listed}
        for name, own in each_corpus(
            load_settings(settings, given, method_settings(methods))
        ).items():
            with naming(name):
                experiments[name] = Experiment(own, name)
    for name, experiment in experiments.items():
        with naming(name):
            runs[name] = experiment.run(threads)
        for warning in runs[name].warnings:
            warn(f"{name}: {warning}")
    return _gathered(Across(runs))


def _gathered(across: Across) -> Compared:
    def stacked(table: Callable[[Results], pd.DataFrame]) -> pd.DataFrame:
        frames = {name: table(run) for name, run in across.runs.items()}
        return pd.concat(frames, names=["Corpus"]).reset_index("Corpus").reset_index(drop=True)

    with styled(SCREEN_WIDTH):
        if across.rankings and across.first.methods[1:]:
            figure = draw_critical_differences(across, SCREEN_WIDTH)
        else:
            figure = draw_learning_curve(across.first, False, SCREEN_WIDTH)
    return Compared(
        across.table.reset_index(),
        across.ranks(),
        across.wins,
        stacked(lambda run: run.summary.reset_index()),
        stacked(lambda run: interval_table(run.comparison)),
        stacked(lambda run: difference_table(run.comparison)),
        stacked(lambda run: rival_table(run.comparison)),
        stacked(lambda run: gain_part_table(run.comparison)),
        figure,
        across_tables.as_latex(across),
        across_tables.as_text(across),
    )


def corpus_settings(corpora: Any, scratch: Path) -> dict[str, Any]:
    """A DataFrame becomes a file in `scratch`, so that it is read exactly as a file is."""

    def saved(source: Any, name: str, key: str) -> Any:
        if isinstance(source, list):
            return [saved(each, name, f"{key} {number}") for number, each in enumerate(source, 1)]
        if not isinstance(source, pd.DataFrame):
            return os.fspath(source) if isinstance(source, os.PathLike) else source
        if source.columns.has_duplicates:
            raise TermKernelError(f"corpora.{name}: two columns have the same name.")
        title = key.replace("path", "DataFrame").replace("test", "test DataFrame")
        file = scratch / str(list(named).index(name)) / f"{title}.jsonl"
        file.parent.mkdir(exist_ok=True)
        # Missing labels turn whole numbers into floats, and 1.0 would be another name than 1.
        cells = source.rename(columns=str).convert_dtypes().astype(object)
        rows = cells.where(cells.notna(), None).to_dict("records")
        file.write_text("".join(json.dumps(row, default=_plain) + "\n" for row in rows))
        return str(file)

    alone = isinstance(corpora, Mapping) and corpora.keys() & {"path", "name"}
    named = _named([corpora] if alone else corpora, "corpora", _corpus_name)
    return {
        name: {key: saved(value, name, key) for key, value in _as_settings(corpus).items()}
        for name, corpus in named.items()
    }


def method_settings(methods: Any) -> dict[str, Any]:
    named = _named(methods, "methods", _method_name)
    definitions = {
        name: _definition(m) for name, m in named.items() if not (isinstance(m, str) and m == name)
    }
    return {"methods": list(named), "definitions": definitions}


def _named(given: Any, what: str, name_of: Any) -> dict[str, Any]:
    if isinstance(given, Mapping):
        pairs = [(str(name), each) for name, each in given.items()]
    else:
        several = isinstance(given, list | tuple) and not (what == "corpora" and _is_pair(given))
        pairs = [
            (name_of(each, place), each)
            for place, each in enumerate(given if several else [given], 1)
        ]
    if not pairs or len(dict(pairs)) < len(pairs):
        names = ", ".join(name for name, _ in pairs)
        problem = (
            f"{names} are not all different. Name them in a dict" if pairs else "none is given"
        )
        raise TermKernelError(f"{what}: {problem}.")
    return dict(pairs)


def _plain(cell: Any) -> Any:
    if isinstance(cell, np.ndarray | np.number | np.bool_):
        return cell.tolist()
    return list(cell) if isinstance(cell, set | frozenset) else str(cell)


def _is_public(corpus: Any) -> bool:
    return isinstance(corpus, str) and corpus in (*REUTERS_NAMES, *public_corpora())


def _is_pair(corpus: Any) -> bool:
    """Of the training and the test documents."""
    two = isinstance(corpus, tuple) and len(corpus) == 2
    return two and not any(isinstance(each, Mapping | tuple) or _is_public(each) for each in corpus)


def _corpus_name(corpus: Any, place: int) -> str:
    return Path(corpus).stem if isinstance(corpus, str | os.PathLike) else f"corpus {place}"


def _method_name(method: Any, place: int) -> str:
    last = method.steps[-1][1] if hasattr(method, "steps") else method
    return (
        last
        if isinstance(last, str)
        else getattr(last, "__name__", type(last).__name__).strip("<>_")
    )


def _as_settings(corpus: Any) -> Mapping[str, Any]:
    if isinstance(corpus, Mapping):
        return corpus
    if _is_pair(corpus):
        return {"path": corpus[0], "test": corpus[1]}
    return {"name" if _is_public(corpus) else "path": corpus}


def _definition(method: Any) -> Mapping[str, Any]:
    if isinstance(method, Mapping):
        own = method.get("estimator")
        return method if own is None or isinstance(own, str) else {**method, **_definition(own)}
    if isinstance(method, str):
        return {"estimator" if ":" in method else "base": method}
    is_built = hasattr(method, "fit") and not isinstance(method, type)
    return {"estimator": partial(clone, method, safe=False) if is_built else method}
