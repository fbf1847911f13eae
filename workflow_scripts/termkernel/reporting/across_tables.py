"""The table across corpora for the terminal, Markdown and LaTeX."""

from termkernel.experiment.comparison import MAIN
from termkernel.reporting.across import Across
from termkernel.reporting.escaping import latex
from termkernel.reporting.latex_table import latex_table
from termkernel.reporting.tables import (
    aligned,
    latex_key,
    latex_scores,
    markdown_table,
    title,
    wrapped,
)
from termkernel.reporting.wording import spoken, table_cell

RECORD = "Wins/ties/losses"


def footer(across: Across, size: str) -> list[list[str]]:
    """The rows under one size's scores, if it is ranked."""
    run, baseline = across.first, across.first.comparison.baseline
    if size not in across.rankings or len(run.methods) == 1:
        return []
    wins = across.wins[(across.wins["size"] == size) & (across.wins.rival == baseline)]
    records = {each.method: f"{each.wins}/{each.ties}/{each.losses}" for each in wins.itertuples()}
    ranks = across.rankings[size].ranks.map("{:.2f}".format)
    return [
        ["Mean", size, *map(table_cell, across.at(size).mean())],
        ["Mean rank", size, *(ranks.get(method, "") for method in run.methods)],
        [RECORD, size, *(records.get(method, "–") for method in run.methods)],
    ]


def grid(across: Across) -> list[list[str]]:
    rows = [["Corpus", "SampleSize", *map(across.first.label, across.first.methods)]]
    for size in across.sizes:
        scores = across.at(size).map(table_cell)
        rows += [[name, size, *row] for name, *row in scores.itertuples()] + footer(across, size)
    return rows


def key(across: Across) -> str:
    run = across.first
    sentences = [title(run)]
    if across.rankings and len(run.methods) > 1:
        baseline = run.label(run.comparison.baseline)
        sentences.append(f"{RECORD} count the corpora, against {baseline}.")
    return " ".join([*sentences, *across.footnotes])


def as_text(across: Across) -> str:
    rows = grid(across)
    lines = list(map("  ".join, aligned(rows, left=1)))
    for place in range(len(rows) - 1, 1, -1):
        starts_a_size = rows[place][1] != rows[place - 1][1]
        if starts_a_size:
            lines.insert(place, "")
    sentences = wrapped([*across.findings(), *across.cautions()])
    return "\n".join([*lines, "", *wrapped([key(across)]), "", *sentences, ""])


def as_markdown(across: Across) -> str:
    captions = " ".join(run.overview["caption"] for run in across.runs.values())
    notes = [key(across), " ".join([*across.findings(), *across.cautions()]), captions]
    return markdown_table(grid(across), filter(None, notes), left=1)


def as_latex(across: Across) -> str:
    """One table for each size, so that each fits a page."""

    def table(size: str) -> str:
        header = ["Corpus", *map(latex, map(across.first.label, across.first.methods))]
        runs = {
            name: run for name, run in across.runs.items() if size in run.comparison.scores[MAIN]
        }
        rows = [[latex(name), *latex_scores(run, size)] for name, run in runs.items()]
        below = [list(map(latex, [name, *cells])) for name, _, *cells in footer(across, size)]
        notes = [
            latex(f"Size {spoken(size)}. {key(across)}"),
            *latex_key(across.first, "in its row"),
        ]
        return latex_table([[header], rows, below], "l", [*notes, *map(latex, across.cautions())])

    return "\n".join(map(table, across.sizes))
