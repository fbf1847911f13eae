"""How far to trust a model, from its out-of-fold scores. Nothing here knows of kernels."""
