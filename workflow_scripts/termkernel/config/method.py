"""A method as training and the workflow's jobs read it.

Only its encoders may still be open, until features/encoder_choice.py has seen the texts.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, Self, get_args

from termkernel.errors import TermKernelError
from termkernel.parameters import (
    AT_LEAST_TWO,
    POSITIVE,
    ClassNames,
    OwnEstimator,
    SemiSupervised,
    Steps,
    key,
)
from termkernel.plugins import OwnFunction
from termkernel.weighting.settings import Weighting

# Enough to estimate a fraction to within 0.01.
DOCUMENTS_FOR_THRESHOLD = 2500
AUTOMATIC = "auto"  # as an encoder's model: those that suit the texts
USUAL_ENCODER = "Xenova/all-MiniLM-L6-v2"  # where nothing names one
# An encoder's own vector; and of an inner layer, the mean of all the tokens and of the first few.
Part = Literal["output", "inner", "opening"]
PARTS = get_args(Part)
REPRESENTATIONS = ("tfidf", "tf", "sqrttf", "logtf", "binary")


def column_title(name: str) -> str:
    return f"the column “{name}”"


def short_name(model: str) -> str:
    """An encoder's name without its owner, or its folder's without the path."""
    return Path(model).name


@dataclass(frozen=True)
class TokeniserOptions:
    """The fields have the names of the settings, and of the keys in a model file."""

    name: str  # "general", "study" or "scikit-learn"
    stemmer: str  # a Snowball algorithm, or "none"
    stop_words: str | tuple[str, ...]  # "english", "none" or the words
    word_ngrams: int  # the longest run of words that is a term
    char_ngrams: tuple[int, ...]  # the lengths of character n-grams
    punctuation: bool = False  # whether ? and ! are terms
    hashed: bool = False  # whether a term is a number, as features/hashing.py makes it

    @classmethod
    def of(cls, **given: Any) -> Self:
        """From settings or a model file, whose lists would keep it from being a key."""
        given |= {name: tuple(value) for name, value in given.items() if isinstance(value, list)}
        return cls(**given)


@dataclass(frozen=True)
class EncoderOptions:
    model: str
    max_tokens: int
    prompt: str
    pooling: str
    precision: str
    inner_layers: bool = False


@dataclass(frozen=True)
class ViewOptions:
    """A view's module in features/ has a class `Options`, which derives from one of these."""

    def fit(self, texts: Any) -> Any:
        """From `Texts` to a `FittedView`."""
        raise NotImplementedError


@dataclass(frozen=True)
class Tokenised(ViewOptions):
    """The workflow counts its terms beforehand."""

    tokeniser: TokeniserOptions


@dataclass(frozen=True)
class Counted(Tokenised):
    """Its matrix is sparse and has a column for each of its `terms`, so it can be weighted."""

    representation: str


@dataclass(frozen=True)
class Encoded(ViewOptions):
    """It reads an encoder, which has learned from other texts than the user's."""

    encoder: EncoderOptions
    part: Part = key("output")


@dataclass(frozen=True)
class Tabular(ViewOptions):
    fields: tuple[tuple[Any, ...], ...] = ()  # the columns that it reads, each as a `Field`


