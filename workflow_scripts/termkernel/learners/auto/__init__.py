"""AUTO's learner: a least-squares SVM with multiple kernel learning.

Start at `training.py`, which takes the steps in order. Each step has a module of its own, and every
constant is in `parameters.py`. docs/auto.md has the formulas.
"""
