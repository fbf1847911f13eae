"""Where the labelling stands, in plain words."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from termkernel.data.dataset import Dataset, Origin
from termkernel.io.notes import counted
from termkernel.reporting.wording import listed

MOST_CLASSES = 12
ORIGINS = {
    Origin.GIVEN: "from your own files",
    Origin.RANDOM: "on random rows",
    Origin.CHOSEN: "on rows that a model chose",
}


def what_was_read(dataset: Dataset) -> str:
    classes = len(dataset.class_list.names if dataset.class_list else dataset.class_sizes())
    labelled = dataset.is_labelled.sum()
    unlabelled = dataset.parts.count("unlabelled")
    if labelled:
        line = f"{counted(labelled, 'labelled document')} in {counted(classes, 'class')}"
        line += f", and {unlabelled:,} without a label" if unlabelled else ""
    else:
        line = f"{counted(unlabelled, 'document')} without a label"
        line += f", and a list of {classes:,} classes" if classes else ""
    return f"Read {dataset.description.name}: {line}."


def describe_labels(dataset: Dataset) -> Iterator[str]:
    """How many there are, where they came from, and which rows of the sheets still wait."""
    is_labelled = dataset.is_labelled
    origins = Counter(dataset.origins[is_labelled & ~dataset.is_remnant].tolist())
    parts = [f"{origins[origin]:,} {how}" for origin, how in ORIGINS.items() if origins[origin]]
    if remnants := dataset.is_remnant.sum():
        parts.append(f"{remnants:,} that are no random sample since a class was split")
    line = f"{is_labelled.sum():,} of {len(dataset):,} rows have a label"
    yield f"{line}: {listed(parts)}." if parts else f"{line}."
    if corrected := dataset.corrections:
        yield f"{counted(corrected, 'of them was', 'of them were')} corrected after `check`."

    sizes = dataset.class_sizes()
    if names := sorted(dataset.schema.names, key=sizes.__getitem__):
        shown = ", ".join(f"{name} ({sizes[name]:,})" for name in names[:MOST_CLASSES])
        yield f"The classes, fewest labels first: {shown}{', ...' if names[MOST_CLASSES:] else '.'}"

    batches = np.array(dataset.batches, int)
    if waiting := Counter(batches[(batches > 0) & ~is_labelled & ~dataset.is_outdated].tolist()):
        each = (f"{counted(waiting[batch], 'row')} of batch {batch}" for batch in sorted(waiting))
        yield f"Still blank in the sheets: {listed(each)}."
