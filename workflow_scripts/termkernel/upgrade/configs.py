"""The migration of stored definitions that name parameters which AUTO has lost."""

from collections.abc import Mapping
from typing import Any

from termkernel.errors import warn

# Each was a list of values to try, with the usual one first.
NOW_ONE_VALUE = {"mean_shrinkages": "mean_shrinkage", "spread_powers": "spread_power"}
GONE = (
    "departure_penalty",
    "name_penalties",
    "runaway_factor",
    "runaway_slack",
    "supervised_penalties",
)
FORMER_PARAMS = (*NOW_ONE_VALUE, *GONE)


def migrated_params(params: Mapping[str, Any]) -> dict[str, Any]:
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


def has_former_params(keys: Mapping[str, Any]) -> bool:
    """Among a sweep's keys, whose points may then be the same method."""
    return any(key.removeprefix("params.") in FORMER_PARAMS for key in keys)
