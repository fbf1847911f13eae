"""An invented table of orders, in which the text and several columns each tell a part."""

import numpy as np
import pandas as pd

WORDS = [f"{a}{b}" for a in ("ba", "ke", "lo", "mu", "ri", "so") for b in ("n", "th", "x", "lly")]
COLUMNS = ["subject", "price", "shop", "member", "opened"]


def orders(count, seed=0):
    """An order is urgent if it is dear and from the north, or if its subject says so."""
    rng = np.random.default_rng(seed)

    def words(length):
        return [" ".join(rng.choice(WORDS, length)) for _ in range(count)]

    says_so = rng.random(count) < 0.2
    table = pd.DataFrame(
        {
            "subject": np.where(says_so, "hurry ", "hello ").astype(object) + words(4),
            "body": words(9),
            "price": rng.lognormal(3, 1, count).round(2),
            "shop": rng.choice(["north", "south", "west"], count, p=[0.6, 0.2, 0.2]),
            "member": rng.random(count) < 0.5,
            "opened": pd.Timestamp("2025-01-01")
            + pd.to_timedelta(rng.integers(0, 365, count), "D"),
        }
    )
    is_urgent = says_so | ((table.price > np.exp(3)) & (table.shop == "north"))
    return table, pd.Series(np.where(is_urgent, "urgent", "calm"), name="label")
