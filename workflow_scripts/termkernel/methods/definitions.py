"""From a method's definition to a `Method`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from itertools import combinations
from pathlib import Path
from typing import Any

from termkernel.config.load import merge, read_yaml, validate
from termkernel.config.method import Method, Tuning, View
from termkernel.config.schema import Settings
from termkernel.errors import TermKernelError, suggest
from termkernel.io.notes import counted
from termkernel.learners.protocol import Learner
from termkernel.learners.registry import OWN_ESTIMATOR, find_learner
from termkernel.methods.declared import declared, section
from termkernel.methods.keys import KERNEL, LEARNER_KEYS, Definition
from termkernel.methods.sweeps import Sweep, changes_at, swept_definition
from termkernel.methods.views import (
    RAW_TEXTS,
    check_plain,
    define_tokeniser,
    define_views,
    with_params,
)
from termkernel.parameters import Cost, OwnEstimator, Steps
from termkernel.plugins import existing_file, is_own, name_of

# A name becomes a folder and a column heading.
DEFINED_NAME = r"[A-Za-z0-9][A-Za-z0-9_.+-]*"
METHOD_NAME = r"[A-Za-z0-9][A-Za-z0-9_.+=-]*"  # or that of a sweep's point
ACTIVE = "-active"
MACHINE = "-machine"


@cache
def catalogue() -> dict[str, Any]:
    return read_yaml(Path(__file__).with_name("catalogue.yaml"))


def check_definitions(settings: Settings) -> None:
    """Complete the user's definitions, used or not, so that every fault shows at once."""
    for name in settings.definitions or {}:
        sweep = sweep_of(name, settings)
        points = sweep.points if sweep else {name: {}}
        methods = [define_method(each, settings) for each in points]
        for one, other in combinations(methods, 2):
            is_same = replace(one, name=other.name) == other
            # Variants that set the same values differ in name alone, and that is no surprise.
            if is_same and repr(points[one.name]) != repr(points[other.name]):
                raise TermKernelError(
                    f"definitions.{name}: {one.name} and {other.name} are the same method. Does a "
                    "view set that key itself, or is the view left out?"
                )


def twin_of(name: str, settings: Settings) -> str | None:
    """X-active, unless a definition has that name, is X with labels of its own choosing."""
    return _without(ACTIVE, name, settings)


def _without(suffix: str, name: str, settings: Settings) -> str | None:
    defined = name in (settings.definitions or {})
    return name.removesuffix(suffix) if name.endswith(suffix) and not defined else None


def sweep_of(name: str, settings: Settings) -> Sweep | None:
    """None for a method that is no grid of them."""
    for suffix in (ACTIVE, MACHINE):
        if twin := _without(suffix, name, settings):
            sweep = sweep_of(twin, settings)
            return sweep and replace(sweep, suffix=sweep.suffix + suffix)
    known = merge(catalogue(), settings.definitions or {})
    if name not in known or not (given := _inherit(name, known, ()).get("sweep")):
        return None
    own = known[name] or {}
    with _within(name):
        if clash := sorted(own.keys() & given.keys() - (own.get("sweep") or {}).keys()):
            raise TermKernelError(f"{clash[0]} has no effect, since the base sweeps it.")
        return Sweep.of(name, given)


def define_method(name: str, settings: Settings) -> Method:
    """A user's definition under a name from the catalogue changes only the keys it has."""
    if twin := twin_of(name, settings):
        return replace(define_method(twin, settings), name=name)
    if twin := _without(MACHINE, name, settings):
        if twin_of(twin, settings):
            raise TermKernelError(f"methods: in {name}, {MACHINE} must come before {ACTIVE}.")
        return replace(define_method(twin, settings), name=name, machine_labels=True)
    known = merge(catalogue(), settings.definitions or {})
    if name in known and not re.fullmatch(DEFINED_NAME, name):
        raise TermKernelError(f"definitions.{name}: a name has only A-Z, a-z, 0-9 and _ . + -")
    swept = swept_definition(name)
    if sweep := sweep_of(swept, settings):
        known[name] = _definition_of_point(name, sweep, known)
    elif name not in known:
        raise TermKernelError(f"methods: unknown method '{name}'. {suggest(name, known)}")
    definition = validate(Definition, _inherit(name, known, ()), "definitions", name)
    # Only these must have an effect: config.yaml repeats the catalogue, and a base has its own.
    shipped = catalogue().get(swept, {})
    own = known[name] or {}
    given = {key for key, value in own.items() if value not in (None, shipped.get(key))}
    with _within(name):
        if definition.estimator:
            return _own(name, definition, settings)
        return _complete(name, definition, given, settings)


