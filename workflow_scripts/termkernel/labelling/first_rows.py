"""Where labelling starts: the main groups among the texts, and the classes without a label."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import linalg

from termkernel.config.method import Method
from termkernel.decision import assign
from termkernel.features.sample import Sample
from termkernel.features.tokeniser import Tokeniser
from termkernel.labelling.similarity import similarity
from termkernel.model.explanation import marking_words
from termkernel.svm.threads import one_blas_thread

MOST_TEXTS = 1500
MOST_CLUSTERS = 10  # a reader merges two groups more easily than they split one
TEXTS_PER_CLUSTER = 15
NEIGHBOURS = 10
WORDS = 8
TYPICAL_ROWS = 3

MOST_FOR_A_CLASS = 3  # a guess may be wrong, so one row is not enough


class Cluster(NamedTuple):
    fraction: float  # of the texts
    words: list[str]
    typical: np.ndarray  # rows of the sample's collection, the most typical first


def find_clusters(method: Method, sample: Sample, shuffled: np.ndarray) -> list[Cluster]:
    """The largest first, of the first of the `shuffled` rows. Too few rows have none."""
    from sklearn.cluster import KMeans

    rows = shuffled[:MOST_TEXTS]
    count = min(len(rows) // TEXTS_PER_CLUSTER, MOST_CLUSTERS)
    if count < 2:
        return []
    positions = np.arange(len(rows))
    with one_blas_thread():
        gram = similarity(method, sample.take(positions[:0]), rows, None).gram(positions, positions)
        points = _spectral_embedding(gram, count)
        cluster_of = KMeans(count, n_init=10, random_state=sample.seed).fit_predict(points)
    members = cluster_of[:, None] == np.unique(cluster_of)

    as_classes = replace(sample, texts=replace(sample.texts, rows=rows), labels=members)
    words = marking_words(as_classes, Tokeniser.by(replace(method.tokeniser, stop_words="english")))
    clusters = []
    for is_member, marking in zip(members.T, words, strict=True):
        own = gram[is_member]
        # Less its likeness to all, or the blandest texts would stand for every group.
        typicality = own[:, is_member].mean(axis=1) - own.mean(axis=1)
        typical = rows[is_member][np.argsort(-typicality, kind="stable")[:TYPICAL_ROWS]]
        clusters.append(Cluster(float(is_member.mean()), marking[:WORDS], typical))
    return sorted(clusters, key=lambda cluster: -cluster.fraction)


def _spectral_embedding(gram: np.ndarray, dimensions: int) -> np.ndarray:
    """As Ng, Jordan and Weiss (2001) make it, from the graph of each text's nearest neighbours."""
    size = len(gram)
    nearest = np.argsort(-gram, axis=1, kind="stable")[:, : NEIGHBOURS + 1]
    graph = np.zeros((size, size))
    np.put_along_axis(graph, nearest, 1, axis=1)
    # A faint edge between all pairs keeps a few stray texts from becoming a group.
    graph = graph + graph.T + NEIGHBOURS / size
    scales = graph.sum(axis=1) ** -0.5
    top = size - dimensions, size - 1
    _, vectors = linalg.eigh(scales[:, None] * graph * scales, subset_by_index=top)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def covering_rows(margins: np.ndarray, wanted: np.ndarray, count: int) -> list[int]:
    """Up to `count` positions in `margins`: the likeliest rows of each `wanted` class in turn.

    Each class gets one, and more while that leaves half of the batch for other rows.
    """
    if not len(wanted):
        return []
    is_guessed = assign(margins, single_label=True)
    rankings = [np.lexsort((-margins[:, each], ~is_guessed[:, each])) for each in wanted]
    turns = np.clip(count // (2 * len(wanted)), 1, MOST_FOR_A_CLASS)
    picks: dict[int, None] = {}
    for ranking in rankings * turns:
        if len(picks) < min(count, len(margins)):
            picks[next(row for row in ranking.tolist() if row not in picks)] = None
    return list(picks)
