"""The transductive SVM."""

from termkernel.errors import TermKernelError, suggest
from termkernel.methods.problem import Problem
from termkernel.svm.machine import KernelMachine
from termkernel.svm.transductive import TransductiveSVC


def fit(problem: Problem) -> KernelMachine:
    fraction = problem.parameters["positive_fraction"]
    if isinstance(fraction, dict):
        shares = dict(zip(problem.categories, problem.labels.mean(axis=0), strict=True))
        for name in fraction.keys() - shares.keys():
            raise TermKernelError(
                f"positive_fraction: no category '{name}'. {suggest(name, shares)}"
            )
        fraction = list((shares | fraction).values())
    svm = TransductiveSVC(
        **problem.svm_arguments(),
        positive_fraction=fraction,
        unlabelled_weight=problem.parameters["unlabelled_weight"],
    )
    return svm.fit(problem.matrix, problem.labels, problem.unlabelled)._machine