@contextmanager
def _within(name: str) -> Iterator[None]:
    try:
        yield
    except TermKernelError as error:
        raise TermKernelError(f"definitions.{name}: {error}") from None


def _definition_of_point(name: str, sweep: Sweep, known: Mapping[str, Any]) -> dict[str, Any]:
    points = sweep.points
    if name not in points:
        raise TermKernelError(
            f"{sweep.name} is a sweep of {counted(len(points), 'method')}, so name one. "
            f"{suggest(name, points, most=3)}"
        )
    point = points[name]
    # The base comes first, since it may bring the views whose keys are swept.
    own = known[sweep.name] | {key: point[key] for key in point.keys() & {"base"}}
    inherited = _inherit(name, {**known, name: own}, ())
    tune = inherited.get("tune") or {}
    with _within(sweep.name):
        if tuned := [key for key in ("C", "sigma_factor") if key in point and key in tune]:
            raise TermKernelError(f"{tuned[0]} is both tuned and swept. Choose one.")
        if point.get("base") and _inherit(point["base"], known, ()).get("sweep"):
            raise TermKernelError(f"sweep.base: {point['base']} is a sweep itself.")
        return merge(own, changes_at(point, inherited))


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
    if others := sorted(
        definition.model_fields_set
        - {"estimator", "base", "params", "sweep", "columns", "machine_labels"}
    ):
        raise TermKernelError(
            f"{others[0]} has no effect beside estimator, also if a base gives it."
        )
    assert definition.estimator
    if isinstance(definition.estimator, str):
        existing_file(definition.estimator, "estimator")
        check_plain(definition.params or {})
    return Method(
        name=name,
        views=(RAW_TEXTS,),
        tokeniser=define_tokeniser(settings),
        learner=OWN_ESTIMATOR,
        parameters=OwnEstimator(definition.estimator, definition.params or {}),
        reads_columns=definition.columns is True,
        machine_labels=definition.machine_labels,
    )


def _complete(name: str, definition: Definition, given: set[str], settings: Settings) -> Method:
    learner = find_learner(definition.learner)
    tune = Tuning(**dict(definition.tune)) if definition.tune else None
    tuned = {key for key, grid in vars(tune or Tuning()).items() if grid}
    taken = {*declared(learner.parameters), *(KERNEL if learner.has_kernels else ())}
    if foreign := sorted(((given | tuned) & {*LEARNER_KEYS, *KERNEL}) - taken):
        raise TermKernelError(f"the learner {name_of(definition.learner)} has no {foreign[0]}.")
    if definition.columns is True and not learner.has_kernels:
        raise TermKernelError(
            f"the learner {name_of(definition.learner)} has no kernels for columns."
        )
    views = define_views(definition, given | (tuned & set(KERNEL)), learner, settings)
    learner.check_views(views)
    return Method(
        name=name,
        views=views,
        tokeniser=define_tokeniser(settings),
        learner=OWN_ESTIMATOR if is_own(definition.learner) else definition.learner,
        parameters=_parameters(definition, learner, views, settings),
        threshold=definition.threshold,
        tune=tune,
        reads_columns=learner.learns_kernel_weights
        if definition.columns == "auto"
        else definition.columns,
        hashes_terms=learner.holds_weights,
        machine_labels=definition.machine_labels,
    )


def _parameters(
    definition: Definition, learner: Learner, views: Sequence[View], settings: Settings
) -> object:
    table = learner.parameters
    params = definition.params or {}
    taken = {name for view in views for own in view.own_functions for name in own.params}
    values = {key: getattr(definition, key) for key in declared(table)}
    if issubclass(table, Cost):
        values["C"] = definition.C or settings.svm.C
    if issubclass(table, Steps):
        values["without"] = tuple(sorted(set(definition.without) & set(learner.steps)))
    if issubclass(table, OwnEstimator):
        values["estimator"] = definition.learner
        values["params"] = _own_learners_params(definition.learner, params)
        taken.update(values["params"])

    known = declared(table, "params")
    left = {name: value for name, value in params.items() if name in known or name not in taken}
    if left and not known:
        raise TermKernelError(
            f"params.{min(left)}: the learner {name_of(definition.learner)} has no params, and no "
            "function of yours has such an argument."
        )
    if left:
        values |= validate(section(known), left, "params").given()
    try:
        return table(**values)
    except ValueError as error:  # the table's own check, of parameters that go together
        raise TermKernelError(f"params: {error}") from None


def _own_learners_params(function: Any, offered: Mapping[str, Any]) -> dict[str, Any]:
    """Its file loads scikit-learn, which is slow, so it is run only to share out `params`."""
    if isinstance(function, str):
        existing_file(function, "learner")
    return dict(with_params("learner", function, offered).params) if offered else {}
