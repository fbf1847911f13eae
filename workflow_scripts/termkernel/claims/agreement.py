"""Inter-coder reliability: how far coders agree, with each other and with a model.

A code is a number for a label, or for a whole set of labels. The *agreement* is the chance that two
coders of a text gave it the same code, and

    κ = (agreement - chance) / (1 - chance)

For two coders that is Cohen's κ, whose chance follows from each coder's own shares of the codes.
For more it is Fleiss's, which pools those. Krippendorff's α, for nominal codes, is
1 - (1 - κ)(n - 1)/n for n codes in all, with a Fleiss's κ in which a text counts by its coders.

The intervals are about these coders, and not about others who might have been asked.
"""

from collections.abc import Callable, Collection, Sequence
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from termkernel.claims.intervals import LEVEL, Estimate, as_figure
from termkernel.data.classes import class_key, class_names
from termkernel.data.coders import is_disputed
from termkernel.data.dataset import Votes
from termkernel.io.notes import Notes
from termkernel.seeds import USUAL_SEED

LabelSet = tuple[str, ...]  # of class keys, sorted

NOT_CODED = -1
DRAWS = 10_000
WEIGHTS_AT_ONCE = 1_000_000


def coder_agreement(votes: Sequence[Votes]) -> dict[str, Any] | None:
    """On the texts that two coders have labelled, if there are any. `evaluate` lists the keys."""
    votes = [each for each in votes if len(each) > 1]
    if not votes:
        return None
    coders, label_sets, codes = _as_codes(votes)
    labels = (label for each in votes for _, given in each for label in given)
    classes = {}
    for name in sorted(set(class_names(labels, Notes("")).values())):
        has_class = np.array([class_key(name) in label_set for label_set in label_sets], int)
        yes_or_no = np.where(codes == NOT_CODED, NOT_CODED, has_class[codes])
        texts = int((yes_or_no == 1).any(axis=1).sum())
        classes[name] = {"texts": texts, **_figures(between_coders(yes_or_no))}
    return {
        "coders": coders,
        "kappa_by": "Cohen" if len(coders) == 2 else "Fleiss",
        "disputes": sum(map(is_disputed, votes)),
        "all": {"texts": len(votes), **_figures(between_coders(codes))},
        "classes": classes,
    }


def model_agreement(
    votes: Sequence[Votes], predicted: np.ndarray, categories: Sequence[str]
) -> dict[str, Any] | None:
    """The model against one coder, beside one coder against another, on the same texts.

    Against the majority it would look better than a coder, since a majority errs less than one.
    """
    rows = [row for row, each in enumerate(votes) if len(each) > 1]
    if not rows:
        return None
    names = np.array(categories, object)
    own = [_label_set(names[predicted[row]]) for row in rows]
    _, label_sets, codes = _as_codes([votes[row] for row in rows], own)
    code_of = {label_set: code for code, label_set in enumerate(label_sets)}
    coders = between_coders(codes)
    return {
        "texts": len(rows),
        "coders": _figures({name: coders[name] for name in ("agreement", "kappa")}),
        "model": _figures(with_coders(np.array([code_of[each] for each in own]), codes)),
    }


def _as_codes(
    votes: Sequence[Votes], more: Sequence[LabelSet] = ()
) -> tuple[list[str], list[LabelSet], np.ndarray]:
    """Return the coders, the label set of each code, and texts × coders codes."""
    coders = list(dict.fromkeys(coder for each in votes for coder, _ in each))
    column_of = {coder: column for column, coder in enumerate(coders)}
    as_set = {labels: _label_set(labels) for labels in {x for each in votes for _, x in each}}
    label_sets = sorted({*as_set.values(), *more})
    code_of = {label_set: code for code, label_set in enumerate(label_sets)}
    codes = np.full((len(votes), len(coders)), NOT_CODED)
    for row, each in enumerate(votes):
        for coder, labels in each:
            codes[row, column_of[coder]] = code_of[as_set[labels]]
    return coders, label_sets, codes


def _label_set(labels: Collection[str]) -> LabelSet:
    return tuple(sorted(set(map(class_key, labels))))


def _figures(estimates: dict[str, Estimate | None]) -> dict[str, Any]:
    return {name: as_figure(estimate) for name, estimate in estimates.items()}


class _Pairings(NamedTuple):
    """For each kind of text, what two codes are like that are drawn from two of its coders."""

    texts: np.ndarray  # how many are of that kind
    coders: np.ndarray
    agreement: np.ndarray  # the chance that the two codes are the same
    first: sparse.csr_array  # kinds × codes: the distribution of the one,
    second: sparse.csr_array  # and of the other

    def with_made_up_text(self, codes: tuple[int, int]) -> "_Pairings":
        """One more text, to which two coders gave these."""
        shares = _code_shares(np.array([codes]), self.first.shape[1])
        return _Pairings(
            texts=np.append(self.texts, 1),
            coders=np.append(self.coders, 2),
            agreement=np.append(self.agreement, codes[0] == codes[1]),
            first=sparse.vstack([self.first, shares], "csr"),
            second=sparse.vstack([self.second, shares], "csr"),
        )


