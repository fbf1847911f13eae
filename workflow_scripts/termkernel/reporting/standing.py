"""Where the labelling stands, in plain words."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from termkernel.data.dataset import Dataset, Origin
from termkernel.reporting.wording import listed

MOST_CLASSES = 12
ORIGINS = {
    Origin.GIVEN: "from your own files",
    Origin.RANDOM: "on random rows",
    Origin.CHOSEN: "on rows that a model chose",
}


def what_was_read(dataset: Dataset) -> str:
    classes = len(dataset.class_list.names if dataset.class_list else dataset.class_sizes())
    line = f"{dataset.is_labelled.sum():,} labelled documents in {classes:,} classes"
    if unlabelled := dataset.parts.count("unlabelled"):
        line += f", and {unlabelled:,} without a label"
    return f"Read {dataset.description.name}: {line}."


def describe_labels(dataset: Dataset) -> Iterator[str]:
    """How many there are, where they came from, and which rows of the sheets still wait."""
    is_labelled = dataset.is_labelled
    origins = Counter(dataset.origins[is_labelled & ~dataset.is_remnant].tolist())
    parts = [f"{origins[origin]:,} {how}" for origin, how in ORIGINS.items() if origins[origin]]
    if remnants := dataset.is_remnant.sum():
        parts.append(f"{remnants:,} of samples that a split has broken")
    line = f"{is_labelled.sum():,} of {len(dataset):,} rows have a label"
    yield f"{line}: {listed(parts)}." if parts else f"{line}."
    if corrected := dataset.corrections:
        yield f"{corrected:,} of them were corrected after `check`."

    sizes = dataset.class_sizes()
    if names := sorted(dataset.schema.names, key=sizes.__getitem__):
        shown = ", ".join(f"{name} ({sizes[name]:,})" for name in names[:MOST_CLASSES])
        yield f"The classes, fewest labels first: {shown}{', ...' if names[MOST_CLASSES:] else '.'}"

    batches = np.array(dataset.batches, int)
    if waiting := Counter(batches[(batches > 0) & ~is_labelled & ~dataset.is_outdated].tolist()):
        each = (f"{rows:,} row(s) of batch {batch}" for batch, rows in sorted(waiting.items()))
        yield f"Still blank in the sheets: {listed(each)}."
