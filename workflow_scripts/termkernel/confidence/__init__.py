"""How far to trust a model, from its held-out decisions. Nothing here knows of kernels."""
