"""The one seed in the code."""

# The estimator's `random_state` replaces it in training. Where nothing is trained, as in a
# bootstrap, it makes the same data give the same figures.
USUAL_SEED = 0
