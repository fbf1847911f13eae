"""The table across corpora for the terminal, Markdown and LaTeX."""

from itertools import groupby

from termkernel.reporting.across import Across
from termkernel.reporting.escaping import latex
from termkernel.reporting.latex_table import latex_table
from termkernel.reporting.paper_tables import key_to_marks, marked
from termkernel.reporting.tables import fitting, markdown_table, title, wrapped
from termkernel.reporting.wording import spoken, table_cell

RECORD = "Wins/ties/losses"


def footer(across: Across, size: str, methods: list[str]) -> list[list[str]]:
    """The rows under one size's scores, if it is ranked."""
    run, baseline = across.first, across.first.comparison.baseline
    if size not in across.rankings or len(run.methods) == 1:
        return []
    wins = across.wins[(across.wins["size"] == size) & (across.wins.rival == baseline)]
    records = {each.method: f"{each.wins}/{each.ties}/{each.losses}" for each in wins.itertuples()}
    ranks = across.rankings[size].ranks.map("{:.2f}".format)
    return [
        ["Mean", size, *map(table_cell, across.at(size)[methods].mean())],
        ["Mean rank", size, *(ranks.get(method, "") for method in methods)],
        [RECORD, size, *(records.get(method, "–") for method in methods)],
    ]


def grid(across: Across, methods: list[str]) -> list[list[str]]:
    rows = [["Corpus", "SampleSize", *map(across.first.label, methods)]]
    for size in across.sizes:
        scores = across.at(size)[methods].map(table_cell)
        rows += [[name, size, *row] for name, *row in scores.itertuples()]
        rows += footer(across, size, methods)
    return rows


def key(across: Across) -> str:
    run = across.first
    sentences = [title(run)]
    if across.rankings and len(run.methods) > 1:
        baseline = run.label(run.comparison.baseline)
        sentences.append(f"{RECORD} count the corpora, against {baseline}.")
    return " ".join([*sentences, *across.footnotes])


def _left_out(across: Across) -> list[str]:
    """For a table of the featured methods."""
    count = len(across.first.methods)
    note = f"Of a sweep, only the best point is shown; ranks are among all {count} methods."
    return [note] if len(across.featured) < count else []


def as_text(across: Across) -> str:
    header, *rows = grid(across, across.featured)
    lines = []
    for _, of_size in groupby(rows, lambda row: row[1]):
        lines += [*fitting([header, *of_size], left=1), ""]
    sentences = wrapped([*across.findings(), *across.cautions()])
    return "\n".join([*lines, *wrapped([key(across), *_left_out(across)]), "", *sentences, ""])


def as_markdown(across: Across) -> str:
    captions = " ".join(run.overview["caption"] for run in across.runs.values())
    notes = [key(across), " ".join([*across.findings(), *across.cautions()]), captions]
    return markdown_table(grid(across, across.first.methods), filter(None, notes), left=1)


def as_latex(across: Across) -> str:
    """One table for each size, so that each fits a page."""
    methods = across.featured

    def table(size: str) -> str:
        header = ["Corpus", *map(latex, map(across.first.title, methods))]
        runs = {
            name: run for name, run in across.runs.items() if size in run.comparison.main_scores
        }
        rows = [[latex(name), *marked(run, size, methods)] for name, run in runs.items()]
        below = [
            list(map(latex, [name, *cells])) for name, _, *cells in footer(across, size, methods)
        ]
        notes = [
            latex(f"Size {spoken(size)}. {key(across)}"),
            *_left_out(across),
            *key_to_marks(across.first, "in its row"),
        ]
        return latex_table([[header], rows, below], "l", [*notes, *map(latex, across.cautions())])

    return "\n".join(map(table, across.sizes))
