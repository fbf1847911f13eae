"""Text classification from few labels, with SVMs whose kernel follows the labels."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from termkernel.api.agreeing import agreement
    from termkernel.api.checking import check
    from termkernel.api.comparing import compare
    from termkernel.api.estimating import estimate
    from termkernel.api.evaluating import evaluate
    from termkernel.api.explaining import explain
    from termkernel.api.project import Project, init
    from termkernel.api.reading import read
    from termkernel.api.suggesting import suggest
    from termkernel.errors import TermKernelError
    from termkernel.model.estimator import TermKernelClassifier
    from termkernel.svm.classifier import TermKernelSVC, TransductiveSVC
    from termkernel.weighting.transformer import TermWeighter

__version__ = "0.1.0"
__all__ = [
    "Project",
    "TermKernelClassifier",
    "TermKernelError",
    "TermKernelSVC",
    "TermWeighter",
    "TransductiveSVC",
    "agreement",
    "check",
    "compare",
    "estimate",
    "evaluate",
    "explain",
    "init",
    "read",
    "suggest",
]

# Imported on first use: scikit-learn takes seconds to load, and most jobs never need it.
_MODULE_OF = {
    "Project": "api.project",
    "TermKernelClassifier": "model.estimator",
    "TermKernelError": "errors",
    "TermKernelSVC": "svm.classifier",
    "TermWeighter": "weighting.transformer",
    "TransductiveSVC": "svm.classifier",
    "agreement": "api.agreeing",
    "check": "api.checking",
    "compare": "api.comparing",
    "estimate": "api.estimating",
    "evaluate": "api.evaluating",
    "explain": "api.explaining",
    "init": "api.project",
    "read": "api.reading",
    "suggest": "api.suggesting",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
