"""Score one cell's decisions against the test labels."""

from pathlib import Path

from termkernel.evaluation.decisions import read_decisions
from termkernel.evaluation.metrics import score, write_scores
from termkernel.sampling.design import read_design


def main(design: Path, decisions: Path, scores: Path) -> None:
    experiment = read_design(design)
    truth = experiment.labels[experiment.test_rows]
    write_scores(scores, score(read_decisions(decisions), truth, experiment.single_label))
