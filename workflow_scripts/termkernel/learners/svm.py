"""The RBF SVM."""

from termkernel.svm.blocks import Block, Machine, Resources
from termkernel.svm.training import train_svm
from termkernel.views.sample import Sample


def fit(blocks: list[Block], sample: Sample, resources: Resources, C: float) -> Machine:
    return train_svm(blocks, sample.labels, resources, C)
