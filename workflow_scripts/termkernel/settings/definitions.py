"""From a method's definition to a `Method`."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from termkernel.errors import TermKernelError, suggest
from termkernel.plugins import existing_file
from termkernel.settings.automatic import complete_tokeniser
from termkernel.settings.keys import KERNEL, LEARNERS, VIEWS, Definition, SharedKeys, ViewKeys
from termkernel.settings.load import merge, read_yaml, validate
from termkernel.settings.method import Method, View
from termkernel.settings.schema import Settings
from termkernel.storage.digest import digest
from termkernel.weighting.registry import find_scorer

# A name becomes a folder and a column heading.
METHOD_NAME = r"[A-Za-z0-9][A-Za-z0-9_.+-]*"
ACTIVE = "-active"
WEIGHTING = {"weighting", "form", "pool", "keep", "boost"}
FIRST_VIEW = SharedKeys.model_fields.keys() - KERNEL


@cache
def catalogue() -> dict[str, Any]:
    return read_yaml(Path(__file__).with_name("catalogue.yaml"))


def check_definitions(settings: Settings) -> None:
    """Complete the user's definitions, used or not, so that every fault shows at once."""
    for name in settings.definitions or {}:
        define_method(name, settings)


def twin_of(name: str, settings: Settings) -> str | None:
    """X-active, unless a definition has that name, is X with labels of its own choosing."""
    defined = name in (settings.definitions or {})
    return name.removesuffix(ACTIVE) if name.endswith(ACTIVE) and not defined else None


def define_method(name: str, settings: Settings) -> Method:
    """A user's definition under a name from the catalogue changes only the keys it has."""
    if twin := twin_of(name, settings):
        return replace(define_method(twin, settings), name=name)
    known = merge(catalogue(), settings.definitions or {})
    if name not in known:
        raise TermKernelError(f"methods: unknown method '{name}'. {suggest(name, known)}")
    if not re.fullmatch(METHOD_NAME, name):
        raise TermKernelError(f"definitions.{name}: a name has only A-Z, a-z, 0-9 and _ . + -")
    definition = validate(Definition, _inherit(name, known, ()), "definitions", name)
    # Only these must have an effect: config.yaml repeats the catalogue, and a base has its own.
    shipped, own = catalogue().get(name, {}), known[name] or {}
    given = {key for key, value in own.items() if value not in (None, shipped.get(key))}
    try:
        if definition.estimator:
            return _own(name, definition, settings)
        return _complete(name, definition, given, settings)
    except TermKernelError as error:
        raise TermKernelError(f"definitions.{name}: {error}") from None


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


def _own(name: str, definition: Definition, settings: Settings) -> Method:
    """Its file is not run here: that is slow, and a fault in it must stop only its own jobs."""
    if name in catalogue():
        raise TermKernelError("a method that comes with termkernel has this name. Choose another.")
    for key in sorted(definition.model_fields_set - {"estimator", "base"}):
        raise TermKernelError(f"{key} has no effect beside estimator, also if a base gives it.")
    if isinstance(definition.estimator, str):
        existing_file(definition.estimator, "estimator")
    texts = View(
        "strings",
        "the texts",
        "strings",
        {},
        "sample",
        {"weighting": "none"},
        False,
        1.0,
        1.0,
        "scale",
    )
    tokeniser = complete_tokeniser(settings.tokeniser)
    return Method(name, (texts,), tokeniser, "own", {"estimator": definition.estimator}, 0.0, None)


def _complete(name: str, definition: Definition, given: set[str], settings: Settings) -> Method:
    values = {key: value for key, value in definition if value is not None}
    values = {"positive_fraction": None, **settings.svm.model_dump(), **values}
    learner, tune = definition.learner, definition.model_dump(include={"tune"})["tune"]
    wanted = given | {key for key, grid in (tune or {}).items() if grid}
    for key in sorted(wanted & set().union(*LEARNERS.values()) - set(LEARNERS[learner])):
        raise TermKernelError(f"the learner {learner} has no {key}.")
    if definition.extra_kernels and not definition.views and "sigma" not in LEARNERS[learner]:
        raise TermKernelError(f"the learner {learner} has no kernels.")

    listed = _listed_views(definition, given)
    shares = [keys.share for keys, _ in listed if keys.share]
    left, unshared = 1 - sum(shares), len(listed) - len(shares)
    if left <= 0 if unshared else abs(left) > 1e-9:
        raise TermKernelError(f"the shares must add up to {'less than ' * bool(unshared)}1.")
    first, *others = (
        _view(keys, checked, keys.share or left / unshared, learner, settings)
        for keys, checked in listed
    )
    if learner == "mix" and all(view.supervised for view in (first, *others)):
        raise TermKernelError("the learner mix needs a view without a weighting.")
    factor = first.sigma_factor * definition.sigma_factor
    return Method(
        name=name,
        views=(replace(first, sigma=values["sigma"], sigma_factor=factor), *others),
        tokeniser=complete_tokeniser(settings.tokeniser),
        learner=learner,
        parameters={key: values[key] for key in LEARNERS[learner] if key not in KERNEL},
        threshold=definition.threshold,
        tune=tune,
    )


