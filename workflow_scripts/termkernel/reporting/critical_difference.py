"""The figure of mean ranks over corpora, with the methods joined that cannot be told apart."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from termkernel.experiment.ranking import Ranking
from termkernel.reporting.across import Across
from termkernel.reporting.figures import NARROW, annotated_figure
from termkernel.reporting.palette import looks
from termkernel.reporting.wording import spoken

LEAST_AXIS = 1.2  # inches, between the two columns of names


def rank_key(across: Across) -> str:
    """It explains only what is drawn."""
    rankings = across.rankings.values()
    sentences = [f"Mean rank by {across.first.measure_name}; 1 is the best."]
    is_pair = len(across.first.methods) == 2
    if any(map(_joined, rankings)):
        test = "the sign test" if is_pair else "Friedman's test, then Nemenyi's"
        sentences.append(f"A thick line joins methods that do not differ at 5% ({test}).")
    if any(map(_critical, rankings)):
        sentences.append("CD is the critical difference.")
    if is_pair and across.is_tested:
        sentences.append("The sign test leaves out the corpora on which the two methods tie.")
    return " ".join(sentences)


def draw_critical_differences(across: Across, width: float, with_notes: bool = True) -> Figure:
    rankings = across.rankings
    notes = [*across.cautions(), *across.footnotes] if with_notes else []
    if not rankings or len(across.first.methods) == 1:
        return annotated_figure(width, 0.1, ["There is nothing to rank.", *notes])
    if with_notes:
        notes.insert(0, rank_key(across))
    rows = [_top(ranking) + (len(ranking.ranks) + 1) // 2 + 3.5 for ranking in rankings.values()]
    row_height = 0.13 if width < NARROW else 0.2
    letters = max(len(across.first.title(method)) for method in across.first.methods) + len(
        "  00.00"
    )
    letter_width = 0.055 if width < NARROW else 0.07
    width = max(width, 2 * letters * letter_width + LEAST_AXIS)
    figure = annotated_figure(width, sum(rows) * row_height, notes)
    panels = figure.subplots(len(rows), squeeze=False, height_ratios=rows)[:, 0]
    for axes, (size, ranking) in zip(panels, rankings.items(), strict=True):
        title = f"Size {spoken(size)}, {ranking.corpora} corpora"
        if ranking.p_value is None:
            title += ", too few for a test"
        axes.set_title(title, loc="center")
        _panel(axes, ranking, across)
    return figure


def _joined(ranking: Ranking) -> list[list[str]]:
    return [group for group in ranking.groups if group[1:] and ranking.p_value is not None]


def _critical(ranking: Ranking) -> float | None:
    """Nemenyi's test follows only where Friedman's finds a difference."""
    applies = ranking.is_significant and len(ranking.ranks) > 2
    return ranking.critical_difference if applies else None


def _top(ranking: Ranking) -> float:
    """In rows below the axis: where the names begin."""
    return 1 + 0.45 * len(_joined(ranking))


def _panel(axes: Axes, ranking: Ranking, across: Across) -> None:
    ranks = ranking.ranks
    count = len(ranking.ranks)
    look = looks(across.first.methods)
    half = (count + 1) // 2
    margin = 0.04 * (count - 1)
    for place, (method, mean) in enumerate(ranks.items()):
        left = place < half
        x = 1 - margin if left else count + margin
        y = _top(ranking) + min(place, count - 1 - place)
        axes.plot([mean, mean, x], [0, y, y], color=look[method].colour, clip_on=False)
        name = across.first.title(method)
        text = f"{name}  {mean:.2f} " if left else f" {mean:.2f}  {name}"
        axes.text(x, y, text, ha="right" if left else "left", va="center")
    for row, group in enumerate(_joined(ranking), 1):
        ends = [ranks[group[0]] - margin / 3, ranks[group[-1]] + margin / 3]
        axes.plot(ends, [0.45 * row] * 2, color="0.25", linewidth=3, solid_capstyle="butt")
    bottom = _top(ranking) + half
    if critical := _critical(ranking):
        axes.plot([1, min(1 + critical, count)], [bottom] * 2, "|-", color="0.4", clip_on=False)
        axes.text(1 - margin, bottom, f"CD  {critical:.2f} ", ha="right", va="center", color="0.4")
    axes.set(xlim=(1 - margin, count + margin), ylim=(bottom + 0.5, 0), yticks=[])
    axes.set_xticks(range(1, count + 1, 1 if count < 12 else count // 5))
    axes.xaxis.tick_top()
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines.top.set(visible=True, bounds=(1, count))
