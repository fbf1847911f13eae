"""Sample sizes that fit a corpus."""

MOST_RUNGS = 6


def size_ladder(pool: int, categories: int) -> list[int | str]:
    """10, 20, 50, 100 and so on, from two documents a category to well short of `all`."""
    steps = (step * 10**power for power in range(1, 9) for step in (1, 2, 5))
    rungs = [size for size in steps if 2 * categories <= size <= 0.7 * pool]
    while len(rungs) > MOST_RUNGS:
        rungs = rungs[::-2][::-1]
    return [*rungs, "all"]
