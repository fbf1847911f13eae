"""A job gets its `Method` as JSON. The types of some fields follow from the names in others."""

from typing import Any

from termkernel.config.method import Method, View
from termkernel.features.texts import restore_options
from termkernel.io.plain_data import restore
from termkernel.learners.registry import find_learner


def restore_method(plain: dict[str, Any]) -> Method:
    views = [restore(View, view | {"options": restore_options(view)}) for view in plain["views"]]
    parameters: object = restore(find_learner(plain["learner"]).parameters, plain["parameters"])
    return restore(Method, plain | {"views": views, "parameters": parameters})
