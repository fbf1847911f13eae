"""The keys of a method's definition, and the views that read them."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BeforeValidator, Field

from termkernel.config.kinds import (
    Count,
    CountOrShare,
    Flag,
    Folds,
    Number,
    Positive,
    Positives,
    Section,
    Share,
    Sigma,
    Text,
    Texts,
    expecting,
    one_of,
)
from termkernel.config.method import PARTS, REPRESENTATIONS
from termkernel.config.schema import EncoderKeys, TokeniserSettings
from termkernel.learners.registry import learner_names
from termkernel.svm.blocks import KERNELS
from termkernel.weighting.diagonal import FORMS, POOLS


class Kind(NamedTuple):
    module: str  # in features/
    options: tuple[str, ...] = ()  # the keys that its `fit` takes
    defaults: dict[str, Any] = {}
    title: str = ""  # in plain words, if its name is not


CHARACTERS = {"word_ngrams": 0, "char_ngrams": [2, 3, 4, 5], "stemmer": "none"}
VIEWS = {
    "words": Kind("terms", ("tokeniser", "representation")),
    "characters": Kind(
        "terms", ("tokeniser", "representation"), {"tokeniser": CHARACTERS}, "parts of words"
    ),
    "lsi": Kind("lsi", ("tokeniser", "dimensions", "max_terms"), {"fit_on": "pool"}, "topics"),
    "embedding": Kind("embedding", ("encoder", "part", "centre"), title="meaning"),
}
OWN_VIEW = Kind("own", ("function", "params"))
MAIN = "main"  # in `views`: the view that the keys at the top of the definition describe
# The keys that only some learners take; each lists its own. Those in KERNEL go to the first view.
KERNEL = ("sigma", "sigma_factor")
LEARNER_KEYS = {
    *KERNEL,
    "C",
    "alpha",
    "class_names",
    "max_unlabelled",
    "positive_fraction",
    "unlabelled",
    "unlabelled_weight",
}
FitOn = Annotated[str, one_of("pool", "sample")]
Params = Annotated[dict[Text, Any] | None, expecting("a section of parameters")]


ViewName = Annotated[Any, one_of(*VIEWS, or_own=True)]
KernelName = Annotated[Any, one_of(*KERNELS, or_own=True)]
EncoderName = Annotated[Text | EncoderKeys | None, expecting("auto, a name or a section")]
ScoreName = Annotated[Text | Callable[..., Any], expecting("a name or a function")]
Keep = Annotated[
    Literal["all"] | CountOrShare, expecting("all, a whole number, or a share up to 1.0", "all")
]


class SelectKeys(Section):
    by: ScoreName = "chi2"
    keep: Keep = 0.5
    pool: Annotated[str, one_of("none", *POOLS)] = "max"


class SharedKeys(Section):
    """A view's keys that also stand at the top of a definition, for its main view."""

    representation: Annotated[str, one_of("auto", *REPRESENTATIONS)] = "auto"
    dimensions: Count = 100
    fit_on: FitOn = "sample"
    weighting: ScoreName = "none"
    form: Annotated[str, one_of("auto", *FORMS)] = "auto"
    pool: Annotated[str, one_of("auto", "none", *POOLS)] = "auto"
    keep: Keep = 0.5
    boost: Positive = 1.0
    select: SelectKeys | None = None
    normalize: Annotated[Literal["auto"] | Flag, expecting("auto, true or false")] = "auto"
    sigma_factor: Positive = 1.0


class ViewKeys(SharedKeys):
    view: Annotated[Any, one_of(*VIEWS, MAIN, or_own=True)]
    field: Text | None = None
    kernel: KernelName = None
    params: Params = None
    name: Text | None = None  # by which `without` knows it, if not by `view`
    tokeniser: TokeniserSettings = TokeniserSettings()
    many_labels_tokeniser: TokeniserSettings | None = None  # what then changes in `tokeniser`
    share: Share | None = None
    max_terms: Count | None = None
    centre: Flag = False
    encoder: EncoderName = None
    part: Annotated[str, one_of(*PARTS)] = "output"


class Tuning(Section):
    C: Positives = []
    sigma_factor: Positives = []
    threshold: Flag = False
    folds: Folds = 3


def _named(view: Any) -> Any:
    return {"view": view} if isinstance(view, str) or callable(view) else view


class Definition(SharedKeys):
    base: Text | None = None
    estimator: Annotated[Text | Callable[..., Any] | None, expecting("file.py:function")] = None
    view: ViewName = None
    kernel: KernelName = None  # for each view that names none
    encoder: EncoderName = None  # for each view that names none, or auto
    views: list[Annotated[ViewKeys, BeforeValidator(_named)]] = []
    learner: Annotated[Any, one_of(*learner_names(), or_own=True)] = "svm"
    C: Positive | None = None
    sigma: Sigma | None = None
    class_names: Flag = False
    columns: Annotated[Literal["auto"] | Flag, expecting("auto, true or false")] = "auto"
    alpha: Positive = 1.0
    unlabelled: Annotated[str, one_of("pool", "test")] = "pool"
    max_unlabelled: Count = 3500
    unlabelled_weight: Positive = 0.005
    positive_fraction: Annotated[
        Share | Annotated[dict[Text, Share], Field(min_length=1)] | None,
        expecting("a share, or a share for each of some categories"),
    ] = None
    threshold: Annotated[
        Literal["adaptive"] | Number, expecting("adaptive or a number", "adaptive")
    ] = 0.0
    tune: Tuning | None = None
    params: Params = None
    sweep: Annotated[dict[Text, Any] | None, expecting("a section of keys with lists")] = None
    without: Texts = []
