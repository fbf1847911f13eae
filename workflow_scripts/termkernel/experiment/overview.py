"""What a reader must be told about a design: its counts, and what could mislead."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np

from termkernel.corpora.reuters.subsets import SUBSETS
from termkernel.data.aliases import with_aliases
from termkernel.data.dataset import Dataset
from termkernel.data.duplicates import (
    WORTH_A_WARNING,
    conflict_warnings,
    duplicate_groups,
    near_pairs,
    sketches,
)
from termkernel.data.groups import named_groups
from termkernel.experiment.design import Design
from termkernel.io.notes import counted, inflected, listed

EDITIONS = {"official": "Distribution 1.0", "aptemod": "NLTK's ApteMod edition"}


def describe_design(corpus: Dataset, design: Design) -> dict[str, Any]:
    first = design.partitions[0]
    trained = np.unique(np.concatenate([partition.train for partition in design.partitions]))
    overview = {
        **asdict(corpus.description),
        "single_label": design.single_label,
        "scheme": design.scheme,
        "folds": design.folds,
        "documents": len(corpus),
        "training_documents": len(trained),
        "pool_documents": design.pool_size,
        "unlabelled_documents": len(first.unlabelled),
        "test_documents": len(design.test_rows),
        "categories": [
            {"name": name, "training": int(training), "pool": int(pool), "test": int(test)}
            for name, training, pool, test in zip(
                design.categories,
                design.labels[trained].sum(axis=0),
                np.min([design.labels[each.pool].sum(axis=0) for each in design.partitions], 0),
                design.labels[design.test_rows].sum(axis=0),
                strict=True,
            )
        ],
    }
    return {
        **overview,
        "caption": caption(overview),
        "warnings": _warnings(corpus, design, overview),
    }


def renamed(overview: dict[str, Any], name: str | None) -> dict[str, Any]:
    """Under the user's name for the corpus, if there is one."""
    if name and overview["edition"]:  # Reuters' terms ask that it be named
        is_own = name.casefold() not in ("reuters", overview["split"].casefold())
        name = f"{name} ({overview['name']})" if is_own else None
    named = overview | {"name": name or overview["name"]}
    return named | {"caption": caption(named)}


def caption(overview: dict[str, Any]) -> str:
    source = [overview["name"]]
    if edition := overview["edition"]:
        source += [EDITIONS[edition] + ("" if overview["verified"] else " (altered)")]
        source += ["ModApte" if overview["split"] in SUBSETS else overview["split"]]
    training = f"{overview['training_documents']:,}"
    tested = f"{overview['test_documents']:,} {overview['scheme']}"
    documents = (
        f"{training} labelled documents in {overview['folds']} folds"
        if overview["scheme"] == "folds"
        else f"{training} training and {tested} documents"
    )
    averaged = sum(row["test"] > 0 for row in overview["categories"])
    categories = f"{averaged} categor{'y' if averaged == 1 else 'ies'}"
    if untested := len(overview["categories"]) - averaged:
        categories += f" (and {untested} without test documents)"
    return f"{', '.join(source)}: {documents}, {categories}."


def _warnings(corpus: Dataset, design: Design, overview: dict[str, Any]) -> list[str]:
    warnings = list(corpus.description.warnings)
    if absent := [row["name"] for row in overview["categories"] if row["test"] == 0]:
        warnings.append(
            f"Left out of the macro means, for want of test documents: {listed(absent, 8)}."
        )
    if corpus.description.edition:
        return [*warnings, *_mistaken_for_subset(corpus, design)]

    corpus = with_aliases(corpus)  # pages show the warnings
    warnings += conflict_warnings(corpus)
    if rare := [row["name"] for row in overview["categories"] if row["training"] <= 2]:
        warnings.append(
            f"Too few examples (one or two) to be learned or scored well: {listed(rare, 8)}."
        )
    known = corpus.part("train").class_sizes()
    tested = corpus.take(design.test_rows)
    unknown = Counter(label for labels in tested.labels for label in labels if label not in known)
    if unknown:
        strays = counted(unknown.total(), "test label never occurs", "test labels never occur")
        warnings.append(
            f"{strays} in training: {listed(unknown, 8)}. Such a class cannot be predicted, and "
            "is left out of the macro means."
        )
    odd = [tested.ids[row] for row, labels in enumerate(tested.labels) if len(labels) != 1]
    if design.single_label and odd:
        warnings.append(
            "Each training document has one label, so one is predicted, but these test documents "
            f"have none or several: {listed(odd, 8)}."
        )
    if chosen := corpus.chosen_labels:
        warnings.append(
            f"{counted(chosen, 'labelled row was', 'labelled rows were')} chosen by a model. Such "
            "rows are no random sample, so they are trained on and not tested."
        )
    return [*warnings, *(_leaks(corpus, design) if design.scheme == "test" else ())]


def _mistaken_for_subset(corpus: Dataset, design: Design) -> Iterator[str]:
    """Ninety categories of Reuters look like R90, which has other topics and fewer documents."""
    averaged = design.labels[design.test_rows].any(axis=0).sum()
    namesakes = SUBSETS.keys() & {f"R{len(design.categories)}", f"R{averaged}"}
    for subset in sorted(namesakes) if corpus.description.split not in SUBSETS else ():
        documents = SUBSETS[subset](list(corpus.documents()))
        if documents != list(corpus.labelled().documents()):
            yield (
                f"This is not {subset}, which has its own choice of topics and documents, so the "
                f"scores cannot be compared with those published for it. corpus.name: "
                f"{subset.lower()} gives {subset}."
            )


def _leaks(corpus: Dataset, design: Design) -> Iterator[str]:
    """The user's own split is kept as it is, since its scores are compared with others'."""
    train, _, _, test = design.partitions[0]
    copies = duplicate_groups(corpus.identities())
    if (leaked := np.isin(copies[test], copies[train])).any():
        repeats = counted(leaked.sum(), "test document repeats", "test documents repeat")
        yield f"{repeats} a training text, which flatters every score."
    pairs = near_pairs(*(sketches(corpus.take(rows).texts) for rows in (test, train)))
    pairs = pairs[~leaked[pairs[:, 0]]]
    if (near := len(np.unique(pairs[:, 0]))) >= WORTH_A_WARNING * len(test):
        rows = test[pairs[0, 0]], train[pairs[0, 1]]
        example = " and ".join(corpus.ids[row] for row in rows)
        are_near = inflected(near, "is a near-duplicate", "are near-duplicates")
        yield (
            f"{near:,} of {len(test):,} test documents {are_near} of a training text, such as "
            f"the documents {example}. That flatters every score, unless new texts are as alike."
        )
    groups = named_groups(corpus)
    if groups is not None and (shared := np.isin(groups[test], groups[train])).any():
        tested = counted(shared.sum(), "test document is", "test documents are")
        yield (
            f"{tested} in the same group as a training document, since your own split divides "
            "some groups. Leave out the split, and whole groups are held out."
        )
