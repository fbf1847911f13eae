"""One module per learner, found by its file name.

Each has `fit(problem)`, which returns a machine with `decide(matrix, threads)`. They are kept
apart so that editing one reruns only the methods that use it.
"""
