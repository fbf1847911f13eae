"""A first look at the user's corpus, before any job, to settle the sizes and find faults."""

import json
from typing import Any

from termkernel.settings.schema import Settings
from termkernel.storage.atomic import write_json
from termkernel.storage.digest import digest
from termkernel.workflow.digest import code_digest
from termkernel.workflow.ownership import RECORDS


def design_arguments(settings: Settings, scheme: str) -> dict[str, Any]:
    """Only what the scheme reads, so that nothing else reruns the partition."""
    schemes: dict[str, dict[str, Any]] = {
        "test": {},
        "validation": {"validation_share": settings.evaluation.validation_share},
        "folds": {"folds": settings.evaluation.folds, "repeats": settings.repeats},
    }
    random = schemes[scheme]
    chosen = settings.corpus.model_dump(include={"categories", "pool", "test_documents"})
    return {**chosen, "scheme": scheme, **random, **({"seed": settings.seed} if random else {})}


def survey(settings: Settings, content: list[str]) -> dict[str, Any]:
    """Return the scheme, a ladder of sizes and the overview; from a record, if nothing changed."""
    read = settings.model_dump(include={"corpus", "evaluation", "repeats", "seed"})
    record = RECORDS / f"survey-{digest([read, content, code_digest(None, __name__)])}.json"
    if not record.exists():
        write_json(record, _look(settings))
    return json.loads(record.read_bytes())


def _look(settings: Settings) -> dict[str, Any]:
    from termkernel.corpus.read import read_corpus
    from termkernel.experiment.overview import describe_design
    from termkernel.experiment.partition import choose_scheme, make_design
    from termkernel.experiment.samples import size_ladder

    corpus = read_corpus(**settings.corpus.own_files())
    scheme = settings.evaluation.scheme
    design = make_design(
        corpus, **design_arguments(settings, choose_scheme(corpus) if scheme == "auto" else scheme)
    )
    ladder = size_ladder(design.pool_size, len(design.categories))
    return {**describe_design(corpus, design), "ladder": ladder}


def opening(overview: dict[str, Any], most: int = 12) -> str:
    """What was read, for the top of the run."""
    sizes = [f"{row['name']} ({row['training']:,})" for row in overview["categories"]]
    kind = "One label" if overview["single_label"] else "Any number of labels"
    lines = [
        f"Read {overview['caption']}",
        f"{kind} per document: {', '.join(sizes[:most])}{', ...' if sizes[most:] else '.'}",
    ]
    if unlabelled := overview["unlabelled_documents"]:
        lines.append(f"{unlabelled:,} document(s) have no label, and serve as unlabelled text.")
    return "\n".join([*lines, *overview["notes"], *(f"Warning: {w}" for w in overview["warnings"])])
