"""Put an interval on every score, and compare the methods in pairs."""

from pathlib import Path

from termkernel.corpus.documents import read_documents
from termkernel.corpus.duplicates import duplicate_groups
from termkernel.evaluation.comparison import compare, write_comparisons, write_intervals
from termkernel.experiment.cell_files import cell_of
from termkernel.experiment.design import read_design


def main(
    documents: Path,
    design: Path,
    decisions: list[Path],
    intervals: Path,
    comparisons: Path,
    statistics: Path,
    baseline: str,
    seed: int,
) -> None:
    experiment = read_design(design)
    groups = duplicate_groups(document.text for document in read_documents(documents))
    files = {cell_of(path): path for path in decisions}
    comparison = compare(files, experiment, groups[experiment.test_rows], baseline, seed)
    write_intervals(intervals, comparison)
    write_comparisons(comparisons, comparison)
    comparison.write(statistics)
