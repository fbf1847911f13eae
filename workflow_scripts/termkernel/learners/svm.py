"""The support vector machine with an RBF kernel, one for each category against the rest."""

from termkernel.learners.protocol import Fit, Learner, TrainingSet
from termkernel.svm.blocks import Resources
from termkernel.svm.training import train_svm


def fit(training: TrainingSet, resources: Resources, C: float) -> Fit:
    return Fit(train_svm(training.blocks, training.labels, resources, C))


LEARNER = Learner(
    fit,
    description="A support vector machine (SVM) that compares texts by {views}",
    keys=("C", "sigma", "sigma_factor"),
    slow_imports=("termkernel.svm.loops",),
)
