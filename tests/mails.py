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

    def one_of(choices):
        return choices[rng.integers(len(choices))]

    def text(label):
        teams = [label if rng.random() < telling else one_of(TEAMS) for _ in range(3)]
        words = [*(one_of(WORDS[team]) for team in teams), *(one_of(FILLERS) for _ in range(5))]
        rng.shuffle(words)
        return " ".join(words)

    return pd.DataFrame({"text": list(map(text, labels)), "label": labels})
