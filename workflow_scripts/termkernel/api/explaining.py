"""`termkernel.explain`."""

from collections.abc import Iterator
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from termkernel.api.arguments import check_count, model_of
from termkernel.claims.abstention import percent, recall_in_words
from termkernel.decision import assign
from termkernel.errors import TermKernelError
from termkernel.features.texts import Texts
from termkernel.features.tokeniser import TEXTS_FOR_COMMON
from termkernel.io.notes import listed
from termkernel.model.explanation import describe_kernel_weights, strongest_words, word_effects
from termkernel.model.model import Model
from termkernel.options import called_through

LEAST_EFFECT = 0.0005  # below this, it would print as zero


@called_through("function")
def explain(model: Any, text: str | None = None, *, top: int = 10) -> pd.DataFrame:
    """Show each class's strongest words, or the words that decide one text.

    Parameters
    ----------
    model : TermKernelClassifier, or the path of a model file
    text : str, optional
        One text of up to 20,000 characters. Each of its words is taken out in turn (occlusion).
        A model of a table takes its other columns to be missing.
    top : int, default=10
        How many words to give for each class.

    Returns
    -------
    DataFrame
        Without a text: `class`, `word`, and the `score` that the word gets as a text of its own.
        An AUTO model lists only the words that at least three different training texts have.
        `attrs["kernel_weights"]` says how much each view counts, if the model has learned that,
        and `attrs["kinds"]` how each column of a table is read.

        With a text: `class`, `word` and `effect`, the text's score with the word less that without
        it, for the predicted classes and the next best. `attrs["scores"]` has those classes'
        scores, and `attrs["predicted"]` lists the predicted ones.

    References
    ----------
    Li, Monroe and Jurafsky, "Understanding neural networks through representation erasure", 2016.

    Examples
    --------
    >>> from termkernel import TermKernelClassifier
    >>> post = ["late parcel", "parcel lost", "no parcel"]
    >>> billing = ["wrong invoice", "invoice twice", "old invoice"]
    >>> model = TermKernelClassifier().fit(post + billing, 3 * ["post"] + 3 * ["billing"])
    >>> explain(model, top=1)[["class", "word"]]
         class     word
    0  billing  invoice
    1     post   parcel
    >>> explain(model, "where is my parcel").word[0]
    'parcel'
    """
    check_count("top", top, least=1)
    fitted = model_of(model)
    typed = {str(label): label for label in fitted.schema.classes}
    classes = [typed[name] for name in fitted.categories]
    if text is None:
        return _strongest_words(fitted, classes, top)
    if not isinstance(text, str):
        raise TermKernelError(f"text must be one string, not a {type(text).__name__}.")
    return _deciding_words(fitted, classes, text, top)


def _strongest_words(model: Model, classes: list[Any], top: int) -> pd.DataFrame:
    by_class = zip(classes, strongest_words(model, top).values(), strict=True)
    rows = [(label, word, score) for label, words in by_class for word, score in words.items()]
    found = pd.DataFrame(rows, columns=["class", "word", "score"])
    found.attrs = {
        "kernel_weights": dict(model.weight_by_title),
        "kinds": {field.name: field.kind for field in model.schema.fields},
        "summary": [*describe_kernel_weights(model), *_describe_promise(model)],
    }
    if (
        found.empty
        and model.tokeniser.hashed
        and (model.schema.text_columns or not model.schema.fields)
    ):
        found.attrs["summary"].append(
            f"No word is listed: the model names only words found in {TEXTS_FOR_COMMON} or more "
            "texts."
        )
    return found


def _describe_promise(model: Model) -> Iterator[str]:
    if model.claims.why_no_answers:
        yield model.claims.why_no_answers
    elif rule := model.claims.abstention:
        if rule.accuracy:
            yield f"It promises that {percent(rule.accuracy.promised)} of its answers are right."
        for name, cut in rule.recall.items():
            yield f"It promises that {recall_in_words(name, cut.promised)}."


def _describe_abstention(model: Model, text: str) -> Iterator[str]:
    if not model.claims.abstention:
        return
    confidence = model.predict(Texts.of([text])).confidence
    if confidence and not confidence.is_answered[0]:
        yield "This is only a guess: to keep its promise, the model leaves this text blank."
        if names := list(compress(model.categories, confidence.blank_for[0])):
            yield f"It cannot rule out {listed(names)}."


def _deciding_words(model: Model, classes: list[Any], text: str, top: int) -> pd.DataFrame:
    decisions, effects = word_effects(model, text)
    is_predicted = assign(decisions, model.single_label)
    shown = np.argsort(-decisions, kind="stable")[: is_predicted.sum() + 1]
    rows = []
    for column in shown:
        largest_first = sorted(effects, key=lambda word: -abs(effects[word][column]))[:top]
        moving = [word for word in largest_first if abs(effects[word][column]) >= LEAST_EFFECT]
        rows += [(classes[column], word, effects[word][column]) for word in moving]
    found = pd.DataFrame(rows, columns=["class", "word", "effect"])
    found.attrs = {
        "scores": {classes[column]: float(decisions[column]) for column in shown},
        "predicted": [classes[column] for column in shown if is_predicted[column]],
        "summary": list(_describe_abstention(model, text)),
    }
    return found
