"""From the views that a definition lists to `View`s, with their encoders and params."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from termkernel.config.automatic import complete_tokeniser
from termkernel.config.load import merge
from termkernel.config.method import (
    AUTOMATIC,
    USUAL_ENCODER,
    Counted,
    Encoded,
    EncoderOptions,
    Tokenised,
    TokeniserOptions,
    View,
    ViewOptions,
    column_title,
    rescaled,
)
from termkernel.config.schema import EncoderKeys, EncoderSettings, Settings
from termkernel.errors import TermKernelError, suggest
from termkernel.features import own, strings
from termkernel.features.texts import options_of
from termkernel.io.digest import digest
from termkernel.learners.protocol import Learner
from termkernel.methods.declared import declared
from termkernel.methods.keys import (
    KERNEL,
    MAIN,
    OWN_VIEW,
    VIEWS,
    Definition,
    SelectKeys,
    SharedKeys,
    ViewKeys,
)
from termkernel.plugins import OwnFunction, is_own, name_of
from termkernel.weighting.registry import find_scorer, weighting_by
from termkernel.weighting.settings import Weighting

WEIGHTING = {"weighting", "form", "pool", "keep", "boost"}
EVERY_VIEWS_KEYS = {"view", "name", "share", "kernel", "sigma_factor", "normalize", "params"}
MAIN_VIEWS_KEYS = SharedKeys.model_fields.keys() - KERNEL
RAW_TEXTS = View("strings", "the texts", "strings", strings.Options())

Named = str | EncoderKeys | None  # a name stands for a section with that one in `models`


@dataclass(frozen=True)
class _Listed:
    keys: ViewKeys
    given: set[str]  # the keys that the user wrote, each of which must have an effect

    @property
    def name(self) -> str:
        return self.keys.name or name_of(self.keys.view)


def define_views(
    definition: Definition, given: set[str], learner: Learner, settings: Settings
) -> tuple[View, ...]:
    """`given` are the keys that the user wrote at the top of the definition."""
    listed = _listed_views(definition, given)
    anywhere = given.union(*(view.given for view in listed))
    if not learner.has_kernels and "sigma_factor" in anywhere:
        raise TermKernelError(f"the learner {name_of(definition.learner)} has no sigma_factor.")
    if not learner.has_kernels and "kernel" in anywhere:
        raise TermKernelError(f"the learner {name_of(definition.learner)} has no kernels.")
    removable = [*learner.steps, *dict.fromkeys(view.name for view in listed)]
    for name in definition.without:
        if name not in removable:
            raise TermKernelError(
                f"without: '{name}' is no step or view. {suggest(name, removable)}"
            )

    views: list[View] = []
    for each, weight in zip(listed, _kernel_weights(listed), strict=True):
        if each.name in definition.without:
            continue
        view = _view(each, weight, definition, settings)
        if learner.holds_weights:
            has_kernel = _asks_for_kernel(each, definition, is_first=not views)
            view = (view if has_kernel else _linear_if_terms(view)).hashed()
        if view.is_pretrained:
            encoders = asked_encoders(each.keys.encoder, definition.encoder, settings.encoder)
            views += view.for_each(encoders)
        else:
            views.append(view)
    if not views:
        raise TermKernelError("without leaves no view.")
    if "encoder" in given and not any(view.is_pretrained for view in views):
        raise TermKernelError("encoder needs a view that is an embedding.")
    if any(each.name in definition.without for each in listed):
        views = rescaled(views)
    first, *others = sharing_passes(views)
    _check_has_sigma(first.kernel, given)
    sigma = definition.sigma or settings.svm.sigma
    factor = definition.sigma_factor
    return replace(first, sigma=sigma, sigma_factor=first.sigma_factor * factor), *others


def _asks_for_kernel(listed: _Listed, definition: Definition, is_first: bool) -> bool:
    """A σ asks for the RBF kernel, and the definition's own σ is the first view's."""
    if listed.keys.kernel or definition.kernel or "sigma_factor" in listed.given:
        return True
    is_tuned = definition.tune is not None and bool(definition.tune.sigma_factor)
    return is_first and (is_tuned or not definition.model_fields_set.isdisjoint(KERNEL))


def _linear_if_terms(view: View) -> View:
    """Terms at unit length lose nothing by a linear kernel, unlike LSI and embeddings."""
    if not isinstance(view.options, Counted):
        return view
    is_tfidf = view.options.representation == "tfidf" and not view.supervised
    return replace(view, kernel="linear") if is_tfidf or view.normalize else view


def _kernel_weights(listed: list[_Listed]) -> list[float]:
    """The views without a `share` divide what the others leave of 1."""
    shares = [view.keys.share for view in listed if view.keys.share]
    left = 1 - sum(shares)
    without_share = len(listed) - len(shares)
    if without_share and left <= 0:
        raise TermKernelError("the shares must add up to less than 1.")
    if not without_share and abs(left) > 1e-9:
        raise TermKernelError("the shares must add up to 1.")
    return [view.keys.share or left / without_share for view in listed]


def _listed_views(definition: Definition, given: set[str]) -> list[_Listed]:
    entries = definition.views or [ViewKeys(view=MAIN)]
    at_top = definition.model_dump(include={*MAIN_VIEWS_KEYS, "view"}, exclude_defaults=True)
    if at_top and all(keys.view != MAIN for keys in entries):
        raise TermKernelError(
            f"{next(iter(at_top))} has no effect beside views, also if a base gives it. Add "
            f"{MAIN} to the views, or move the key into one."
        )
    listed = []
    for keys in entries:
        if keys.view != MAIN:
            listed.append(_Listed(keys, keys.model_fields_set))
        elif others := sorted(keys.model_fields_set - {"view"}):
            raise TermKernelError(
                f"the view {MAIN} has no {others[0]}: its keys are at the top of the definition."
            )
        else:
            listed.append(_main_view(definition, given))
    return listed


def _main_view(definition: Definition, given: set[str]) -> _Listed:
    view = definition.view or "words"
    keys = definition.model_dump(include=MAIN_VIEWS_KEYS, exclude_unset=True)
    if is_own(view):
        return _Listed(ViewKeys(view=view, **keys), given & MAIN_VIEWS_KEYS)
    if view != "lsi":
        if given & {"dimensions", "fit_on"}:
            raise TermKernelError("dimensions and fit_on need view: lsi.")
        keys["fit_on"] = "sample"
    return _Listed(ViewKeys(view=view, **keys), given & {"keep", "boost"})


def _view(
    listed: _Listed, kernel_weight: float, definition: Definition, settings: Settings
) -> View:
    kind = OWN_VIEW if is_own(listed.keys.view) else VIEWS[listed.keys.view]
    keys = ViewKeys(**merge(kind.defaults, listed.keys.given()))
    table = options_of(kind.module)
    params = (definition.params or {}) | (keys.params or {})
    weighting = _weighting(keys, params)
    kernel = _part("kernel", keys.kernel or definition.kernel or "rbf", params)
    _check_keys_have_effect(keys, listed.given, table, weighting.form)
    _check_has_sigma(kernel, listed.given)
    options = _options(table, keys, weighting, params, settings)

    many_labels_tokeniser = None
    if keys.many_labels_tokeniser:
        changes = keys.tokeniser.given() | keys.many_labels_tokeniser.given()
        many_labels_tokeniser = define_tokeniser(settings, **changes)
    title = listed.name if kind is OWN_VIEW else kind.title or keys.view
    if keys.field:
        title = column_title(keys.field)
    if keys.weighting != "none" or keys.select:
        title += " that mark a class"
    has_any_length = weighting.form == "product" or keys.select is not None
    usually_normalised = has_any_length or not (isinstance(options, Counted) or kind is OWN_VIEW)
    view = View(
        name=_name(keys, options),
        title=title,
        kind=kind.module,
        options=options,
        fit_on=keys.fit_on,
        weighting=weighting,
        normalize=usually_normalised if keys.normalize == "auto" else keys.normalize,
        kernel_weight=kernel_weight,
        sigma_factor=keys.sigma_factor,
        kernel=kernel,
        field=keys.field,
        many_labels_tokeniser=many_labels_tokeniser,
    )
    taken = (function.params for function in view.own_functions)
    if unused := sorted(set(keys.params or {}).difference(*taken)):
        raise TermKernelError(
            f"params.{unused[0]}: no function of yours in the view {name_of(keys.view)} has such "
            "an argument."
        )
    return view


def _options(
    table: type[ViewOptions],
    keys: ViewKeys,
    weighting: Weighting,
    params: Mapping[str, Any],
    settings: Settings,
) -> ViewOptions:
    values = {key: getattr(keys, key) for key in declared(table)}
    if issubclass(table, Tokenised):
        values["tokeniser"] = define_tokeniser(settings, **keys.tokeniser.given())
    if issubclass(table, Counted):
        is_product = weighting.form == "product"
        usual = find_scorer(weighting.score).representation if is_product else "tfidf"
        values["representation"] = usual if keys.representation == "auto" else keys.representation
    if issubclass(table, Encoded):
        values["encoder"] = None  # `for_each` fills it in
    if is_own(keys.view):
        values["function"] = with_params("view", keys.view, params)
    return table(**values)


def _name(keys: ViewKeys, options: ViewOptions) -> str:
    """It is also the name of a pooled view's file."""
    values = [getattr(options, key) for key in declared(type(options))]
    if isinstance(options, Counted):
        values.append(options.representation)
    if isinstance(options, own.Options):
        values += [options.function.function, options.function.params]
    digests = [digest(each)[:8] for each in (keys.tokeniser.given(), keys.field) if each]
    return "-".join([name_of(keys.view), *map(str, filter(None, values)), *digests])


