"""The migration of a config, be it a file, a dict in Python or the one in a run's provenance.

A config has no version, so one in the present form must come back as it is. So must whatever is
malformed, for the schema to refuse in its own words.
"""

from collections.abc import Mapping
from typing import Any

from termkernel.errors import warn

Keys = Mapping[str, Any]

FORMER_ENCODER = "Xenova/all-MiniLM-L6-v2"  # which `init` and the provenance spelt out
DENSE = ("lsi", "embedding")  # the views that `representation` could name
# Of the methods that came with termkernel, what decides the meaning of their heirs' former keys.
FORMER_CATALOGUE: dict[str, Keys] = {
    "LSI": {"representation": "lsi"},
    "LSI-sample": {"base": "LSI"},
    "EMBED": {"representation": "embedding"},
    "EMBED-LINEAR": {"base": "EMBED"},
    "HYBRID": {"normalize": True},
    "HYBRID-EMBED": {"base": "HYBRID"},
    "AUTO": {"learner": "mix", "views": ["words"]},
    "AUTO-EMBED": {"base": "AUTO"},
    "AUTO-MAX": {"base": "AUTO-EMBED"},
    "LINEAR-CHAR": {"views": ["words"]},
}
# AUTO's parameters. Each of these was a list of values to try, with the usual one first.
NOW_ONE_VALUE = {"mean_shrinkages": "mean_shrinkage", "spread_powers": "spread_power"}
GONE = (
    "departure_penalty",
    "name_penalties",
    "runaway_factor",
    "runaway_slack",
    "supervised_penalties",
)


def migrated_config(config: Any) -> Any:
    """Of all its layers together, since a definition's base may be in another file."""
    if not isinstance(config, Mapping):
        return config
    migrated = dict(config)
    if isinstance(encoder := config.get("encoder"), Mapping):
        migrated["encoder"] = _encoder_setting(encoder)
    if isinstance(definitions := config.get("definitions"), Mapping):
        migrated["definitions"] = {
            name: _definition(own, _inherited(name, definitions))
            if isinstance(own, Mapping)
            else own
            for name, own in definitions.items()
        }
    return migrated


def _encoder_setting(encoder: Keys) -> Keys:
    """`model` gave way to `models`, and left AUTO-MAX its own choice."""
    if "model" not in encoder:
        return encoder
    others = _without(encoder, "model")
    if encoder.get("models") and encoder.get("replace_auto", True):
        return others
    if encoder["model"] == FORMER_ENCODER:
        return others | {"models": []}
    return others | {"models": [encoder["model"]], "replace_auto": False}


def _inherited(name: str, definitions: Keys, heirs: tuple[str, ...] = ()) -> dict[str, Any]:
    """The keys that a definition's own were put on top of."""
    shipped = FORMER_CATALOGUE.get(name, {})
    base = _section(definitions.get(name)).get("base", shipped.get("base"))
    if not isinstance(base, str) or base in heirs:
        return dict(shipped)
    of_base = _inherited(base, definitions, (name, *heirs)) | _section(definitions.get(base))
    return of_base | dict(shipped)


def _definition(own: Keys, inherited: Keys) -> dict[str, Any]:
    migrated = _with_view(own, inherited)
    migrated = _with_views(migrated, inherited)
    migrated = _with_encoder(migrated)
    if isinstance(views := migrated.get("views"), list | tuple):
        migrated["views"] = type(views)(map(_with_encoder, views))
    if _word(own.get("learner")) == "mix":
        migrated["learner"] = "auto"
    whole = {**inherited, **own}
    if isinstance(params := own.get("params"), Mapping) and _may_be_auto(whole):
        migrated["params"] = _params(params)
    if isinstance(sweep := own.get("sweep"), Mapping):
        migrated["sweep"] = _sweep(sweep, whole)
    return migrated


def _with_view(own: Keys, inherited: Keys) -> dict[str, Any]:
    """`representation: lsi` is `view: lsi`, but only the form `product` normalised it unasked."""
    whole = {**inherited, **own}
    representation = _word(whole.get("representation"))
    normalize = whole.get("normalize", "auto")
    if representation not in DENSE:
        if _word(inherited.get("representation")) not in DENSE:
            return dict(own)
        # It goes back to terms, so it must undo what its base now says.
        return {**own, "view": whole.get("view", "words"), "normalize": normalize}

    if normalize == "auto":
        normalize = _word(whole.get("form")) == "product"
    if "representation" in own:
        return _without(own, "representation") | {"view": representation, "normalize": normalize}
    if own.keys() & {"form", "normalize"} and "view" not in whole:
        return {**own, "normalize": normalize}
    return dict(own)


