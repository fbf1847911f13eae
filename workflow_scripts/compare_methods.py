"""Put an interval on every score, and compare the methods in pairs."""

from pathlib import Path

from termkernel.corpus.documents import Corpus, read_description, read_documents
from termkernel.evaluation.comparison import compare, write_comparisons, write_intervals
from termkernel.evaluation.summary import cell_of
from termkernel.sampling.design import read_design
from termkernel.sampling.partition import duplicate_groups


def main(
    documents: Path,
    description: Path,
    design: Path,
    decisions: list[Path],
    intervals: Path,
    comparisons: Path,
    statistics: Path,
    baseline: str,
    seed: int,
) -> None:
    experiment = read_design(design)
    groups = duplicate_groups(Corpus(read_documents(documents), read_description(description)))
    files = {cell_of(path): path for path in decisions}
    comparison = compare(files, experiment, groups[experiment.test_rows], baseline, seed)
    write_intervals(intervals, comparison)
    write_comparisons(comparisons, comparison)
    comparison.write(statistics)
