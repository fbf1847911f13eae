"""Put an interval on every score, and compare the methods in pairs."""

from pathlib import Path

from termkernel.corpus.duplicates import duplicate_groups
from termkernel.corpus.strata import linked
from termkernel.evaluation.comparison import compare, write_comparisons, write_intervals
from termkernel.experiment.cell_files import cell_of
from termkernel.experiment.prepared import read_prepared


def main(
    corpus: list[Path],
    decisions: list[Path],
    intervals: Path,
    comparisons: Path,
    statistics: Path,
    baseline: str,
    seed: int,
) -> None:
    experiment, texts = read_prepared(corpus)
    groups = linked(duplicate_groups(texts.collection), experiment.groups)
    files = {cell_of(path): path for path in decisions}
    comparison = compare(files, experiment, groups[experiment.test_rows], baseline, seed)
    write_intervals(intervals, comparison)
    write_comparisons(comparisons, comparison)
    comparison.write(statistics)