def _with_views(own: Keys, inherited: Keys) -> dict[str, Any]:
    """`extra_kernels` were the views after the main one."""
    extras = own.get("extra_kernels")
    if not isinstance(extras, list | tuple):
        return dict(own)
    others = _without(own, "extra_kernels")
    whole = {**inherited, **own}
    views = whole.get("views")
    if isinstance(views, list | tuple) and views and views[0] != "main":
        return dict(own) if extras else others  # beside a list of views, only none were allowed
    return others | {"views": ["main", *(_extra_view(each, whole) for each in extras)]}


def _extra_view(extra: Any, definition: Keys) -> Any:
    if not isinstance(extra, Mapping) or "representation" not in extra:
        return extra
    view = _word(extra["representation"])
    # A view refuses the keys that have no effect on it, which an extra kernel passed over.
    idle = ["dimensions", "fit_on"] if view == "embedding" else []
    if _word(definition.get("kernel")) == "linear":
        idle.append("sigma_factor")
    return {"view": view} | _without(extra, "representation", *idle)


def _with_encoder(keys: Any) -> Any:
    """Of a definition or a view."""
    encoder = _section(_section(keys).get("encoder"))
    if "model" not in encoder:
        return keys
    models = encoder.get("models") or [encoder["model"]]
    return {**keys, "encoder": _without(encoder, "model") | {"models": models}}


def _may_be_auto(definition: Keys) -> bool:
    """With any other learner, `params` are for the user's own functions."""
    is_open = _section(definition.get("sweep")).keys() & {"base", "learner"}
    return bool(is_open) or _word(definition.get("learner")) in ("mix", "auto")


def _params(params: Keys) -> dict[str, Any]:
    migrated = {}
    for name, value in params.items():
        if name in NOW_ONE_VALUE:
            is_list = isinstance(value, list | tuple) and value
            migrated[NOW_ONE_VALUE[name]] = value[0] if is_list else value
            warn(f"params.{name} is now {NOW_ONE_VALUE[name]}, and takes only the first value.")
        elif name in GONE:
            warn(f"params.{name} has no effect, since AUTO does without it. Take it out.")
        else:
            migrated[name] = value
    return migrated


def _sweep(sweep: Keys, definition: Keys, above: str = "") -> dict[str, Any]:
    migrated = dict(sweep)
    for name, values in sweep.items():
        key = f"{above}{name}"
        if isinstance(values, Mapping):
            migrated[name] = _sweep(values, definition, f"{key}.")
            continue
        listed = values.tolist() if hasattr(values, "tolist") else values  # NumPy's
        if isinstance(listed, list | tuple | range):
            migrated[name] = [_swept_value(key, value, definition) for value in listed]
    return migrated


def _swept_value(key: str, value: Any, definition: Keys) -> Any:
    """A former value becomes a variant, so that its point keeps the name that the results have."""
    if "set" in _section(value):  # it is one already
        return value
    changes = _changes(key, value, definition)
    return value if changes == {key: value} else {"name": value, "set": changes}


def _changes(key: str, value: Any, definition: Keys) -> dict[str, Any]:
    """What it takes now to set this dotted key."""
    section, _, last = key.rpartition(".")
    if section in ("", "params") and last in (*NOW_ONE_VALUE, *GONE) and _may_be_auto(definition):
        return {"params": _params({last: value})}
    if not section:
        return _definition({key: value}, definition)
    if section.endswith("encoder") and last == "model":
        return {f"{section}.models": [value]}
    if last == "encoder":
        return {key: _with_encoder({last: value})[last]}
    if section.removeprefix("views.") in DENSE and last == "representation":
        return {f"{section}.view": value}
    return {key: value}


def _section(value: Any) -> dict[str, Any]:
    return dict(value) if isinstance(value, Mapping) else {}


def _without(keys: Keys, *names: str) -> dict[str, Any]:
    return {name: value for name, value in keys.items() if name not in names}


def _word(value: Any) -> str:
    """As the schema reads a choice."""
    return str(value).strip().casefold()
