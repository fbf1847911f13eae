"""From texts to a sparse or a dense matrix.

A view is a module, found by its name, with `fit(texts, **options)` and `restore(**stored)`. Both
return a `FittedView`.
"""
