"""A first look at the user's corpus, before any job, to settle the sizes and find faults."""

import json
from typing import Any

from termkernel.config.schema import Settings
from termkernel.data.dataset import corpus_digest
from termkernel.data.fingerprint import fingerprint
from termkernel.io.digest import digest
from termkernel.io.notes import counted
from termkernel.io.saving import write_json
from termkernel.workflow.digest import code_digest
from termkernel.workflow.outdir import RECORDS


def survey(settings: Settings, content: list[str]) -> dict[str, Any]:
    """Return the overview; from a record, if nothing changed."""
    read = settings.model_dump(include={"corpus", "evaluation", "repeats", "seed"})
    content = [*content, *map(fingerprint, settings.corpus.class_files())]
    record = RECORDS / f"survey-{digest([read, content, code_digest(None, __name__)])}.json"
    if not record.exists():
        write_json(record, _look(settings))
    return json.loads(record.read_bytes())


def _look(settings: Settings) -> dict[str, Any]:
    from termkernel.data.reading import read_dataset
    from termkernel.experiment.overview import describe_design
    from termkernel.experiment.scheme import design_for, reading_arguments

    reading = reading_arguments(settings)
    corpus = read_dataset(**reading)
    overview = describe_design(corpus, design_for(corpus, settings))
    overview["machine_documents"] = int(corpus.has_machine_label.sum())
    if settings.corpus.machine_label:  # the files' own digests change with any label of a machine
        rest = read_dataset(**reading, with_answers=False)
        overview["digests"] = {
            "machine": digest(corpus.machine_labels),
            "rest": corpus_digest(rest),
        }
    return overview


def essentials(overview: dict[str, Any]) -> dict[str, Any]:
    """What the cells depend on. The rest may be long, and quote the user's rows."""
    if not overview:
        return {}
    sizes = ("folds", "training_documents", "pool_documents", "machine_documents")
    kept = {key: overview[key] for key in ("fields", "single_label", "scheme", *sizes)}
    return kept | {"categories": [{}] * len(overview["categories"])}


def opening(overview: dict[str, Any], verbose: bool, most: int = 12) -> str:
    """What was read, for the top of the run."""
    sizes = [f"{row['name']} ({row['training']:,})" for row in overview["categories"]]
    kind = "One label" if overview["single_label"] else "Any number of labels"
    lines = [
        f"Read {overview['caption']}",
        f"{kind} per document: {', '.join(sizes[:most])}{', ...' if sizes[most:] else '.'}",
    ]
    if fields := overview.get("fields"):
        lines.append(f"Columns: {', '.join(f'{name} ({kind})' for name, kind, *_ in fields)}.")
    if unlabelled := overview["unlabelled_documents"]:
        documents = counted(unlabelled, "document has", "documents have")
        lines.append(f"{documents} no label, and can serve only as unlabelled text.")
    if verbose:
        lines += overview["notes"]
    elif notes := len(overview["notes"]):
        lines[0] += f" -n or --verbose shows {counted(notes, 'note')} on that."
    return "\n".join([*lines, *(f"Warning: {warning}" for warning in overview["warnings"])])