@dataclass(frozen=True)
class View:
    """One way to see a text, with its weighting and kernel."""

    name: str  # views with the same name give the same matrix
    title: str  # in plain words
    kind: str  # its module in features/
    options: ViewOptions  # that module's
    fit_on: str = "sample"  # or "pool" for all the texts that may be read
    weighting: Weighting = field(default_factory=Weighting)
    normalize: bool = False
    kernel_weight: float = 1.0  # a definition's `share`
    sigma_factor: float = 1.0
    sigma: float | str = "scale"
    kernel: str | OwnFunction = "rbf"  # or "linear"
    field: str | None = None  # the text field that it reads, if not the joined text
    many_labels_tokeniser: TokeniserOptions | None = None

    def with_options(self, **changes: Any) -> Self:
        return replace(self, options=replace(self.options, **changes))

    def for_many_labels(self) -> Self:
        tokeniser = self.many_labels_tokeniser
        return self.with_options(tokeniser=tokeniser) if tokeniser else self

    def hashed(self) -> Self:
        """With numbers in place of its terms, if it has any."""
        if not isinstance(self.options, Tokenised):
            return self
        return replace(
            self.with_options(tokeniser=replace(self.options.tokeniser, hashed=True)),
            name=f"{self.name}-hashed",
            many_labels_tokeniser=self.many_labels_tokeniser
            and replace(self.many_labels_tokeniser, hashed=True),
        )

    @property
    def reads_fields(self) -> bool:
        return bool(self.field or (isinstance(self.options, Tabular) and self.options.fields))

    @property
    def has_terms(self) -> bool:
        return isinstance(self.options, Counted)

    @property
    def is_numeric(self) -> bool:
        """Whether its matrix holds numbers. A user's own estimator is given the texts instead."""
        return self.kind != "strings"

    @property
    def is_pretrained(self) -> bool:
        return isinstance(self.options, Encoded)

    @property
    def own_functions(self) -> list[OwnFunction]:
        """The user's view, kernel, weighting and ranking of terms."""
        parts = [*vars(self.options).values(), self.kernel, *self.weighting.scores]
        return [part for part in parts if isinstance(part, OwnFunction)]

    @property
    def supervised(self) -> bool:
        """Whether M is anything but 1."""
        return self.has_terms and not self.weighting.is_identity

    @property
    def module(self) -> str:
        return f"termkernel.features.{self.kind}"

    @property
    def tokenisers(self) -> list[TokeniserOptions]:
        return [self.options.tokeniser] if isinstance(self.options, Tokenised) else []

    @property
    def pooled(self) -> bool:
        return self.fit_on == "pool"

    @property
    def is_prepared(self) -> bool:
        """Whether one job fits it for all cells. A user's fitted view cannot be handed on."""
        return self.pooled and not (self.kind == "own" or self.reads_fields)

    def for_each(self, encoders: Sequence[EncoderOptions]) -> list[Self]:
        """This view once for each encoder. They divide its kernel weight."""
        lighter = replace(self, kernel_weight=self.kernel_weight / len(encoders))
        return [lighter.with_options(encoder=encoder) for encoder in encoders]


def rescaled(views: Sequence[View]) -> list[View]:
    """With kernel weights that add up to 1 again, after some views were left out."""
    total = sum(view.kernel_weight for view in views)
    return [replace(view, kernel_weight=view.kernel_weight / total) for view in views]


@dataclass(frozen=True)
class Tuning:
    """A definition's `tune`."""

    C: tuple[float, ...] = key((), POSITIVE)
    sigma_factor: tuple[float, ...] = key((), POSITIVE)
    threshold: bool = key(False)
    folds: int = key(3, AT_LEAST_TWO)


