"""The support vector machine with an RBF kernel, one for each category against the rest."""

from termkernel.learners.protocol import Fit, Learner, TrainingSet
from termkernel.parameters import Cost
from termkernel.svm.blocks import Resources
from termkernel.svm.training import train_svm


def fit(training: TrainingSet, resources: Resources, params: Cost) -> Fit:
    return Fit(train_svm(training.blocks, training.labels, resources, params.C))


LEARNER = Learner(
    fit,
    description="A support vector machine (SVM) that compares texts by {views}",
    parameters=Cost,
    has_kernels=True,
    slow_imports=("termkernel.svm.loops",),
)
