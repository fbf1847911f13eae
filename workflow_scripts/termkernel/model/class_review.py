"""What to tell the user of the listed classes that have no labelled row yet."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import compress
from typing import cast

import numpy as np

from termkernel.config.method import Method
from termkernel.data.class_list import has_a_word
from termkernel.decision import assign
from termkernel.features.embedding import Embedding
from termkernel.features.sample import Sample
from termkernel.features.texts import Texts
from termkernel.io.notes import listed, the_named
from termkernel.model.model import Scorer

# A class attracts hardly any text with less than this part of what an even split would give it.
LEAST_ATTRACTION = 0.2
FEWEST_CLASSES_IN_A_SPLIT = 4  # or a tenth of the texts would be "hardly any"
MOST_GUESSES_OF_AN_IDLE_CLASS = 1.5  # times what an even split would give it
LEAST_LEGIBLE = 0.5  # of the texts
TEXTS_PER_CLASS_TO_JUDGE = 5
# Of two classes' similarities to the texts. Synonyms have from about 0.8, and opposites 0.3.
MOST_CORRELATION = 0.75
SHOWN = 8


def guesses_of(model: Scorer, texts: Texts) -> np.ndarray:
    return assign(model.decide(texts), model.single_label)


def class_warnings(
    method: Method, model: Scorer, sample: Sample, parts_of_splits: Collection[str]
) -> Iterator[str]:
    names = np.array(sample.categories, object)
    has_no_label = sample.labels.sum(axis=0) == 0
    if not (sample.descriptions and has_no_label.any()):
        return
    if not method.reads_class_texts(has_list=True):
        yield (
            f"{method.name} does not learn from the classes' names, so it never predicts "
            f"{listed(names[has_no_label], SHOWN)}. Label some rows of each, or use the default."
        )
        return
    described = zip(names[has_no_label], compress(sample.descriptions, has_no_label), strict=True)
    if codes := [name for name, texts in described if not (texts or has_a_word(name))]:
        yield f"{the_named('name', codes, SHOWN)} may say little of the texts. Add a description."
    # A heap of copies is one text, and one that cannot be read says nothing of the list.
    different = np.unique(np.array(sample.unlabelled.strings(), object), return_index=True)[1]
    texts = sample.unlabelled.take(np.sort(different))
    encoders = cast(list[Embedding], list(model.encoder_outputs.values()))
    if encoders and len(texts.rows):
        is_legible = np.any([view.are_legible(texts) for view in encoders], axis=0)
        if is_legible.mean() < LEAST_LEGIBLE:
            yield (
                f"the encoder cannot read {1 - is_legible.mean():.0%} of the texts, so the "
                "classes' names say little of them. Name an encoder that knows their language."
            )
            return
    if len(texts.rows) < TEXTS_PER_CLASS_TO_JUDGE * len(names):
        return
    sample = replace(sample, unlabelled=texts)

    guessed = nearest = guesses_of(model, texts).mean(axis=0)
    if encoders:
        # Centred vectors would hide that a name is far from every text.
        plain = [replace(view, centre=None) for view in encoders]
        nearest = assign(_similarities(plain, method, sample), single_label=True).mean(axis=0)
    least = LEAST_ATTRACTION / max(len(names), FEWEST_CLASSES_IN_A_SPLIT)
    # The learner evens its guesses out, so an idle class gets some, but hardly more than its part.
    is_idle = (nearest < least) & (guessed <= MOST_GUESSES_OF_AN_IDLE_CLASS / len(names))
    # Whoever has split a class knows that its parts occur, and wants them apart.
    is_part = np.array([name in parts_of_splits for name in names])
    if (idle := names[is_idle & has_no_label & ~is_part]).size:
        yield (
            f"hardly any text resembles {the_named('class', idle, SHOWN)}. If the texts have such "
            "a class, describe it in their words. If not, take it off the list."
        )
    if (waiting := names[is_idle & has_no_label & is_part]).size:
        yield (
            f"since the split, no row has {the_named('class', waiting, SHOWN)}. Label some, or "
            "the model can only guess from a name."
        )
    if (passed_over := names[(guessed < least) & ~is_idle & has_no_label]).size:
        yield (
            f"the model hardly ever guesses {the_named('class', passed_over, SHOWN)}, though some "
            "texts seem to belong there. Label a few such rows."
        )
    if encoders and (pairs := _alike(_similarities(encoders, method, sample), has_no_label)):
        shown = "; ".join(f"{names[one]!r} and {names[two]!r}" for one, two in pairs[:SHOWN])
        more = f"; and {len(pairs) - SHOWN:,} more pairs" if pairs[SHOWN:] else ""
        merge = "" if any(is_part[list(pair)].all() for pair in pairs) else " merge them,"
        yield (
            f"these classes can hardly be told apart by their names: {shown}{more}. Describe how "
            f"they differ,{merge} or label a few rows of each."
        )


def _similarities(views: list[Embedding], method: Method, sample: Sample) -> np.ndarray:
    """Unlabelled texts × classes: the cosine with the nearest of the class's own texts."""
    class_texts = sample.class_texts(method)

    def unit_vectors(view: Embedding, texts: Texts) -> np.ndarray:
        vectors = view.transform(texts)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)

    names = sample.texts.beside(class_texts.texts)
    cosines = np.sum(
        [unit_vectors(view, sample.unlabelled) @ unit_vectors(view, names).T for view in views], 0
    )
    starts = np.searchsorted(class_texts.columns, range(len(sample.categories)))
    return np.maximum.reduceat(cosines, starts, axis=1) / len(views)


def _alike(similarities: np.ndarray, has_no_label: np.ndarray) -> list[tuple[int, int]]:
    """The pairs of classes that are near the same texts, the most alike first."""
    with np.errstate(invalid="ignore"):  # copies of one text have no spread
        correlations = np.corrcoef(similarities.T)
    is_alike = (correlations > MOST_CORRELATION) & (has_no_label | has_no_label[:, None])
    pairs = [(one, two) for one, two in np.argwhere(np.triu(is_alike, 1)).tolist()]
    return sorted(pairs, key=lambda pair: -correlations[pair])