# From draws × kinds weights to a value for each draw.
Statistic = Callable[[_Pairings, np.ndarray], np.ndarray]


def between_coders(codes: np.ndarray) -> dict[str, Estimate | None]:
    """`codes` is texts × coders, with two or more in each row. κ is Cohen's for two columns."""
    codes = _commonest_first(codes)
    is_cohen = codes.shape[1] == 2
    kinds, texts = np.unique(codes if is_cohen else np.sort(codes), axis=0, return_counts=True)
    width = _width(codes)
    coders = (kinds != NOT_CODED).sum(axis=1)
    shares = _code_shares(kinds, width)
    agreement = (coders * (shares**2).sum(axis=1) - 1) / (coders - 1)
    pooled = for_kappa = _Pairings(texts, coders, agreement, shares, shares)
    if is_cohen:  # each coder keeps their own habits
        first, second = (_code_shares(column, width) for column in np.hsplit(kinds, 2))
        for_kappa = pooled._replace(first=first, second=second)
    return {
        "agreement": _estimate(_raw_agreement, pooled),
        "alpha": _estimate(_alpha, pooled),
        "kappa": _estimate(_kappa, for_kappa),
    }


def with_coders(own: np.ndarray, codes: np.ndarray) -> dict[str, Estimate | None]:
    """How far one more coder, with its `own` code for each text, agrees with one of the others."""
    both = np.column_stack([own, np.sort(codes)])
    kinds, texts = np.unique(both, axis=0, return_counts=True)
    first, second = (_code_shares(part, _width(both)) for part in np.hsplit(kinds, [1]))
    pairings = _Pairings(texts, np.full(len(kinds), 2), (first * second).sum(axis=1), first, second)
    return {"agreement": _estimate(_raw_agreement, pairings), "kappa": _estimate(_kappa, pairings)}


def _raw_agreement(pairings: _Pairings, weights: np.ndarray) -> np.ndarray:
    return weights @ pairings.agreement / weights.sum(axis=1)


def _kappa(pairings: _Pairings, weights: np.ndarray) -> np.ndarray:
    """It is NaN if only one code was ever given, since chance then explains everything."""
    weights = weights / weights.sum(axis=1, keepdims=True)
    by_chance = ((weights @ pairings.first) * (weights @ pairings.second)).sum(axis=1)
    room = np.where(np.isclose(by_chance, 1, rtol=0, atol=1e-12), np.nan, 1 - by_chance)
    return (weights @ pairings.agreement - by_chance) / room


def _alpha(pairings: _Pairings, weights: np.ndarray) -> np.ndarray:
    """Fleiss's κ, but a text counts by its codes, and chance draws those without replacement."""
    codes = pairings.texts @ pairings.coders
    return 1 - (1 - _kappa(pairings, weights * pairings.coders)) * (codes - 1) / codes


def _estimate(statistic: Statistic, pairings: _Pairings) -> Estimate | None:
    """The interval is the Bayesian bootstrap's (Rubin, 1981), with one made-up text for each end.

    For the low end it is a dispute, and for the high end an agreement on the less usual code. So a
    few texts without any dispute still leave doubt, as in Clopper and Pearson's interval.
    """
    value = float(statistic(pairings, pairings.texts[None])[0])
    if np.isnan(value):
        return None
    usual, next_usual = np.argsort(-pairings.texts @ pairings.second, kind="stable")[:2]
    low = _quantile(statistic, pairings.with_made_up_text((usual, next_usual)), LEVEL / 2)
    high = _quantile(statistic, pairings.with_made_up_text((next_usual, next_usual)), 1 - LEVEL / 2)
    return Estimate(value, min(low, value), max(high, value))


def _quantile(statistic: Statistic, pairings: _Pairings, level: float) -> float:
    rng = np.random.default_rng(USUAL_SEED)
    kinds = len(pairings.texts)
    parts = min(ceil(DRAWS * kinds / WEIGHTS_AT_ONCE), DRAWS)
    weights = (rng.gamma(pairings.texts, size=(DRAWS // parts, kinds)) for _ in range(parts))
    return float(np.quantile([statistic(pairings, each) for each in weights], level))


def _commonest_first(codes: np.ndarray) -> np.ndarray:
    """Renumber them, so that a class and its opposite get the very same random draws."""
    is_coded = codes != NOT_CODED
    ranks = np.argsort(np.argsort(-np.bincount(codes[is_coded]), kind="stable"))
    return np.where(is_coded, ranks[codes], NOT_CODED)


def _code_shares(codes: np.ndarray, width: int) -> sparse.csr_array:
    """Texts × codes: the fraction of a text's coders that gave each."""
    is_coded = codes != NOT_CODED
    rows, _ = np.nonzero(is_coded)
    shares = 1 / is_coded.sum(axis=1)[rows]
    return sparse.csr_array((shares, (rows, codes[is_coded])), (len(codes), width))


def _width(codes: np.ndarray) -> int:
    """A made-up dispute takes two codes."""
    return max(int(codes.max()) + 1, 2)
