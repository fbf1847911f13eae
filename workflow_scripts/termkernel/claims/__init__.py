"""How far to trust a model: from out-of-fold scores to probabilities, promises and shares."""
