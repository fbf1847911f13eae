"""RBF-kernel SVMs with supervised term weights, for text classification."""

__version__ = "0.1.0"
