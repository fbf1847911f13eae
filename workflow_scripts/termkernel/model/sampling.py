"""Which labelled rows the claims rest on: those that may be a random sample of all the rows."""

from dataclasses import replace
from itertools import compress

import numpy as np

from termkernel.confidence.inference import FEWEST_TEXTS
from termkernel.confidence.sampling import OF_CLASSES, Gaps, Moments, compare
from termkernel.corpus.documents import Origin
from termkernel.tables.notes import listed
from termkernel.views.sample import Sample


def without_false_samples(
    sample: Sample, rows: np.ndarray, signs: np.ndarray, unlabelled: Moments
) -> tuple[Sample, str | None]:
    """Rows that are plainly no sample of the others count as chosen. A sentence says why.

    `signs` are those of the calibration `rows`, and `unlabelled` those of the sample's `others`.
    """
    reason = None
    # The given rows are doubted first, and then those that were drawn, perhaps from other texts.
    for doubted in (Origin.GIVEN, Origin.RANDOM):
        is_doubted = sample.origin_of_rows == doubted
        if not is_doubted.any() or not (cause := _cause(sample, rows, signs, unlabelled)):
            continue
        sample = replace(sample, origins=np.where(is_doubted, Origin.CHOSEN, sample.origin_of_rows))
        which = "The labelled rows"
        if sample.is_random.any():
            which += " that were not drawn at random"
        reason = f"{which} are no random sample of the other rows: {cause}."
    return sample, reason


def _cause(sample: Sample, rows: np.ndarray, signs: np.ndarray, unlabelled: Moments) -> str | None:
    is_random = sample.is_random[rows]
    if is_random.sum() < FEWEST_TEXTS:
        return None

    def gaps_to(others: Moments) -> Gaps:
        return compare(signs[is_random], sample.group_numbers[rows][is_random], others)

    # Rows that were chosen from the same texts are missing among the unlabelled ones.
    chosen = Moments.of(signs[~is_random])._replace(rows=int((~sample.is_random).sum()))
    both = unlabelled._replace(rows=sample.unlabelled_count).joined(chosen)
    gaps = gaps_to(unlabelled)
    if not (gaps.is_plain.any() and gaps_to(both._replace(rows=unlabelled.rows)).is_plain.any()):
        return None
    if classes := list(compress(sample.categories, gaps.is_plain[OF_CLASSES])):
        return f"the model sees {listed(classes, 5)} at another rate in those"
    return ", and ".join(gaps.in_texts)
