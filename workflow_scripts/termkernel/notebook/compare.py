"""`termkernel.compare`."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from termkernel.errors import warn
from termkernel.evaluation.comparison import difference_table, gain_part_table, interval_table
from termkernel.notebook.arguments import corpus_settings, method_settings
from termkernel.notebook.in_memory import Experiment
from termkernel.options import called_through
from termkernel.reporting import across_tables
from termkernel.reporting.across import Across
from termkernel.reporting.critical_difference import draw_critical_differences
from termkernel.reporting.figures import SCREEN_WIDTH, styled
from termkernel.reporting.learning_curve import draw_learning_curve
from termkernel.reporting.results import Results
from termkernel.settings.corpora import each_corpus, naming
from termkernel.settings.load import load_settings


@dataclass(frozen=True, repr=False)
class Compared:
    """Each DataFrame has the columns of the workflow's CSV file of that name."""

    table: pd.DataFrame
    ranks: pd.DataFrame
    wins: pd.DataFrame
    summary: pd.DataFrame  # these four begin with the column Corpus
    intervals: pd.DataFrame
    comparisons: pd.DataFrame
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
    `comparisons` and `gain_parts`, a matplotlib `figure`, and the table as `latex`.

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
        stacked(lambda run: gain_part_table(run.comparison)),
        figure,
        across_tables.as_latex(across),
        across_tables.as_text(across),
    )
