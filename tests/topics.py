"""Texts of invented words, of which each class has some of its own."""

import numpy as np


def topics(count, seed, classes=12, telling=0.45):
    """Eight words a text, a `telling` share of them from its class's own ten."""
    rng, terms = np.random.default_rng(seed), 10 * classes
    labels = rng.integers(classes, size=count)
    own = 10 * labels[:, None] + rng.integers(10, size=(count, 8))
    words = np.where(rng.random((count, 8)) < telling, own, rng.integers(terms, size=(count, 8)))
    spelt = list(map("".join, np.random.default_rng(0).choice(list("bcdfgkmnprt"), (terms, 5))))
    return [" ".join(spelt[word] for word in row) for row in words], labels
