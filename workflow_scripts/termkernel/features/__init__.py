"""From texts to a sparse or a dense matrix.

A view is a module, found by its name. It has a dataclass `Options` with a method `fit(texts)`, and
a function `restore(**stored)`. Both return a `FittedView`.
"""
