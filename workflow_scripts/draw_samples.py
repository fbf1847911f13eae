"""Draw every repeat's training sample of one size."""

from pathlib import Path

from job import run
from termkernel.experiment.design import read_design
from termkernel.experiment.samples import draw_samples, write_samples


def main(design: Path, samples: Path, size: str, sampling: str, repeats: int, seed: int) -> None:
    experiment = read_design(design)
    wanted = int(size) if size.isdigit() else size
    write_samples(samples, experiment, draw_samples(experiment, wanted, sampling, repeats, seed))


if __name__ == "__main__":
    run(main)
