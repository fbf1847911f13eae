"""Invented mails to three teams, in which a word or two tells the team, and sometimes misleads."""

import numpy as np
import pandas as pd

WORDS = {
    "account": ["password", "login", "profile", "username", "locked", "verify", "reset", "signin"],
    "billing": ["invoice", "refund", "charge", "receipt", "payment", "price", "card", "tariff"],
    "delivery": ["parcel", "courier", "late", "depot", "tracking", "package", "van", "shipping"],
}
FILLERS = ["please", "hello", "thanks", "today", "still", "again", "about", "need", "help", "since"]
TEAMS = list(WORDS)


def mails(count, seed=0, mix=None, telling=0.75, labels=None):
    rng = np.random.default_rng(seed)
    labels = rng.choice(TEAMS, count, p=mix) if labels is None else labels

    def text(label):
        teams = [label if rng.random() < telling else rng.choice(TEAMS) for _ in range(3)]
        words = [*(rng.choice(WORDS[team]) for team in teams), *rng.choice(FILLERS, 5)]
        return " ".join(rng.permutation(words))

    return pd.DataFrame({"text": list(map(text, labels)), "label": labels})
