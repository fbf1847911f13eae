"""The keys of a method's definition, and the views that read them."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BeforeValidator

from termkernel.config.kinds import (
    CountOrShare,
    Flag,
    Number,
    Positive,
    Section,
    Share,
    Sigma,
    Text,
    Texts,
    expecting,
    one_of,
)
from termkernel.config.method import REPRESENTATIONS, Tuning
from termkernel.config.schema import EncoderKeys, TokeniserSettings
from termkernel.features.texts import options_of
from termkernel.learners.registry import find_learner, learner_names
from termkernel.methods.declared import declared, declared_by_any, section
from termkernel.svm.blocks import KERNELS
from termkernel.weighting.diagonal import FORMS, POOLS


class Kind(NamedTuple):
    module: str  # in features/
    defaults: dict[str, Any] = {}
    title: str = ""  # in plain words, if its name is not


CHARACTERS = {"word_ngrams": 0, "char_ngrams": [2, 3, 4, 5], "stemmer": "none"}
VIEWS = {
    "words": Kind("terms"),
    "characters": Kind("terms", {"tokeniser": CHARACTERS}, "parts of words"),
    "lsi": Kind("lsi", {"fit_on": "pool"}, "topics"),
    "embedding": Kind("embedding", title="meaning"),
}
OWN_VIEW = Kind("own")
MAIN = "main"  # in `views`: the view that the keys at the top of the definition describe
KERNEL = ("sigma", "sigma_factor")  # at the top of a definition, they go to the first view

# The keys that only some views or learners take. Each declares its own.
VIEW_KEYS = declared_by_any(options_of(kind.module) for kind in VIEWS.values())
LEARNER_KEYS = declared_by_any(find_learner(name).parameters for name in learner_names())
OfViews: Any = section(VIEW_KEYS)
OfMainView: Any = section({"dimensions": VIEW_KEYS["dimensions"]})
OfLearners: Any = section(LEARNER_KEYS)
TuneKeys: Any = section(declared(Tuning))

FitOn = Annotated[str, one_of("pool", "sample")]
Params = Annotated[dict[Text, Any] | None, expecting("a section of parameters")]


ViewName = Annotated[Any, one_of(*VIEWS, or_own=True)]
KernelName = Annotated[Any, one_of(*KERNELS, or_own=True)]
EncoderName = Annotated[Text | EncoderKeys | None, expecting("auto, a name or a section")]
ScoreName = Annotated[Text | Callable[..., Any], expecting("a name or a function")]
Keep = Annotated[
    Literal["all"] | CountOrShare, expecting("all, a whole number, or a fraction up to 1.0", "all")
]


class SelectKeys(Section):
    by: ScoreName = "chi2"
    keep: Keep = 0.5
    pool: Annotated[str, one_of("none", *POOLS)] = "max"


class SharedKeys(OfMainView):
    """A view's keys that also stand at the top of a definition, for its main view."""

    representation: Annotated[str, one_of("auto", *REPRESENTATIONS)] = "auto"
    fit_on: FitOn = "sample"
    weighting: ScoreName = "none"
    form: Annotated[str, one_of("auto", *FORMS)] = "auto"
    pool: Annotated[str, one_of("auto", "none", *POOLS)] = "auto"
    keep: Keep = 0.5
    boost: Positive = 1.0
    select: SelectKeys | None = None
    normalize: Annotated[Literal["auto"] | Flag, expecting("auto, true or false")] = "auto"
    sigma_factor: Positive = 1.0


class ViewKeys(SharedKeys, OfViews):
    view: Annotated[Any, one_of(*VIEWS, MAIN, or_own=True)]
    field: Text | None = None
    kernel: KernelName = None
    params: Params = None
    name: Text | None = None  # by which `without` knows it, if not by `view`
    tokeniser: TokeniserSettings = TokeniserSettings()
    many_labels_tokeniser: TokeniserSettings | None = None  # what then changes in `tokeniser`
    share: Share | None = None
    encoder: EncoderName = None


def _named(view: Any) -> Any:
    return {"view": view} if isinstance(view, str) or callable(view) else view


class Definition(SharedKeys, OfLearners):
    base: Text | None = None
    estimator: Annotated[Text | Callable[..., Any] | None, expecting("file.py:function")] = None
    view: ViewName = None
    kernel: KernelName = None  # for each view that names none
    encoder: EncoderName = None  # for each view that names none, or auto
    views: list[
        Annotated[ViewKeys, BeforeValidator(_named, json_schema_input_type=ViewKeys | str)]
    ] = []
    learner: Annotated[Any, one_of(*learner_names(), or_own=True)] = "svm"
    sigma: Sigma | None = None
    columns: Annotated[Literal["auto"] | Flag, expecting("auto, true or false")] = "auto"
    machine_labels: Flag = False
    threshold: Annotated[
        Literal["adaptive"] | Number, expecting("adaptive or a number", "adaptive")
    ] = 0.0
    tune: TuneKeys | None = None
    params: Params = None
    sweep: Annotated[dict[Text, Any] | None, expecting("a section of keys with lists")] = None
    without: Texts = []
