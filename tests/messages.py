"""Checks on what a message says that leave its wording free."""

import re

_SAME_SENTENCE = r"(?:(?!\. ).)*"


def says(text, *parts):
    """Whether one sentence has the parts in this order, each as whole words and numbers.

    >>> said = "Read 1,120 labelled texts in 4 classes. Skipped 2.5% of the rows."
    >>> says(said, "1,120 labelled", "4 classes")
    True
    >>> says(said, "120 labelled"), says(said, "Skipped 2"), says(said, "label")
    (False, False, False)
    >>> says(said, "4 classes", "1,120"), says(said, "4 classes", "Skipped")
    (False, False)
    """
    return bool(re.search(_SAME_SENTENCE.join(map(_whole, parts)), text))


def _whole(part):
    before = r"(?<!\w)(?<!\d[.,])" if part[0].isalnum() else ""
    after = r"(?!\w|[.,]\d)" if part[-1].isalnum() else ""
    return before + re.escape(part) + after
