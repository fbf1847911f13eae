"""A method as training and the workflow's jobs read it.

Only its encoders may still be open, until features/encoder_choice.py has seen the texts.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from termkernel.errors import TermKernelError

# Enough to estimate a fraction to within 0.01.
DOCUMENTS_FOR_THRESHOLD = 2500
AUTOMATIC = "auto"  # as an encoder's model: those that suit the texts
USUAL_ENCODER = "Xenova/all-MiniLM-L6-v2"  # where nothing names one
# An encoder's own vector; and of an inner layer, the mean of all the tokens and of the first few.
PARTS = ("output", "inner", "opening")
REPRESENTATIONS = ("tfidf", "tf", "sqrttf", "logtf", "binary")
HASHED = {"hashed": True}  # in a tokeniser's settings


def column_title(name: str) -> str:
    return f"the column “{name}”"


def short_name(model: str) -> str:
    """An encoder's name without its owner, or its folder's without the path."""
    return Path(model).name


@dataclass(frozen=True)
class View:
    """One way to see a text, with its weighting and kernel."""

    name: str  # views with the same name give the same matrix
    title: str  # in plain words
    kind: str  # its module in features/
    options: dict[str, Any]  # the arguments of the module's `fit`
    fit_on: str  # "sample", or "pool" for all the texts that may be read
    weighting: dict[str, Any]  # the arguments of `fit_diagonal`
    normalize: bool
    kernel_weight: float  # a definition's `share`
    sigma_factor: float
    sigma: float | str
    kernel: str | dict[str, Any] = "rbf"  # or "linear", or the user's `function` with its `params`
    field: str | None = None  # the text field that it reads, if not the joined text
    many_labels_tokeniser: dict[str, Any] | None = None

    def for_many_labels(self) -> Self:
        if not self.many_labels_tokeniser:
            return self
        return replace(self, options=self.options | {"tokeniser": self.many_labels_tokeniser})

    def hashed(self) -> Self:
        """With numbers in place of its terms, if it has any."""
        if not self.tokenisers:
            return self
        return replace(
            self,
            name=f"{self.name}-hashed",
            options=self.options | {"tokeniser": self.options["tokeniser"] | HASHED},
            many_labels_tokeniser=self.many_labels_tokeniser
            and self.many_labels_tokeniser | HASHED,
        )

    @property
    def reads_fields(self) -> bool:
        return bool(self.field or self.options.keys() & {"field", "fields"})

    @property
    def has_terms(self) -> bool:
        return "representation" in self.options

    @property
    def is_numeric(self) -> bool:
        """Whether its matrix holds numbers. A user's own estimator is given the texts instead."""
        return self.kind != "strings"

    @property
    def is_pretrained(self) -> bool:
        """Whether it is an encoder's, which has learned from other texts than the user's."""
        return "encoder" in self.options

    @property
    def is_own(self) -> bool:
        return "function" in self.options

    @property
    def kernel_name(self) -> Any:
        """As the definition gave it, which from Python may be a function."""
        return self.kernel if isinstance(self.kernel, str) else self.kernel["function"]

    @property
    def own_functions(self) -> list[Any]:
        """The user's view and kernel, each as file.py:name or a function."""
        return [part["function"] for part in self._parts if "function" in part]

    @property
    def own_params(self) -> set[str]:
        """The names of the `params` that the user's view, weighting and kernel take."""
        return {name for part in self._parts for name in part.get("params", ())}

    @property
    def _parts(self) -> list[dict[str, Any]]:
        parts = (self.options, self.weighting, self.selection, self.kernel)
        return [part for part in parts if isinstance(part, dict)]

    @property
    def selection(self) -> dict[str, Any] | None:
        return self.weighting.get("select")

    @property
    def has_weighting(self) -> bool:
        return self.weighting["weighting"] != "none"

    @property
    def has_common_weights(self) -> bool:
        """Whether every category gets the same M."""
        is_pooled = not self.has_weighting or self.weighting["pool"]
        return bool(is_pooled and (not self.selection or self.selection["pool"]))

    @property
    def supervised(self) -> bool:
        """Whether M is anything but 1."""
        is_learned = self.has_weighting or bool(self.selection)
        return self.has_terms and (is_learned or self.weighting["form"] != "one_plus")

    @property
    def module(self) -> str:
        return f"termkernel.features.{self.kind}"

    @property
    def tokenisers(self) -> list[dict[str, Any]]:
        return [self.options["tokeniser"]] if "tokeniser" in self.options else []

    @property
    def pooled(self) -> bool:
        return self.fit_on == "pool"

    @property
    def is_prepared(self) -> bool:
        """Whether one job fits it for all cells. A user's fitted view cannot be handed on."""
        return self.pooled and not (self.is_own or self.reads_fields)

    def for_each(self, encoders: Sequence[dict[str, Any]]) -> list[Self]:
        """This view once for each encoder. They divide its kernel weight."""
        weight = self.kernel_weight / len(encoders)
        return [
            replace(self, options=self.options | {"encoder": encoder}, kernel_weight=weight)
            for encoder in encoders
        ]


def rescaled(views: Sequence[View]) -> list[View]:
    """With kernel weights that add up to 1 again, after some views were left out."""
    total = sum(view.kernel_weight for view in views)
    return [replace(view, kernel_weight=view.kernel_weight / total) for view in views]


