"""The page across corpora, which links to each one's report."""

from termkernel.evaluation.comparison import MAIN
from termkernel.reporting.across import Across
from termkernel.reporting.across_tables import footer, key
from termkernel.reporting.templating import render


def render_across(across: Across) -> str:
    footers = {size: footer(across, size) for size in across.sizes}
    return render("corpora.html", {}, across=across, footers=footers, key=key(across), main=MAIN)
