"""The macro F that Xiao's study reports, for comparison only."""

_TABLE = {
    20: (0.185, 0.211, 0.223, 0.197),
    100: (0.574, 0.602, 0.613, 0.593),
    250: (0.690, 0.726, 0.728, 0.717),
    500: (0.779, 0.790, 0.791, 0.788),
    1000: (0.810, 0.819, 0.820, 0.814),
    1880: (0.837, 0.855, 0.851, 0.855),
    5100: (0.830, 0.861, 0.867, 0.880),
}
PUBLISHED = {
    (method, str(size)): row[column]
    for column, method in enumerate(("T", "CW", "EW", "TS"))
    for size, row in _TABLE.items()
}
