"""RBF-kernel SVMs with supervised term weights, for text classification."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from termkernel.errors import TermKernelError
    from termkernel.model.classifier import TextClassifier
    from termkernel.notebook.compare import compare
    from termkernel.svm.classifier import TermKernelSVC, TransductiveSVC
    from termkernel.weighting.transformer import TermWeighter

__version__ = "0.1.0"
__all__ = [
    "TermKernelError",
    "TermKernelSVC",
    "TermWeighter",
    "TextClassifier",
    "TransductiveSVC",
    "compare",
]

# Imported on first use: scikit-learn takes seconds to load, and most jobs never need it.
_MODULE_OF = {
    "TermKernelError": "errors",
    "TermKernelSVC": "svm.classifier",
    "TermWeighter": "weighting.transformer",
    "TextClassifier": "model.classifier",
    "TransductiveSVC": "svm.classifier",
    "compare": "notebook.compare",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
