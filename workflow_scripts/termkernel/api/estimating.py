"""`termkernel.estimate`."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from termkernel.api.arguments import model_of
from termkernel.errors import warn
from termkernel.model.batches import BatchPredictor
from termkernel.model.inputs import as_text, read_texts
from termkernel.model.quantification import estimate_prevalence
from termkernel.options import called_through


@called_through("function")
def estimate(model: Any, X: Any, *, threads: int = 1) -> pd.DataFrame:
    """Estimate each class's share of the texts, corrected for the model's errors: quantification.

    The model's labelled rows must be a random sample of the same texts.

    Parameters
    ----------
    model : TermKernelClassifier, or the path of a model file
        It must have probabilities, as the AUTO methods do.
    X : texts, as in `TermKernelClassifier.fit`, or an iterator of them
        An iterator is read a batch at a time. Rows without a text are not counted.
    threads : int, default=1

    Returns
    -------
    DataFrame
        A row for each class, largest first, with its `share`, and the `low` and `high` of its 95%
        interval. `attrs["texts"]` and `attrs["empty"]` count the rows with and without a text.

    References
    ----------
    Angelopoulos, Bates, Fannjiang, Jordan and Zrnic, "Prediction-powered inference", 2023.

    Examples
    --------
    >>> from termkernel import TermKernelClassifier
    >>> texts = [f"{word} {n}" for n in range(200) for word in ("parcel", "parcel lost", "invoice")]
    >>> model = TermKernelClassifier().fit(texts[:60], ["post", "post", "billing"] * 20)
    >>> estimate(model, texts).share.round(1).to_dict()
    {'post': 0.7, 'billing': 0.3}
    """
    fitted = model_of(model)
    if isinstance(X, Iterator):
        texts: Any = (as_text(cell, position) for position, cell in enumerate(X))
    else:
        texts = read_texts(X, fitted.text_columns)
    predictor = BatchPredictor(fitted, threads)
    prevalence, warnings = estimate_prevalence(predictor, (t if t.strip() else "" for t in texts))
    for warning in warnings:
        warn(warning)
    typed = {str(label): label for label in fitted.classes}
    found = pd.DataFrame(
        [(each.value, each.low, each.high) for each in prevalence.values()],
        index=pd.Index([typed[name] for name in prevalence], name="class"),
        columns=["share", "low", "high"],
    )
    found.attrs = {"texts": predictor.counts.predicted, "empty": predictor.counts.empty}
    return found