def _listed_views(definition: Definition, given: set[str]) -> list[tuple[ViewKeys, set[str]]]:
    """Each view with its `given` keys. Without `views`, the short form is spelled out."""
    if definition.views:
        short = {*FIRST_VIEW, "extra_kernels"}
        for key in definition.model_dump(include=short, exclude_defaults=True):
            raise TermKernelError(f"{key} has no effect beside views, also if a base gives it.")
        return [(keys, keys.model_fields_set) for keys in definition.views]
    first = definition.model_dump(include=FIRST_VIEW, exclude_unset=True)
    if definition.representation in VIEWS:
        first["view"] = first.pop("representation")
        if definition.normalize == "auto":
            first["normalize"] = definition.form == "product"
    if first.get("view") != "lsi":
        if given & {"dimensions", "fit_on"}:
            raise TermKernelError("dimensions and fit_on need representation: lsi.")
        first["fit_on"] = "sample"
    listed = [(ViewKeys(**{"view": "words", **first}), given & {"keep", "boost"})]
    for extra in definition.extra_kernels:
        keys = extra.model_dump(exclude=None if extra.representation == "lsi" else {"fit_on"})
        listed.append((ViewKeys(view=keys.pop("representation"), **keys), set()))
    return listed


def _view(keys: ViewKeys, given: set[str], share: float, learner: str, settings: Settings) -> View:
    kind = VIEWS[keys.view]
    keys = ViewKeys(**merge(kind.defaults, keys.given()))
    scorer, has_terms = find_scorer(keys.weighting), "representation" in kind.options
    form = scorer.form if keys.form == "auto" else keys.form
    if not has_terms and (keys.weighting != "none" or learner == "cnb"):
        raise TermKernelError(f"{keys.view} has no terms to weight or count.")
    if "keep" in given and form != "select":
        raise TermKernelError("keep needs form: select.")
    if "boost" in given and form not in ("one_plus", "relative"):
        raise TermKernelError("boost needs form: one_plus or relative.")
    if "sigma_factor" in given - set(LEARNERS[learner]):
        raise TermKernelError(f"the learner {learner} has no sigma_factor.")
    general = {
        "view",
        "share",
        "sigma_factor",
        "normalize",
        *(WEIGHTING if has_terms else ("keep", "boost")),
    }
    general |= set() if "encoder" in kind.options else {"fit_on"}
    for key in sorted(given - general - set(kind.options)):
        raise TermKernelError(f"the view {keys.view} has no {key}.")

    values = keys.model_dump(exclude={"tokeniser"})
    if keys.representation == "auto":
        values["representation"] = scorer.representation if form == "product" else "tfidf"
    own = keys.tokeniser.given()
    name = [keys.view, *(values[key] for key in kind.options if values.get(key))]
    values["tokeniser"] = complete_tokeniser(settings.tokeniser, **own)
    values["encoder"] = settings.encoder.model_dump()
    values |= {"form": form, "pool": {"auto": scorer.pool, "none": None}.get(keys.pool, keys.pool)}
    usually_normalised = form == "product" or not has_terms
    title = kind.title or keys.view
    if keys.weighting != "none":
        title = f"{title} that mark a class"
        if learner == "mix" and not values["pool"]:
            raise TermKernelError("the learner mix needs one M for all categories: set pool.")
    return View(
        title=title,
        name="-".join(map(str, [*name, *[digest(own)[:8]] * bool(own)])),
        kind=kind.module,
        options={key: values[key] for key in kind.options},
        fit_on=keys.fit_on,
        weighting={key: values[key] for key in sorted(WEIGHTING)},
        normalize=usually_normalised if keys.normalize == "auto" else keys.normalize,
        share=share,
        sigma_factor=keys.sigma_factor,
        sigma="scale",
    )
