"""How fast a model predicts."""

import time
from dataclasses import replace

from termkernel.features.texts import Texts
from termkernel.model.model import Scorer

TIMED = 1000  # texts
ENCODED = 100  # of those


def texts_a_second(scorer: Scorer, texts: Texts) -> float:
    """On one core, were these `texts` new."""
    strings, fields = texts.strings()[:TIMED], texts.fields()[:TIMED]
    texts = replace(texts, threads=1, verbose=False)
    scorer.decide(texts.beside(strings, fields))  # a model is prepared on its first use
    started = time.perf_counter()
    scorer.decide(texts.beside(strings, fields))
    seconds = (time.perf_counter() - started) / len(strings)
    # Their vectors are stored by now, so encoding is timed apart.
    for view in scorer.encoder_outputs.values():
        list(view.encoder.encode(strings[:1]))
        started = time.perf_counter()
        encoded = list(view.encoder.encode(strings[:ENCODED]))
        seconds += (time.perf_counter() - started) / len(encoded)
    return 1 / seconds
