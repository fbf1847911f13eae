"""Training a model on all the labelled documents."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from termkernel.corpus.documents import Document
from termkernel.methods.features import Documents
from termkernel.methods.fitting import Sample
from termkernel.methods.method import Method
from termkernel.methods.problem import Resources
from termkernel.methods.tuning import fit_tuned
from termkernel.model.trained import Model
from termkernel.progress import progress
from termkernel.representation.encoder import Encoder
from termkernel.representation.encoder_files import find_encoder, require_extra
from termkernel.representation.lsi import Projection
from termkernel.sampling.categories import choose_categories, label_matrix
from termkernel.sampling.design import Partition
from termkernel.sampling.unlabelled import unlabelled_rows
from termkernel.settings.automatic import complete_tokeniser
from termkernel.settings.schema import Settings
from termkernel.text.counts import count_terms, readable_words
from termkernel.text.tokeniser import CHARACTER_MARK, Tokeniser
from termkernel.weighting.contingency import count_documents
from termkernel.weighting.scores import chi2

DEFAULT_METHOD = "HYBRID"
MARKING_WORDS = 40
TEXTS_PER_STEP = 256


def train_model(
    documents: Sequence[Document],
    name: str,
    method: Method,
    settings: Settings,
    *,
    single_label: bool,
    threads: int = 1,
    text_columns: Sequence[str] = (),
) -> Model:
    """Test documents train like the others; unlabelled ones serve the methods that can use them."""
    labelled = [document for document in documents if document.part in ("train", "test")]
    unlabelled = [d for d in documents if d.part == "unlabelled" and method.unlabelled_text]
    texts = [document.text for document in (*labelled, *unlabelled)]
    wanted = settings.corpus.categories
    categories = choose_categories(labelled, "all" if wanted == "auto" else wanted)
    labels = label_matrix([document.labels for document in labelled], categories)
    single_label = single_label and bool((labels.sum(axis=1) == 1).all())

    rows, others = np.split(np.arange(len(texts)), [len(labelled)])
    extra = unlabelled_rows(Partition(rows, rows, others, others), rows, method.unlabelled_source)
    tokeniser = Tokeniser(**complete_tokeniser(settings.tokeniser)).pinned(texts)
    counts, terms = count_terms(progress(texts, "Counting terms"), tokeniser)
    encoder, embeddings = None, None
    if method.needs_embeddings:
        require_extra()
        encoder = Encoder.read(*find_encoder(settings.encoder.model), settings.encoder.max_tokens)
        embeddings = _embed(encoder, texts, np.union1d(rows, extra), threads)

    everything = Documents(counts, embeddings)
    pooled = {
        size: Projection.fit(counts, size) for size in progress(method.pool_dimensions, "LSI")
    }
    sample = Sample(
        everything.take(rows), labels, categories, single_label, everything.take(extra), pooled
    )
    words = readable_words(texts, tokeniser, terms)
    return Model(
        method=name,
        categories=categories,
        single_label=single_label,
        tokeniser=tokeniser,
        terms=terms,
        encoder=encoder,
        fitted=fit_tuned(method, sample, Resources(threads, settings.svm.cache_size, verbose=True)),
        marking_words=[
            _marking_words(sample.documents.counts, column, words) for column in labels.T
        ],
        text_columns=list(text_columns),
    )


def _embed(encoder: Encoder, texts: Sequence[str], rows: np.ndarray, threads: int) -> np.ndarray:
    steps = np.array_split(rows, -(-len(rows) // TEXTS_PER_STEP))
    vectors = np.vstack(
        [
            encoder.encode([texts[row] for row in step], threads)
            for step in progress(steps, "Embedding")
        ]
    )
    embeddings = np.full((len(texts), vectors.shape[1]), np.nan, np.float32)
    embeddings[rows] = vectors
    return embeddings


def _marking_words(
    counts: sparse.csr_array, positive: np.ndarray, words: Sequence[str]
) -> list[str]:
    """The terms with the highest χ², of those that speak for the category."""
    table = count_documents(counts, positive[:, None])
    in_favour = table.inside_with * table.outside > table.outside_with * table.inside
    scores = np.where(in_favour, chi2.score(table), 0)[0]
    ranked = [words[c] for c in np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)]]
    whole = [word for word in ranked if not word.startswith(CHARACTER_MARK)]
    pieces = (word.strip(CHARACTER_MARK + "_") for word in ranked)
    return (whole or list(dict.fromkeys(filter(None, pieces))))[:MARKING_WORDS]