@dataclass(frozen=True)
class Method:
    name: str
    views: tuple[View, ...]
    tokeniser: dict[str, Any]  # of the settings: it finds duplicates, and words to explain with
    learner: str
    parameters: dict[str, Any]  # the arguments of the learner's `fit`
    threshold: float | str
    tune: dict[str, Any] | None
    reads_columns: bool = False  # whether a table's columns add views to it
    hashes_terms: bool = False

    @classmethod
    def of(cls, views: list[dict[str, Any]], **fields: Any) -> Self:
        """From a job's param."""
        return cls(views=tuple(View(**view) for view in views), **fields)

    @property
    def model_tokeniser(self) -> dict[str, Any]:
        """The `tokeniser` as its model keeps it."""
        return self.tokeniser | HASHED if self.hashes_terms else self.tokeniser

    @property
    def tokenisers(self) -> list[dict[str, Any]]:
        """Of the joined text."""
        views = [view for view in self.views if not view.field]
        return [self.tokeniser, *(own for view in views for own in view.tokenisers)]

    @property
    def reads_fields(self) -> bool:
        return any(view.reads_fields for view in self.views)

    @property
    def views_for_few_labels(self) -> list[View]:
        """With many labels, a weighting adds nothing, and nor does LSI beside the terms."""
        has_terms = any(view.has_terms and not view.supervised for view in self.views)
        return [
            view for view in self.views if view.supervised or (view.kind == "lsi" and has_terms)
        ]

    @property
    def has_weights_file(self) -> bool:
        """Whether the workflow computes and keeps its first view's M."""
        return self.views[0].has_terms and not self.views[0].field

    @property
    def encoders(self) -> list[dict[str, Any]]:
        """The settings of each encoder that its views read."""
        asked = [view.options["encoder"] for view in self.views if view.is_pretrained]
        return [each for place, each in enumerate(asked) if each not in asked[:place]]

    @property
    def chooses_encoders(self) -> bool:
        return any(encoder["model"] == AUTOMATIC for encoder in self.encoders)

    @property
    def titles(self) -> list[str]:
        """Each view's, with its encoder's name where several compete."""
        if len(self.encoders) < 2:
            return [view.title for view in self.views]
        return [
            f"{view.title} by {short_name(view.options['encoder']['model'])}"
            if view.is_pretrained
            else view.title
            for view in self.views
        ]

    @property
    def estimator(self) -> Any:
        """The user's own, of texts or of vectors, as file.py:function or a function; or None."""
        return self.parameters.get("estimator")

    @property
    def hands_over_texts(self) -> bool:
        """Whether the user's estimator makes its own features."""
        return not self.views[0].is_numeric

    @property
    def own_functions(self) -> list[Any]:
        """The user's estimator, views and kernels. A weighting's work is done once M is made."""
        of_views = [function for view in self.views for function in view.own_functions]
        return [self.estimator, *of_views] if self.estimator else of_views

    @property
    def reads_class_names(self) -> bool:
        """Whether it does so unasked, and can therefore start with no labels."""
        return self.parameters.get("class_names", False)

    def reads_class_texts(self, has_list: bool) -> bool:
        """The user's list of classes is read by any learner that can, unless that is left out."""
        is_left_out = "class_names" in self.parameters.get("without", ())
        can_read = "class_names" in self.parameters and not is_left_out
        return can_read if has_list else self.reads_class_names

    @property
    def semi_supervised(self) -> bool:
        """Whether the learner is given unlabelled rows after the labelled ones."""
        return "max_unlabelled" in self.parameters

    @property
    def unlabelled_source(self) -> tuple[str, int] | None:
        """Which unlabelled documents training itself reads, and how many at most.

        They are the "test" documents, the training split's "others" beside the sample, or "all"
        of it. A threshold needs all, since what a balanced sample leaves over is skewed.
        """
        if self.semi_supervised:
            source = "test" if self.parameters.get("unlabelled") == "test" else "others"
            return source, self.parameters["max_unlabelled"]
        return ("all", DOCUMENTS_FOR_THRESHOLD) if self.threshold == "adaptive" else None

    @property
    def unlabelled_text(self) -> str | None:
        """Whose text the method reads without labels: "test", "pool" or None."""
        if self.parameters.get("unlabelled") == "test":
            return "test"
        return "pool" if self.unlabelled_source or any(v.pooled for v in self.views) else None


@dataclass(frozen=True)
class EncoderChoice:
    """The workflow makes it where there is a network, and hands it on as JSON."""

    automatic: list[str] = field(default_factory=list)  # the models that `auto` stands for
    without_layers: list[str] = field(default_factory=list)  # those that give no inner layers

    def encoders(self, asked: dict) -> list[dict]:
        """The settings of each encoder that a view's `encoder` stands for."""
        models = self.automatic if asked["model"] == AUTOMATIC else [asked["model"]]
        return [
            asked | {"model": model, "inner_layers": self._has_layers(asked, model)}
            for model in models
        ]

    def applied_to(self, method: Method) -> Method:
        views = [each for view in method.views for each in self._views_for(view)]
        possible = [view for view in views if not _lacks_its_part(view)]
        if not possible:
            raise TermKernelError(f"{method.name} reads only inner layers, so no view is left.")
        if len(possible) < len(views):
            possible = rescaled(possible)
        return replace(method, views=tuple(possible))

    def _has_layers(self, asked: dict, model: str) -> bool:
        return asked["inner_layers"] and model not in self.without_layers

    def _views_for(self, view: View) -> list[View]:
        if not view.is_pretrained:
            return [view]
        encoders = self.encoders(view.options["encoder"])
        return view.for_each(encoders)


def _lacks_its_part(view: View) -> bool:
    if not view.is_pretrained:
        return False
    return view.options["part"] != "output" and not view.options["encoder"]["inner_layers"]
