"""Complement naive Bayes (Rennie, Shih, Teevan and Karger, 2003)."""

import numpy as np
from scipy import sparse
from sklearn.naive_bayes import ComplementNB

from termkernel.decision import constant_decisions
from termkernel.methods.linear_machine import LinearMachine, fit_each_category, weighted
from termkernel.methods.problem import Problem


def fit(problem: Problem) -> LinearMachine:
    """Classes compete in one model if each document has one; else each stands against the rest."""
    model = ComplementNB(alpha=problem.parameters["alpha"])
    problem = problem._replace(weights=np.abs(problem.weights))  # counts cannot be negative

    def fit_one(matrix: sparse.csr_array, positive: np.ndarray) -> tuple[np.ndarray, float]:
        against, in_favour = model.fit(matrix, positive).feature_log_prob_
        return in_favour - against, 0.0

    if not (problem.single_label and len(problem.weights) == 1):
        return fit_each_category(problem, fit_one)

    model.fit(weighted(problem, 0), problem.labels.argmax(axis=1))
    coefficients = np.zeros((problem.labels.shape[1], problem.matrix.shape[1]))
    # Centring changes no ranking of the classes, and makes 0 a neutral score.
    coefficients[model.classes_] = model.feature_log_prob_ - model.feature_log_prob_.mean(axis=0)
    intercepts = constant_decisions(problem.labels)
    return LinearMachine(coefficients, intercepts, problem.weights, problem.normalize)
