"""One module per named weighting, found by its file name.

Each has `FORM`, the way in which the score becomes M by default, and `score(counts)`, which may be
given only some of the categories, unless `IS_SEPARABLE` is false. They are kept apart so that
editing one reruns only the methods that use it.
"""
