"""Why a model decides as it does. It only asks the model, so it suits every method."""

from collections import defaultdict
from dataclasses import replace
from itertools import compress

import numpy as np

from termkernel.config.method import column_title
from termkernel.data.fields import Field
from termkernel.errors import TermKernelError
from termkernel.features.counts import counts_of, readable_words, text_frequencies
from termkernel.features.sample import Sample
from termkernel.features.segmentation import (
    SegmentingTokeniser,
    has_unspaced_script,
    readable_spans,
)
from termkernel.features.texts import Texts
from termkernel.features.tokeniser import CHARACTER_MARK, Tokeniser, may_be_spelled
from termkernel.model.model import Model
from termkernel.seeds import USUAL_SEED
from termkernel.weighting.contingency import complete_table
from termkernel.weighting.scores import chi2

LONGEST_TEXT = 20_000  # characters; each distinct word costs one more decision
MARKING_WORDS = 40
MOST_SEGMENTED = 80_000  # characters


def marking_words(sample: Sample, tokeniser: Tokeniser, discreet: bool = False) -> list[list[str]]:
    """Per category, the terms with the highest χ², of those that speak for it.

    If `discreet`, they are only those that `may_be_spelled`.
    """
    labels, texts, pool = sample.labels, sample.texts, sample.pool
    if any(map(has_unspaced_script, strings := texts.strings())):
        single_words = replace(tokeniser, word_ngrams=1, char_ngrams=())
        tokeniser = SegmentingTokeniser(**single_words.stored())
        is_read = _worth_segmenting(strings)
        others = sample.unlabelled.strings()
        pool = Texts.of([*compress(strings, is_read), *compress(others, _worth_segmenting(others))])
        labels = labels[is_read]
        texts = pool.take(np.arange(len(labels)))
    counts = counts_of(texts, tokeniser)
    words = readable_words(pool.collection, counts.tokeniser, counts.terms, discreet)
    may_show = np.ones(len(words), bool)
    if discreet:
        may_show[:] = list(map(may_be_spelled, words, text_frequencies(pool, tokeniser).tolist()))
    marking = []
    with_term = np.bincount(counts.matrix.indices, minlength=len(words))
    for positive in labels.T:
        columns, inside = np.unique(counts.matrix[positive].indices, return_counts=True)
        sizes = np.array([positive.sum()])
        table = complete_table(inside[None].astype(float), with_term[columns], sizes, len(labels))
        in_favour = table.inside_with * table.outside > table.outside_with * table.inside
        in_favour &= may_show[columns]
        order = np.argsort(-chi2.score(table)[in_favour], kind="stable")
        ranked = [words[column] for column in columns[in_favour[0]][order]]
        whole = [word for word in ranked if not word.startswith(CHARACTER_MARK)]
        pieces = (word.strip(CHARACTER_MARK + "_") for word in ranked)
        marking.append((whole or list(dict.fromkeys(filter(None, pieces))))[:MARKING_WORDS])
    return marking


def _worth_segmenting(texts: list[str]) -> np.ndarray:
    """Of the texts without spaces only some random ones, since finding their words is slow."""
    costs = np.array([len(text) if has_unspaced_script(text) else 0 for text in texts], int)
    shuffled = np.random.default_rng(USUAL_SEED).permutation(len(texts))
    spent_before = np.empty_like(costs)
    spent_before[shuffled] = costs[shuffled].cumsum() - costs[shuffled]
    return (costs == 0) | (spent_before < MOST_SEGMENTED)


def strongest_words(model: Model, most: int) -> dict[str, dict[str, float]]:
    """Rank the words tied to each category by the margin that each gets as a text of its own."""
    strongest = {}
    for column, words in enumerate(model.marking_words):
        margins = model.decide(Texts.of(words))[:, column]
        best = np.argsort(-margins, kind="stable")[:most]
        strongest[model.categories[column]] = {words[n]: float(margins[n]) for n in best}
    return strongest


def word_effects(model: Model, text: str) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Return the text's decision values, and for each word how much they fall without it."""
    if len(text) > LONGEST_TEXT:
        raise TermKernelError(
            f"The text has {len(text):,} characters; the limit for explaining is {LONGEST_TEXT:,}."
        )
    spans_of = defaultdict(list)
    for start, end in readable_spans(text):
        if words := model.tokeniser.words(text[start:end]):
            spans_of[tuple(map(model.tokeniser.stem, words))].append((start, end))

    def without(spans: list[tuple[int, int]]) -> str:
        edges = [0, *(edge for span in spans for edge in span), len(text)]
        return " ".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))

    texts = Texts.of([text, *map(without, spans_of.values())])
    whole, *reduced = replace(model, taught=None).decide(texts)
    words = [text[slice(*spans[0])].lower() for spans in spans_of.values()]
    effects = {word: whole - rest for word, rest in zip(words, reduced, strict=True)}
    return model.as_if_new(Texts.of([text]), np.array([whole]))[0], effects


def describe_kernel_weights(model: Model) -> list[str]:
    """A sentence, if the model has learned them, and a table of any columns."""
    weights = {} if model.has_no_labels else dict(model.weight_by_title)
    of_columns = {
        field.name: weights.pop(column_title(field.name), None) for field in model.schema.fields
    }
    if total := sum(filter(None, of_columns.values())):
        weights["its columns"] = total
    ranked = sorted(weights.items(), key=lambda pair: -pair[1])
    parts = [f"{title} ({weight:.0%})" for title, weight in ranked if weight >= 0.005]
    lines = []
    if parts:
        what = "rows" if model.schema.fields else "texts"
        origin = " The labels chose these weights." if model.claims.expected else ""
        lines.append(f"{model.method} compares {what} by {', '.join(parts)}.{origin}")
    if model.schema.fields:
        lines.append("Weight  Column: how it is read")
    for field in sorted(model.schema.fields, key=lambda field: -(of_columns[field.name] or 0)):
        weight = of_columns[field.name]
        shown = "–" if weight is None else f"{weight:.0%}"
        lines.append(f"{shown:>6}  {field.name}: {_how_it_is_read(field)}")
    return lines


def _how_it_is_read(field: Field) -> str:
    if field.kind == "text":
        return "text, which is also part of the joined text"
    if field.kind == "vector":
        return f"vector of {field.length:,} numbers"
    if field.kind in ("number", "date") and field.notation:
        return f"{field.kind}, written {'as ' if field.kind == 'number' else ''}{field.notation}"
    return field.kind
