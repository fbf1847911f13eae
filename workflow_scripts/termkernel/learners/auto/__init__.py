"""AUTO's learner: a least-squares SVM with multiple kernel learning.

Start at `training.py`, which takes the steps in order. Each step has a module of its own, with its
formulas, and every constant that a definition can set is in `parameters.py`.

The kernel is a sum over the views v, with kernel weights wᵥ that add up to 1:

    K(x, y) = 1 + Σ wᵥ · Kᵥ(xᵥ, yᵥ)

For words and their parts, Kᵥ is the linear kernel xᵥ·yᵥ, so that the model needs one weight for
each term and class, and no text's terms. The other views have the RBF kernel, which at unit length
is exp(xᵥ·yᵥ - 1). A linear one is less accurate there where classes are many, so the model keeps
those views' vectors. `methods/catalogue.yaml` has the views and their starting weights, and
`methods/columns.py` those that a table adds.
"""
