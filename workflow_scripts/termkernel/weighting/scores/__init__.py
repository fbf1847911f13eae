"""One module per named weighting, found by its file name.

Each has `score(counts)` and `FORM`, the way in which the score becomes M by default. They are kept
apart so that editing one reruns only the methods that use it.
"""