def _weighting(keys: ViewKeys, params: Mapping[str, Any]) -> Weighting:
    def pool_of(keys: ViewKeys | SelectKeys) -> str | None:
        return None if keys.pool == "none" else keys.pool

    selection = None
    if select := keys.select:
        if select.by == "none":
            raise TermKernelError("select.by: none ranks no terms. For every term, set keep: all.")
        by = _part("weighting", select.by, params)
        selection = weighting_by(by, "select", pool_of(select), keep=select.keep)
    score = _part("weighting", keys.weighting, params)
    return weighting_by(
        score, keys.form, pool_of(keys), keep=keys.keep, boost=keys.boost, select=selection
    )


def _part(role: str, named: Any, params: Mapping[str, Any]) -> str | OwnFunction:
    return with_params(role, named, params) if is_own(named) else named


def _check_keys_have_effect(
    keys: ViewKeys, given: set[str], table: type[ViewOptions], form: str
) -> None:
    has_terms = issubclass(table, Counted)
    if not has_terms and keys.weighting != "none":
        raise TermKernelError(f"{name_of(keys.view)} has no terms to weight or count.")
    if keys.select and not has_terms:
        raise TermKernelError(f"{name_of(keys.view)} has no terms to select.")
    if keys.select and form == "select":
        raise TermKernelError("select and form: select would both choose terms. Use one of them.")
    if "keep" in given and form != "select":
        raise TermKernelError("keep needs form: select. Under any weighting, set select.keep.")
    if "boost" in given and form not in ("one_plus", "relative"):
        raise TermKernelError("boost needs form: one_plus or relative.")
    known = {*EVERY_VIEWS_KEYS, "keep", "boost", "select", *declared(table)}
    if has_terms:
        known |= {*WEIGHTING, "representation"}
    if issubclass(table, Tokenised):
        known |= {"tokeniser", "many_labels_tokeniser"}
    known |= {"encoder"} if issubclass(table, Encoded) else {"fit_on", "field"}
    if unknown := sorted(given - known):
        raise TermKernelError(f"the view {name_of(keys.view)} has no {unknown[0]}.")


