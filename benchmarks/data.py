"""The documents that the benchmarks run on."""

import os
import tempfile
from pathlib import Path

import numpy as np
from scipy import sparse

from termkernel.config.corpus import OFFICIAL_URLS
from termkernel.corpora.reuters.parse import parse_source
from termkernel.corpora.reuters.sources import obtain
from termkernel.data.dataset import Dataset
from termkernel.experiment.design import Design
from termkernel.experiment.partition import make_design

SIZES = [20, 100, 250, 500, 1000, 1880, 5100]
METHODS = {"T": "none", "CW": "chi2", "EW": "entropy", "TS": "selection"}


def reuters() -> tuple[Dataset, Design]:
    """ModApte and its ten largest categories, from where the workflow would take them."""
    named = os.environ.get("TERMKERNEL_REUTERS")
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "source.zip")
        obtain(
            source,
            named=Path(named) if named else None,
            edition="auto",
            began_with=None,
            split="ModApte",
            urls=OFFICIAL_URLS,
            verify=True,
            conda_fallback=True,
        )
        corpus = parse_source(source, "ModApte")
    design = make_design(
        corpus, categories=10, pool="categorised", test_documents="all", scheme="test"
    )
    return corpus, design


def generated(documents: int, terms: int = 60_000) -> tuple[sparse.csr_array, np.ndarray]:
    """Return term counts and one category, which holds a tenth of the documents.

    Words follow a Zipf-Mandelbrot law, and lengths a log-normal one around 60 words. Up to half of
    a document's words come from the 2,000 of its topic, one of ten. One label in 200 is wrong.
    """
    rng = np.random.default_rng(0)

    def zipf(words: int, count: int) -> np.ndarray:
        chances = (np.arange(words) + 10.0) ** -1.15
        return rng.choice(words, count, p=chances / chances.sum())

    vocabularies = np.array([rng.choice(terms // 4, 2000, replace=False) for _ in range(10)])
    topics = rng.integers(10, size=documents)
    rows = np.repeat(np.arange(documents), 1 + rng.lognormal(4.1, 0.7, documents).astype(int))
    on_topic = rng.random(len(rows)) < rng.uniform(0.05, 0.5, documents)[rows]
    topical = vocabularies[topics[rows], zipf(2000, len(rows))]
    columns = np.where(on_topic, topical, zipf(terms, len(rows)))
    counts = sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=(documents, terms))
    return counts, ((topics == 0) ^ (rng.random(documents) < 0.005))[:, None]
