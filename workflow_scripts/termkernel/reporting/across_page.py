"""The page across corpora, which links to each one's report."""

from functools import partial

from termkernel.claims.intervals import Estimate
from termkernel.io.spreadsheet import DIGITS
from termkernel.reporting.across import Across
from termkernel.reporting.across_tables import footer
from termkernel.reporting.critical_difference import draw_critical_differences, rank_key
from termkernel.reporting.figures import SCREEN_WIDTH, as_data_address
from termkernel.reporting.templating import render

PHONE_WIDTH = 3.2  # inches


def render_across(across: Across) -> str:
    draw = partial(draw_critical_differences, across, with_notes=False)
    baseline = across.first.comparison.baseline

    def score_and_gain(size: str, method: str) -> tuple[Estimate, Estimate]:
        means = across.means.loc[size].to_dict()
        return Estimate(means[method]), Estimate(means[method] - means[baseline])

    measure = across.first.comparison.measure
    sweeps = [
        sweep.chart(across.means, measure, baseline, score_and_gain) for sweep in across.first.swept
    ]
    return render(
        "corpora.html",
        across=across,
        results=across.first,
        footers={size: footer(across, size, across.first.methods) for size in across.sizes},
        wins=across.wins.set_index(["size", "method", "rival"]).to_dict("index"),
        figures=[as_data_address(draw, width) for width in (SCREEN_WIDTH, PHONE_WIDTH)],
        rank_key=rank_key(across),
        data={"sweeps": sweeps},
        main=measure,
        digits=DIGITS,
    )
