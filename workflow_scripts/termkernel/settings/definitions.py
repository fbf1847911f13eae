"""Methods as users define them, and their completion into `Method`s."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from termkernel.errors import TermKernelError, suggest
from termkernel.methods.method import Method, View
from termkernel.settings.kinds import (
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
    expecting,
    one_of,
)
from termkernel.settings.load import merge, read_yaml, validate
from termkernel.settings.schema import SvmSettings
from termkernel.weighting.registry import find_scorer

# A name becomes a folder and a column heading.
METHOD_NAME = r"[A-Za-z0-9][A-Za-z0-9_.+-]*"
SVM = ("C", "sigma", "sigma_factor")
LEARNER_PARAMETERS = {
    "svm": SVM,
    "tsvm": (*SVM, "unlabelled", "max_unlabelled", "unlabelled_weight", "positive_fraction"),
    "linear": ("C",),
    "cnb": ("alpha",),
}


class ExtraKernel(Section):
    representation: Annotated[str, one_of("lsi", "embedding")]
    share: Share
    sigma_factor: Positive = 1.0
    dimensions: Count = 100
    fit_on: Annotated[str, one_of("pool", "sample")] = "pool"


class Tuning(Section):
    C: Positives = []
    sigma_factor: Positives = []
    threshold: Flag = False
    folds: Folds = 3


class Definition(Section):
    base: Text | None = None
    representation: Annotated[
        str, one_of("auto", "tfidf", "tf", "logtf", "binary", "lsi", "embedding")
    ] = "auto"
    dimensions: Count = 100
    fit_on: Annotated[str, one_of("pool", "sample")] = "pool"
    weighting: Text = "none"
    form: Annotated[str, one_of("auto", "one_plus", "relative", "product", "plain", "select")] = (
        "auto"
    )
    pool: Annotated[str, one_of("auto", "none", "max", "mean")] = "auto"
    keep: CountOrShare = 0.5
    boost: Positive = 1.0
    normalize: Annotated[Literal["auto"] | Flag, expecting("auto, true or false")] = "auto"
    extra_kernels: list[ExtraKernel] = []
    learner: Annotated[str, one_of(*LEARNER_PARAMETERS)] = "svm"
    C: Positive | None = None
    sigma: Sigma | None = None
    sigma_factor: Positive = 1.0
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


@cache
def catalogue() -> dict[str, Any]:
    return read_yaml(Path(__file__).with_name("catalogue.yaml"))


def check_definitions(definitions: Mapping[str, Any] | None, svm: SvmSettings) -> None:
    """Complete the user's definitions, used or not, so that every fault shows at once."""
    for name in definitions or {}:
        define_method(name, definitions, svm)


def define_method(name: str, definitions: Mapping[str, Any] | None, svm: SvmSettings) -> Method:
    """A user's definition under a name from the catalogue changes only the keys it has."""
    known = merge(catalogue(), definitions or {})
    if name not in known:
        raise TermKernelError(f"methods: unknown method '{name}'. {suggest(name, known)}")
    if not re.fullmatch(METHOD_NAME, name):
        raise TermKernelError(f"definitions.{name}: a name has only A-Z, a-z, 0-9 and _ . + -")
    definition = validate(Definition, _inherit(name, known, ()), "definitions", name)
    try:
        method = _complete(definition, svm)
        own = (definitions or {}).get(name) or {}
        _check(method, definition, {key for key, value in own.items() if value is not None})
    except TermKernelError as error:
        raise TermKernelError(f"definitions.{name}: {error}") from None
    return method


def _inherit(name: str, known: Mapping[str, Any], heirs: tuple[str, ...]) -> dict[str, Any]:
    base = validate(Definition, known[name], "definitions", name).base
    if base is None:
        return known[name] or {}
    if base not in known:
        raise TermKernelError(
            f"definitions.{name}.base: unknown method '{base}'. {suggest(base, known)}"
        )
    if base in (name, *heirs):
        raise TermKernelError(f"definitions.{name}.base: {base} ends up as its own base.")
    return merge(_inherit(base, known, (name, *heirs)), known[name])


def _complete(definition: Definition, svm: SvmSettings) -> Method:
    scorer = find_scorer(definition.weighting)
    form = scorer.form if definition.form == "auto" else definition.form
    pool = {"auto": scorer.pool, "none": None}.get(definition.pool, definition.pool)
    representation = definition.representation
    if representation == "auto":
        representation = scorer.representation if form == "product" else "tfidf"
    weighting: dict[str, Any] = {"weighting": definition.weighting, "form": form, "pool": pool}
    weighting |= {"keep": definition.keep, "boost": definition.boost}
    values = {**svm.model_dump(), **definition.model_dump(exclude={"C", "sigma"})}
    values |= definition.model_dump(include={"C", "sigma"}, exclude_none=True)
    return Method(
        view=_view(representation, definition),
        weighting=weighting,
        normalize=form == "product" if definition.normalize == "auto" else definition.normalize,
        extra_kernels=tuple(
            _view(extra.representation, extra, extra.share, extra.sigma_factor)
            for extra in definition.extra_kernels
        ),
        learner=definition.learner,
        parameters={name: values[name] for name in LEARNER_PARAMETERS[definition.learner]},
        threshold=definition.threshold,
        tune=values["tune"],
    )


def _view(representation: str, source: Definition | ExtraKernel, *kernel: float) -> View:
    lsi = (source.dimensions, source.fit_on) if representation == "lsi" else (None, None)
    return View(representation, *lsi, *kernel)


def _check(method: Method, definition: Definition, given: set[str]) -> None:
    """Refuse what has no meaning, and keys that were `given` here but would be ignored."""
    form = method.weighting["form"]
    tuned = {name for name in SVM if method.tune and method.tune.get(name)}
    of_learners = {name for names in LEARNER_PARAMETERS.values() for name in names}
    for name in sorted((given | tuned) & of_learners - method.parameters.keys()):
        raise TermKernelError(f"the learner {method.learner} has no {name}.")
    if "keep" in given and form != "select":
        raise TermKernelError("keep needs form: select.")
    if "boost" in given and form not in ("one_plus", "relative"):
        raise TermKernelError("boost needs form: one_plus or relative.")
    if given & {"dimensions", "fit_on"} and method.view.representation != "lsi":
        raise TermKernelError("dimensions and fit_on need representation: lsi.")
    if not method.view.has_terms and (definition.weighting != "none" or method.learner == "cnb"):
        raise TermKernelError(f"{method.view.representation} has no terms to weight or count.")
    if method.extra_kernels and "sigma" not in method.parameters:
        raise TermKernelError(f"the learner {method.learner} has no kernels.")
    if sum(extra.share for extra in definition.extra_kernels) >= 1:
        raise TermKernelError("the shares of extra_kernels must add up to less than 1.")
