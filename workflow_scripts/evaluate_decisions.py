"""Count every cell's hits and misses against the test labels."""

from pathlib import Path

from job import run
from termkernel.experiment.cell_files import cell_of, read_decisions
from termkernel.experiment.design import read_design
from termkernel.experiment.scores import count_cell
from termkernel.io.arrays import write_tree


def main(design: Path, decisions: list[Path], scores: Path) -> None:
    experiment = read_design(design)
    write_tree(scores, [count_cell(experiment, cell_of(f), read_decisions(f)) for f in decisions])


if __name__ == "__main__":
    run(main)
