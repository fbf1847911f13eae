"""`termkernel.agreement`."""

from typing import Any

import pandas as pd

from termkernel.claims.agreement import coder_agreement
from termkernel.data.frame_labels import read_votes
from termkernel.errors import TermKernelError
from termkernel.options import called_through

ALL_CLASSES = "(all)"


@called_through("function")
def agreement(coders: Any) -> pd.DataFrame:
    """Measure how far several coders agree on the same texts: inter-coder reliability.

    Parameters
    ----------
    coders : DataFrame
        A row for each text, and a column for each coder. A cell holds a label, a list of labels,
        or a missing value. Only the rows that two or more have labelled count.

    Returns
    -------
    DataFrame
        The row "(all)", and one for each class against the others. It counts the `texts`, and has
        the raw `agreement` of two coders, Krippendorff's `alpha` and `kappa`, each with the ends of
        its 95% interval, as in `alpha_low`. `attrs["kappa_by"]` is Cohen for two coders, and
        Fleiss for more.

    References
    ----------
    Krippendorff, "Content analysis", 2004, chapter 11.
    Cohen, "A coefficient of agreement for nominal scales", 1960.
    Fleiss, "Measuring nominal scale agreement among many raters", 1971.

    Examples
    --------
    >>> import pandas as pd
    >>> coders = pd.DataFrame({"first": list("aaaabbbb"), "second": list("aaabbbbb")})
    >>> agreement(coders).loc["(all)", ["agreement", "kappa"]].tolist()
    [0.875, 0.75]
    """
    found = coder_agreement(read_votes(coders)[0])
    if not found:
        raise TermKernelError("No row has labels from two coders.")
    rows = [found["all"], *found["classes"].values()]
    table = pd.DataFrame(
        {"texts": [row["texts"] for row in rows]},
        index=pd.Index([ALL_CLASSES, *found["classes"]], name="class"),
    )
    for name in ("agreement", "alpha", "kappa"):
        figures = pd.DataFrame([row[name] for row in rows], dtype=float)
        table[[name, f"{name}_low", f"{name}_high"]] = figures.to_numpy()
    table.attrs = {key: found[key] for key in ("coders", "kappa_by", "disputes")}
    return table
