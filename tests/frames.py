"""What `termkernel.read` returns, in forms that are short to compare."""

import warnings

from termkernel import read


def labels(frame):
    """A list for each row, or None if the row is unlabelled."""
    return [[label] if isinstance(label, str) else label for label in frame.label]


def pairs(frame):
    """Each text, followed by its labels."""
    return [(text, *(own or ())) for text, own in zip(frame.text, labels(frame), strict=True)]


def is_single_label(frame):
    return not any(isinstance(label, list) for label in frame.label)


def notes(frame):
    return "\n".join(frame.attrs["notes"])


def read_and_warnings(*paths, **options):
    with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
        frame = read(*paths, **options)
    return frame, [str(each.message) for each in caught if issubclass(each.category, UserWarning)]
