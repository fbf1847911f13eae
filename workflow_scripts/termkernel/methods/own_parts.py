"""Which of the user's own functions gets which of a definition's `params`."""

import json
from collections.abc import Mapping
from typing import Any

from termkernel.errors import TermKernelError
from termkernel.own_function import OwnFunction
from termkernel.plugins import existing_file


def check_plain(params: Mapping[str, Any]) -> None:
    """They go into a job's param and into a model file."""
    for name, value in params.items():
        try:
            json.dumps(value)
        except TypeError:
            raise TermKernelError(
                f"params.{name}: {value!r} is no number, text, list or section."
            ) from None


def params_for(role: str, function: Any, offered: Mapping[str, Any]) -> dict[str, Any]:
    """Those that the function has an argument for. Its file is run only if there are any."""
    own = OwnFunction(role, function)
    taken = {name: value for name, value in offered.items() if own.takes(name)}
    if isinstance(function, str):
        existing_file(function, role)
        check_plain(taken)
    return taken
