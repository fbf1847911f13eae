"""Read a machine's labels in a job of their own, so that new ones rerun only their cells."""

from pathlib import Path
from typing import Any

from job import run
from termkernel.data.reading import read_dataset
from termkernel.experiment.design import read_design
from termkernel.experiment.machine_labels import MachineLabels
from termkernel.io.arrays import write_tree


def main(design: Path, machine_labels: Path, reading: dict[str, Any]) -> None:
    found = MachineLabels.of(read_dataset(**reading), read_design(design))
    write_tree(machine_labels, found._asdict())


if __name__ == "__main__":
    run(main)
