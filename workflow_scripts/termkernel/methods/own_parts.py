"""Which of the user's own functions gets which of a definition's `params`."""

import json
from collections.abc import Mapping
from typing import Any

from termkernel.errors import TermKernelError
from termkernel.own_function import OwnFunction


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
    """Those that the function has an argument for. Its file is run, so a fault shows at once."""
    taken = OwnFunction(role, function).accepted(offered)
    if isinstance(function, str):
        check_plain(taken)
    return taken
