"""A method's definition with nothing left open, as jobs and model files hold it."""

from dataclasses import dataclass
from typing import Any, Self

# Enough to estimate a share to within 0.01.
DOCUMENTS_FOR_THRESHOLD = 2500


@dataclass(frozen=True)
class View:
    """One representation of the documents."""

    representation: str
    dimensions: int | None = None  # of LSI
    fit_on: str | None = None  # of LSI: "pool" or "sample"
    share: float | None = None  # of an extra kernel
    sigma_factor: float | None = None  # of an extra kernel

    @property
    def has_terms(self) -> bool:
        return self.representation not in ("lsi", "embedding")


@dataclass(frozen=True)
class Method:
    view: View
    weighting: dict[str, Any]  # the arguments of `fit_diagonal`
    normalize: bool
    extra_kernels: tuple[View, ...]
    learner: str
    parameters: dict[str, Any]  # the learner's own
    threshold: float | str
    tune: dict[str, Any] | None

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        extra_kernels = tuple(View(**view) for view in fields["extra_kernels"])
        return cls(**{**fields, "view": View(**fields["view"]), "extra_kernels": extra_kernels})

    @property
    def learner_module(self) -> str:
        return f"termkernel.methods.learners.{self.learner}"

    @property
    def views(self) -> tuple[View, ...]:
        return (self.view, *self.extra_kernels)

    @property
    def pool_dimensions(self) -> list[int]:
        """The sizes of the decompositions of the training split that the method needs."""
        pooled = (view.dimensions for view in self.views if view.fit_on == "pool")
        return sorted({dimensions for dimensions in pooled if dimensions})

    @property
    def needs_embeddings(self) -> bool:
        return any(view.representation == "embedding" for view in self.views)

    @property
    def unlabelled_source(self) -> tuple[str, int] | None:
        """Which unlabelled documents training itself reads, and how many at most.

        They are the "test" documents, the training split's "others" beside the sample, or "all"
        of it. A threshold needs all, since what a balanced sample leaves over is skewed.
        """
        if self.learner == "tsvm":
            source = "test" if self.parameters["unlabelled"] == "test" else "others"
            return source, self.parameters["max_unlabelled"]
        return ("all", DOCUMENTS_FOR_THRESHOLD) if self.threshold == "adaptive" else None

    @property
    def unlabelled_text(self) -> str | None:
        """Whose text the method reads without labels: "test", "pool" or None."""
        if self.parameters.get("unlabelled") == "test":
            return "test"
        return "pool" if self.unlabelled_source or self.pool_dimensions else None
