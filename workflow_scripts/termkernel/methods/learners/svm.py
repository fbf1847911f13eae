"""The RBF SVM."""

from termkernel.methods.problem import Problem
from termkernel.svm.classifier import TermKernelSVC
from termkernel.svm.machine import KernelMachine


def fit(problem: Problem) -> KernelMachine:
    return TermKernelSVC(**problem.svm_arguments()).fit(problem.matrix, problem.labels)._machine
