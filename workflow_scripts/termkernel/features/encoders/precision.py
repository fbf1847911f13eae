"""Whether an encoder multiplies in 8 bits or in 32.

Nothing here is timed, so a processor and an encoder always get the same answer.
"""

from functools import cache

import numpy as np

from termkernel.features.encoders import hub
from termkernel.features.encoders.bert import FLOAT32, INT8, integer_product, quantised
from termkernel.features.encoders.files import BERT, Source
from termkernel.features.encoders.graph import Graph
from termkernel.features.encoders.runtimes import bert_runtime

# As NumPy names them. Older processors have exact integer products too, but slow ones.
# With AVX2 they are exact only if there is VNNI, which NumPy does not always report.
FAST_EXTENSIONS = {"AVX2", "X86_V3", "ASIMDDP"}
LEAST_COSINE = 0.98  # between the centred vectors of the two precisions, on average
TRIAL_TEXTS = (
    "Where is my parcel?",
    "The invoice of 3 March shows $1,250 twice, so please refund one of the payments.",
    "what a dull, overlong film",
    "Wheat exports rose by 12% in the first quarter, the ministry said on Tuesday.",
    "I can't log in since the update!!",
    "Patients who took the drug had lower blood pressure than those who took a placebo.",
    "Set an alarm for seven tomorrow.",
    "They won the final in extra time, and the whole town came out to cheer.",
)


def settled_precision(source: Source, asked: str) -> str:
    """What a model is trained with, and records."""
    if source.runtime != BERT or asked == FLOAT32 or not suits_8_bits():
        return FLOAT32
    needs_no_trial = asked == INT8 or source.revision in hub.PINNED.values()
    return INT8 if needs_no_trial or _agreement(source) >= LEAST_COSINE else FLOAT32


def precision_here(settled: str) -> str:
    """What this processor encodes with."""
    return INT8 if settled == INT8 and suits_8_bits() else FLOAT32


@cache
def suits_8_bits() -> bool:
    """Whether this processor's 8-bit products are both fast and right."""
    extensions = np.show_config("dicts").get("SIMD Extensions", {})
    present = {*extensions.get("baseline", ()), *extensions.get("found", ())}
    return bool(present & FAST_EXTENSIONS) and _products_are_exact()


def _products_are_exact() -> bool:
    """Without VNNI, x86 adds pairs of products in 16 bits, which the largest bytes overflow."""
    ones = np.ones((64, 64), np.float32)
    graph = Graph()
    product = integer_product(graph, quantised(graph, "rows"), ones)
    session = graph.network("rows", ones.shape, [product]).session()
    return np.allclose(session.run(None, {"rows": ones})[0], ones @ ones)


def _agreement(source: Source) -> float:
    """Some networks have a few huge activations, beside which 8 bits lose all the others."""

    def vectors(precision: str) -> np.ndarray:
        runtime = bert_runtime(source, max_tokens=64, inner_layers=True, precision=precision)
        return runtime.run(list(TRIAL_TEXTS), 1)

    exact, rounded = vectors(FLOAT32), vectors(INT8)
    centre = exact.mean(axis=0)
    exact, rounded = exact - centre, rounded - centre
    lengths = np.linalg.norm(exact, axis=2) * np.linalg.norm(rounded, axis=2)
    cosines = (exact * rounded).sum(axis=2) / lengths.clip(1e-12)
    return float(cosines.mean())