def _check_has_sigma(kernel: str | OwnFunction, given: set[str]) -> None:
    has_sigma = kernel.names("sigma") if isinstance(kernel, OwnFunction) else kernel == "rbf"
    if not has_sigma and (widths := sorted(given & set(KERNEL))):
        raise TermKernelError(f"the kernel {name_of(kernel)} has no σ, and so no {widths[0]}.")


def define_tokeniser(settings: Settings, **changes: Any) -> TokeniserOptions:
    return TokeniserOptions.of(**complete_tokeniser(settings.tokeniser, **changes))


def asked_encoders(
    of_view: Named, of_definition: Named, usual: EncoderSettings
) -> list[EncoderOptions]:
    """A view's `encoder` goes before its definition's, and that before the `usual` setting.

    But `auto` gives way to the models that either of those names.
    """
    given = _as_keys(of_view)
    above = _as_keys(of_definition)
    if given.get("models") == [AUTOMATIC] and ("models" in above or usual.in_place_of_auto):
        del given["models"]
    given = above | given
    # A prompt or a pooling suits one model only.
    inherited = {"max_tokens", "precision"} if "models" in given else set(EncoderKeys.model_fields)
    keys = EncoderKeys(**usual.model_dump(include=inherited) | given)
    models = dict.fromkeys(keys.models or [USUAL_ENCODER])
    return [EncoderOptions(model, **keys.model_dump(exclude={"models"})) for model in models]


def _as_keys(named: Named) -> dict[str, Any]:
    if named is None:
        return {}
    return {"models": [named]} if isinstance(named, str) else named.given()


def sharing_passes(views: list[View]) -> list[View]:
    """If any view needs an encoder's inner layers, all its views read the pass that gives them."""
    pretrained = [view.options for view in views if isinstance(view.options, Encoded)]
    with_layers = [each.encoder for each in pretrained if each.part != "output"]

    def marked(view: View) -> View:
        if not isinstance(view.options, Encoded):
            return view
        encoder = view.options.encoder
        return view.with_options(encoder=replace(encoder, inner_layers=encoder in with_layers))

    return list(map(marked, views))


def check_plain(params: Mapping[str, Any]) -> None:
    """They go into a job's param and into a model file."""
    for name, value in params.items():
        try:
            json.dumps(value)
        except TypeError:
            raise TermKernelError(
                f"params.{name}: {value!r} is no number, text, list or section."
            ) from None


def with_params(role: str, function: Any, offered: Mapping[str, Any]) -> OwnFunction:
    """With those that it has an argument for. Its file is run, so a fault shows at once."""
    taken = OwnFunction(role, function).accepted(offered)
    if isinstance(function, str):
        check_plain(taken)
    return OwnFunction(role, function, taken)
