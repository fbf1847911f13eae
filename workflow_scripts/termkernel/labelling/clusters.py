"""Groups of similar texts: the main ones, and those on a subject that the labels lack."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import scipy
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, eigsh

from termkernel.config.method import Method
from termkernel.features.sample import Sample
from termkernel.features.tokeniser import Tokeniser
from termkernel.labelling.similarity import similarity
from termkernel.model.explanation import marking_words
from termkernel.model.model import Scorer
from termkernel.svm.threads import one_blas_thread

MOST_TEXTS = 1500
MOST_CLUSTERS = 10  # a reader merges two groups more easily than they split one
TEXTS_PER_CLUSTER = 15
NEIGHBOURS = 10
WORDS = 8
TYPICAL_ROWS = 3

MOST_LABELLED = 1000
FEWEST_LABELLED = 20
DIMENSIONS = (10, 40)  # for broad subjects, and for narrow ones
LOW_MARGINS = 1 / 3  # of the texts
LEVEL = 0.05  # that any group is shown, if the labelled rows are a random sample
MOST_SUBJECTS = 3


class Cluster(NamedTuple):
    fraction: float  # of the unlabelled texts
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
        points = _unit(_eigenvectors(gram, count, sample.seed))
        cluster_of = KMeans(count, n_init=10, random_state=sample.seed).fit_predict(points)
    return _described(method, sample, rows, gram, cluster_of[:, None] == np.unique(cluster_of))


def find_new_subjects(
    method: Method, sample: Sample, model: Scorer, shuffled: np.ndarray
) -> list[Cluster]:
    """The groups among the first `shuffled` rows that have too few labels for chance.

    Labelled and unlabelled rows are clustered together, with no regard to which is which. So in a
    random sample, a group's count of labelled rows is hypergeometric, and can be tested. Chosen
    rows are rare wherever the model is sure, so they can show a lack only where it is not.
    """
    rows = shuffled[:MOST_TEXTS]
    if len(sample.labels) < FEWEST_LABELLED or len(rows) < 2 * TEXTS_PER_CLUSTER:
        return []
    some = np.random.default_rng(sample.seed).permutation(len(sample.labels))[:MOST_LABELLED]
    best = model.decide(replace(sample.texts, rows=rows)).max(axis=1)
    has_low_margin = best <= np.quantile(best, LOW_MARGINS)
    positions = np.arange(len(some) + len(rows))
    with one_blas_thread():
        gram = similarity(method, sample.take(some), rows, model).gram(positions, positions)
        most = min(max(DIMENSIONS), len(gram) // TEXTS_PER_CLUSTER)
        vectors = _eigenvectors(gram, most, sample.seed)
    sizes = sorted({min(each, most) for each in DIMENSIONS})
    groups = np.vstack([_nested_groups(_unit(vectors[:, :size])) for size in sizes])

    labelled, others = np.hsplit(groups, [len(some)])
    chances = _chances_of_so_few(labelled, others)
    by_random_rows = _chances_of_so_few(labelled[:, sample.is_random[some]], others)
    is_unclaimed = 2 * (others & has_low_margin).sum(axis=1) > others.sum(axis=1)
    level = LEVEL / len(groups)
    is_new = (chances < level) & ((by_random_rows < level) | is_unclaimed)
    subjects: list[np.ndarray] = []
    for members in others[is_new][np.argsort(chances[is_new], kind="stable")]:
        if len(subjects) < MOST_SUBJECTS and not any((members & each).any() for each in subjects):
            subjects.append(members)
    if not subjects:
        return []
    return _described(method, sample, rows, gram[len(some) :, len(some) :], np.array(subjects).T)


def _chances_of_so_few(labelled: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Of each group's having no more labelled rows than it has. Both are groups × rows."""
    counts, drawn = labelled.sum(axis=1), labelled.shape[1]
    total, sizes = drawn + others.shape[1], counts + others.sum(axis=1)
    return scipy.stats.hypergeom.cdf(counts, total, drawn, sizes)


def _nested_groups(points: np.ndarray) -> np.ndarray:
    """Groups × points: the clusters of Ward's tree that are large enough to be a subject."""
    merges = scipy.cluster.hierarchy.ward(points)
    members = np.eye(2 * len(points) - 1, len(points), dtype=bool)
    for node, pair in enumerate(merges[:, :2].astype(int), len(points)):
        members[node] = members[pair].any(axis=0)
    return members[members.sum(axis=1) >= TEXTS_PER_CLUSTER]


def _described(
    method: Method, sample: Sample, rows: np.ndarray, gram: np.ndarray, members: np.ndarray
) -> list[Cluster]:
    """The largest first. `members` has a column for each group of the `rows`."""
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


def _eigenvectors(gram: np.ndarray, count: int, seed: int) -> np.ndarray:
    """The leading first, of the graph of each text's nearest neighbours.

    With rows of unit length, they are the spectral embedding of Ng, Jordan and Weiss (2001).
    """
    size = len(gram)
    nearest = np.argsort(-gram, axis=1, kind="stable")[:, : NEIGHBOURS + 1]
    ends = np.arange(size).repeat(NEIGHBOURS + 1), nearest.ravel()
    graph = sparse.csr_array((np.ones(nearest.size), ends), shape=gram.shape)
    graph = graph + graph.T
    scales = (graph.sum(axis=1) + NEIGHBOURS) ** -0.5

    def times(vector: np.ndarray) -> np.ndarray:
        scaled = scales * vector.ravel()
        # A faint edge between all pairs keeps a few stray texts from becoming a group.
        return scales * (graph @ scaled + NEIGHBOURS * scaled.mean())

    start = np.random.default_rng(seed).random(size)
    _, vectors = eigsh(LinearOperator(gram.shape, times, dtype=float), count, which="LA", v0=start)
    return vectors[:, ::-1]


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
