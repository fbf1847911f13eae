"""One module per learner, found by its name, so that editing one reruns only its methods.

Each has `fit(blocks, sample, resources, **parameters)`, which returns a `Machine`.
"""
