"""Draw every repeat's training sample of one size."""

from pathlib import Path

from termkernel.experiment.design import read_design
from termkernel.experiment.samples import draw_samples, write_samples


def main(
    design: Path, samples: Path, size: int | str, sampling: str, repeats: int, seed: int
) -> None:
    experiment = read_design(design)
    write_samples(samples, experiment, draw_samples(experiment, size, sampling, repeats, seed))
