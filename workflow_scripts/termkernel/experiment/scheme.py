"""From the settings to a design. The job that makes one does not load the settings."""

from typing import Any

from termkernel.config.schema import Settings
from termkernel.data.dataset import Dataset
from termkernel.experiment.design import Design
from termkernel.experiment.partition import choose_scheme, make_design


def reading_arguments(settings: Settings) -> dict[str, Any]:
    """Of a list of classes only the earlier names, so that a new description reads no file anew."""
    arguments = settings.corpus.own_files()
    if settings.corpus.classes is not None:
        from termkernel.data.class_file import class_list_of  # the readers are slow to load

        if (class_list := class_list_of(settings.corpus.reading)) and class_list.renaming:
            was = class_list.renaming.was
            arguments["classes"] = {name: {"was": earlier} for name, earlier in was.items()}
    return arguments


def design_arguments(settings: Settings, scheme: str) -> dict[str, Any]:
    """Only the settings that the scheme reads, so that no other reruns the partition."""
    schemes: dict[str, dict[str, Any]] = {
        "test": {},
        "validation": {"validation_share": settings.evaluation.validation_share},
        "folds": {"folds": settings.evaluation.folds, "repeats": settings.repeats},
    }
    random = schemes[scheme]
    chosen = settings.corpus.model_dump(include={"categories", "pool", "test_documents"})
    if settings.corpus.classes is not None:
        from termkernel.data.class_file import class_list_of  # the readers are slow to load

        chosen["class_list"] = vars(class_list_of(settings.corpus.reading))
    return {**chosen, "scheme": scheme, **random, **({"seed": settings.seed} if random else {})}


def design_for(corpus: Dataset, settings: Settings) -> Design:
    scheme = settings.evaluation.scheme
    return make_design(
        corpus, **design_arguments(settings, choose_scheme(corpus) if scheme == "auto" else scheme)
    )