@dataclass(frozen=True)
class Method:
    """`dataclasses.asdict` makes it plain data, from which methods/restoring.py builds it again."""

    name: str
    views: tuple[View, ...]
    tokeniser: TokeniserOptions  # of the settings: it finds duplicates, and words to explain with
    learner: str
    parameters: object  # of the class that its learner names
    threshold: float | str = 0.0
    tune: Tuning | None = None
    reads_columns: bool = False  # whether a table's columns add views to it
    hashes_terms: bool = False
    machine_labels: bool = False  # whether the experiment gives it those of the training split

    @property
    def model_tokeniser(self) -> TokeniserOptions:
        """The `tokeniser` as its model keeps it."""
        return replace(self.tokeniser, hashed=self.hashes_terms)

    @property
    def tokenisers(self) -> list[TokeniserOptions]:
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
        return self.views[0].has_terms and not (self.views[0].field or self.machine_labels)

    @property
    def encoders(self) -> list[EncoderOptions]:
        """The settings of each encoder that its views read."""
        asked = [view.options.encoder for view in self.views if isinstance(view.options, Encoded)]
        return list(dict.fromkeys(asked))

    @property
    def chooses_encoders(self) -> bool:
        return any(encoder.model == AUTOMATIC for encoder in self.encoders)

    @property
    def titles(self) -> list[str]:
        """Each view's, with its encoder's name where several compete."""
        if len(self.encoders) < 2:
            return [view.title for view in self.views]
        return [
            f"{view.title} by {short_name(view.options.encoder.model)}"
            if isinstance(view.options, Encoded)
            else view.title
            for view in self.views
        ]

    @property
    def estimator(self) -> Any:
        """The user's own, of texts or of vectors, as file.py:function or a function; or None."""
        return self.parameters.estimator if isinstance(self.parameters, OwnEstimator) else None

    @property
    def hands_over_texts(self) -> bool:
        """Whether the user's estimator makes its own features."""
        return not self.views[0].is_numeric

    @property
    def own_functions(self) -> list[Any]:
        """All that it takes from the user, each as file.py:name or a function."""
        of_views = [own.function for view in self.views for own in view.own_functions]
        return [self.estimator, *of_views] if self.estimator else of_views

    @property
    def without(self) -> tuple[str, ...]:
        """The steps of its learner that are turned off."""
        return self.parameters.without if isinstance(self.parameters, Steps) else ()

    @property
    def reads_class_names(self) -> bool:
        """Whether it does so unasked, and can therefore start with no labels."""
        return self.reads_class_texts(has_list=False)

    def reads_class_texts(self, has_list: bool) -> bool:
        """The user's list of classes is read by any learner that can, unless that is left out."""
        if not isinstance(self.parameters, ClassNames) or "class_names" in self.without:
            return False
        return has_list or self.parameters.class_names

    @property
    def semi_supervised(self) -> bool:
        return isinstance(self.parameters, SemiSupervised)

    @property
    def unlabelled_source(self) -> tuple[str, int] | None:
        """Which unlabelled documents training itself reads, and how many at most.

        They are the "test" documents, the training split's "others" beside the sample, or "all"
        of it. A threshold needs all, since what a balanced sample leaves over is skewed.
        """
        if isinstance(self.parameters, SemiSupervised):
            source = "test" if self.parameters.unlabelled == "test" else "others"
            return source, self.parameters.max_unlabelled
        return ("all", DOCUMENTS_FOR_THRESHOLD) if self.threshold == "adaptive" else None

    @property
    def unlabelled_text(self) -> str | None:
        """Whose text the method reads without labels: "test", "pool" or None."""
        if source := self.unlabelled_source:
            return "test" if source[0] == "test" else "pool"
        return "pool" if any(view.pooled for view in self.views) else None


@dataclass(frozen=True)
class EncoderChoice:
    """The workflow makes it where there is a network, and hands it on as JSON."""

    automatic: list[str] = field(default_factory=list)  # the models that `auto` stands for
    without_layers: list[str] = field(default_factory=list)  # those that give no inner layers

    def encoders(self, asked: EncoderOptions) -> list[EncoderOptions]:
        """The settings of each encoder that a view's `encoder` stands for."""
        models = self.automatic if asked.model == AUTOMATIC else [asked.model]
        return [
            replace(asked, model=model, inner_layers=self._has_layers(asked, model))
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

    def _has_layers(self, asked: EncoderOptions, model: str) -> bool:
        return asked.inner_layers and model not in self.without_layers

    def _views_for(self, view: View) -> list[View]:
        if not isinstance(view.options, Encoded):
            return [view]
        return view.for_each(self.encoders(view.options.encoder))


def _lacks_its_part(view: View) -> bool:
    if not isinstance(view.options, Encoded):
        return False
    return view.options.part != "output" and not view.options.encoder.inner_layers
