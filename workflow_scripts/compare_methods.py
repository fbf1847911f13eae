"""Put an interval on every score, and compare the methods in pairs."""

from pathlib import Path

from job import run
from termkernel.experiment.cell_files import cell_of, read_decisions
from termkernel.experiment.comparison import (
    compare,
    difference_table,
    gain_part_table,
    interval_table,
    rival_table,
)
from termkernel.experiment.prepared import read_prepared
from termkernel.io.spreadsheet import write_frame


def main(
    design: Path,
    documents: Path,
    decisions: list[Path],
    intervals: Path,
    comparisons: Path,
    rivals: Path,
    gain_parts: Path,
    statistics: Path,
    baseline: str,
    measure: str,
    seed: int,
) -> None:
    experiment, texts = read_prepared(design, documents)
    cells = ((cell_of(path), read_decisions(path)) for path in decisions)
    comparison = compare(cells, experiment, texts.identities(), baseline, seed, measure)
    write_frame(intervals, interval_table(comparison))
    write_frame(comparisons, difference_table(comparison))
    write_frame(rivals, rival_table(comparison))
    write_frame(gain_parts, gain_part_table(comparison))
    comparison.write(statistics)


if __name__ == "__main__":
    run(main)
