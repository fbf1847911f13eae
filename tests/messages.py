"""Checks on what a message says that leave its wording free."""

import re

_SAME_SENTENCE = r"(?:(?!\. ).)*"


def says(text, *parts):
    """Whether one sentence has the parts in this order, each as whole words and numbers."""
    return bool(re.search(_SAME_SENTENCE.join(map(_whole, parts)), text))


def _whole(part):
    before = r"(?<!\w)(?<!\d[.,])" if part[0].isalnum() else ""
    after = r"(?!\w|[.,]\d)" if part[-1].isalnum() else ""
    return before + re.escape(part) + after
