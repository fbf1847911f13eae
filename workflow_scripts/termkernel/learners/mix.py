"""The least-squares SVM on a mix of kernels whose shares the labels choose. See docs/auto.md."""

from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from termkernel.corpus.strata import deal
from termkernel.decision import assign, constant_decisions, sureness
from termkernel.errors import TermKernelError
from termkernel.progress import progress
from termkernel.svm.blocks import Block, Machine, Resources, number_rows
from termkernel.svm.kernel import Layout
from termkernel.svm.least_squares import Mixture, held_out_at_end, leave_one_out, solve
from termkernel.svm.margins import Margins, at_best_cuts, balanced
from termkernel.svm.shares import learn_shares
from termkernel.views.sample import Sample

MOST_FOR_SHARES = 1000
MANY = 5000  # beyond this, examples are sifted and none is guessed
MOST_AT_ONCE = 16_000  # their kernel takes 1 GB
MOST_IN_DOUBLE = 500  # single precision is twice as quick
FOLDS = 5
# Each choice with its cost, in units of the loss: the evidence that it takes.
WEIGHTED_SHARES = {0.15: 0.5, 0.3: 1, 0.5: 2}
NAME_STRENGTHS = {1.0: 0, 0.0: 0.1, 2.0: 0.1, 3.0: 0.5, 4.0: 1.1}
SUREST = 0.6  # the part of each class's guesses that self-training uses
GUESS_NOISE = 0.5
KNOWN = 0.999  # an example that others give this probability has little to teach
SIFTINGS = 5


@dataclass(frozen=True)
class Examples:
    rows: np.ndarray  # in the blocks
    targets: np.ndarray
    noise: np.ndarray

    def __getitem__(self, places: np.ndarray) -> "Examples":
        return Examples(*(values[places] for values in vars(self).values()))

    def __add__(self, other: "Examples") -> "Examples":
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Examples(*map(np.concatenate, pairs))

    def solved(self, mixture: Mixture) -> np.ndarray:
        return solve(mixture.triangle(self.rows), self.targets, self.noise)


def fit(blocks: list[Block], sample: Sample, resources: Resources, **_: Any) -> Machine:
    with threadpool_limits(1):  # threads would change the rounding
        return _Training(blocks, sample, resources).machine()


class _Training:
    """The blocks' rows are the labelled texts, the unlabelled, the rehearsed, and class names."""

    def __init__(self, blocks: list[Block], sample: Sample, resources: Resources) -> None:
        self.sample, self.verbose, labels = sample, resources.verbose, sample.labels
        self.rows = np.arange(blocks[0].matrix.shape[0])
        ends = np.cumsum([len(labels), len(sample.unlabelled.rows), len(sample.rehearsed)])
        labelled, self.unlabelled, self.rehearsed, self.name_rows = np.split(self.rows, ends)

        # Copies of a text become one example, so that leaving it out leaves them all out.
        self.example_of = number_rows(blocks[0].matrix[labelled])
        _, first, copies = np.unique(self.example_of, return_index=True, return_counts=True)
        targets = np.zeros((len(first), labels.shape[1]))
        np.add.at(targets, self.example_of, labels / copies[self.example_of, None])
        self.order = np.random.default_rng(0).permutation(len(first))
        some = self.order[:MOST_FOR_SHARES]

        layout = Layout([block._replace(matrix=block.matrix[first[some]]) for block in blocks])
        dtype = np.float32 if len(first) + len(self.unlabelled) > MOST_IN_DOUBLE else np.float64
        mixture = Mixture(blocks, layout.sigmas(len(some))[0], resources.threads, dtype)
        # Weights that have seen a row's label would carry it into that row's leave-one-out.
        usual = np.array([b.share * b.trust * (b.reweigh is None) for b in blocks])
        alone = np.eye(len(blocks))[usual > 0]
        grams = np.array([mixture.with_shares(one).gram(first[some], first[some]) for one in alone])
        if not np.isfinite(grams).all():  # LAPACK would pass it on to every decision
            raise TermKernelError("A kernel is not finite: are a view's weights or sigma extreme?")
        shares, noise, self.loss = learn_shares(
            grams, targets[some], copies[some], usual[usual > 0], sample.single_label
        )
        self.examples = Examples(first, targets, noise / copies)
        self.plain = mixture.with_shares(shares @ alone)
        self.final = self._with_weighted_views(
            self.examples[some], np.tensordot(shares.astype(dtype), grams, 1)
        )
        self.names = self._names(self.examples[some], noise)

    def machine(self) -> Machine:
        """Too many examples for one kernel matrix are solved in parts, which are averaged."""
        kept, of_known = self._sifted()
        labels, count = self.sample.labels, -(-len(kept) // MOST_AT_ONCE)
        parts = [kept[start::count] for start in range(count)]  # the later ones are harder
        solved = map(self._solved, progress(parts, "Solving", wanted=self.verbose))
        sums = reduce(lambda these, those: tuple(map(np.add, these, those)), solved)
        plain, dual, held_out, rehearsal, unlabelled = (each / count for each in sums)
        held_out = (count * held_out + of_known)[self.example_of]  # a row is in one part or none
        margins = self._margins(held_out, unlabelled)
        # Labels that stand alone and are mostly called in error would only be called more often.
        called = margins(held_out) > 0
        sound = self.sample.single_label or 2 * (called & labels).sum() >= called.sum()
        if sound and len(unlabelled) and len(self.order) <= MANY:
            examples = self.examples[self.order] + self.names
            if self.final is not self.plain:
                unlabelled = self.final.decide(self.unlabelled, examples.rows, dual[examples.rows])
            examples += _surest(self.unlabelled, margins(unlabelled), self.sample.single_label)
            dual[examples.rows] = own = examples.solved(self.final)
            if self.sample.single_label:
                unlabelled = self.final.decide(self.unlabelled, examples.rows, own)
                margins = self._margins(held_out, unlabelled)

        constants = constant_decisions(labels)
        rehearsal = margins.left_out(rehearsal, labels[self.sample.rehearsed])
        scales, offsets, _ = margins = Margins(
            margins.scales * (constants == 0), np.where(constants, constants, margins.offsets)
        )
        differs = not np.array_equal(plain, dual)
        return replace(
            self.final.machine(dual * scales, offsets),
            held_out=margins(held_out),
            rehearsal=np.where(constants, constants, rehearsal),
            witness=self.plain.machine(plain * scales, offsets) if differs else None,
        )

    def _sifted(self) -> tuple[np.ndarray, np.ndarray]:
        """Go through many examples in growing batches, and drop those that are known already.

        Return the others, and the decisions for the dropped ones, which are held out of it all.
        """
        of_known = np.zeros_like(self.examples.targets)
        if len(self.order) <= MANY:
            return self.order, of_known
        # A judge drops its own neighbours, and then fares too badly when it is left out.
        no_judge = np.isin(self.order, self.example_of[self.sample.rehearsed])
        order = self.order[np.argsort(no_judge, kind="stable")]
        starts = np.geomspace(MOST_FOR_SHARES, len(order), SIFTINGS, endpoint=False).round()
        kept, *batches = np.split(order, np.unique(starts.astype(int).clip(max=sum(~no_judge))))
        for batch in progress(batches, "Sifting", wanted=self.verbose):
            judges, judged = self.examples[kept[:MANY]], self.examples[batch]
            decisions = self.plain.decide(judged.rows, judges.rows, judges.solved(self.plain))
            known = self.loss(decisions, judged.targets)[0] < -np.log(KNOWN)
            kept, of_known[batch[known]] = np.r_[kept, batch[~known]], decisions[known]
        return kept, of_known

    def _solved(self, part: np.ndarray) -> tuple[np.ndarray, ...]:
        """The plain and the final α; the plain decisions: held out, rehearsed and unlabelled."""
        examples, classes = self.examples[part] + self.names, self.sample.labels.shape[1]
        rows, (plain, final) = examples.rows, np.zeros((2, len(self.rows), classes))
        solution = leave_one_out(self.plain.triangle(rows), examples.targets, examples.noise)
        held_out, place_of = np.zeros_like(self.examples.targets), np.full(len(self.order), -1)
        held_out[part], place_of[part] = solution.held_out[: len(part)], np.arange(len(part))
        kernels = self.plain.gram(self.rehearsed, rows)
        rehearsal = kernels @ solution.dual
        places = place_of[self.example_of[self.sample.rehearsed]]
        if (inside := places >= 0).any():
            rehearsal[inside] -= solution.own_parts(places[inside], kernels[inside])
        plain[rows] = solution.dual
        del solution, kernels  # or two kernel matrices would be in memory at once
        final[rows] = plain[rows] if self.final is self.plain else examples.solved(self.final)
        unlabelled = self.plain.decide(self.unlabelled, rows, plain[rows])
        return plain, final, held_out, rehearsal, unlabelled

    def _margins(self, held_out: np.ndarray, unlabelled: np.ndarray) -> Margins:
        labels = self.sample.labels
        if self.sample.single_label:
            examples = (self.examples + self.names).targets.sum(axis=0)
            return balanced(held_out, labels, unlabelled, examples)
        return at_best_cuts(
            held_out, labels, unlabelled, 1 - len(labels) / len(self.sample.pool.rows)
        )

    def _with_weighted_views(self, some: Examples, plain: np.ndarray) -> Mixture:
        """Choose their share with weights that were fitted without the fold that is judged."""
        blocks = self.plain.blocks
        weighted = np.array([bool(block.reweigh) for block in blocks], float)
        rng = np.random.default_rng(0)
        fold_of = deal(some.targets > 0, some.rows, [1 / FOLDS] * FOLDS, rng)
        if not (weighted.any() and fold_of.any()):
            return self.plain
        weighted /= weighted.sum()
        folds = []
        for judged in (fold_of == fold for fold in np.unique(fold_of)):
            others = np.flatnonzero(~np.isin(self.example_of, self.example_of[some.rows[judged]]))
            refitted = [b._replace(weights=b.reweigh(others)) if b.reweigh else b for b in blocks]
            order = np.argsort(judged, kind="stable")
            ordered, before = some[order], plain.take(order, 0).take(order, 1)
            marked = replace(self.plain, blocks=refitted).with_shares(weighted)
            change = marked.gram(ordered.rows, ordered.rows) - before
            folds.append((ordered, before, change, judged.sum()))

        share, least = 0.0, self._held_out_loss(some, plain.copy(), len(some.rows))
        for more, cost in WEIGHTED_SHARES.items():
            loss = cost + sum(
                self._held_out_loss(ordered, before + more * change, count)
                for ordered, before, change, count in folds
            )
            if loss >= least:
                break
            share, least = more, loss
        shares = (1 - share) * np.array([block.share for block in blocks]) + share * weighted
        return self.plain.with_shares(shares) if share else self.plain

    def _names(self, some: Examples, noise: float) -> Examples:
        """Each name is one more example of its class, as strong as leave-one-out finds it to be."""
        rows, classes = self.name_rows, some.targets.shape[1]

        def names(strength: float) -> Examples:
            targets = 1 / classes + strength * (np.eye(len(rows), classes) - 1 / classes)
            return Examples(rows, targets, np.full(len(rows), noise))

        def loss(strength: float) -> float:
            found = self._held_out_loss(names(strength) + some, gram.copy(), len(some.rows))
            return found + NAME_STRENGTHS[strength]

        if not len(rows):
            return names(0)
        gram = self.plain.gram(*[np.r_[rows, some.rows]] * 2)
        return names(min(NAME_STRENGTHS, key=loss))

    def _held_out_loss(self, examples: Examples, gram: np.ndarray, last: int) -> float:
        decisions = held_out_at_end(gram, examples.targets, examples.noise, last)
        return self.loss(decisions, examples.targets[-last:])[0].sum()


def _surest(rows: np.ndarray, margins: np.ndarray, single_label: bool) -> Examples:
    """Self-training takes the same part of each class's guesses, so that none is crowded out."""
    guesses = assign(margins, single_label)
    order = np.argsort(-sureness(margins, single_label), kind="stable")
    classes = np.where(guesses.any(axis=1), margins.argmax(axis=1), -1)[order]
    ranked = (order[classes == each] for each in np.unique(classes))
    sure = np.concatenate([members[: int(SUREST * len(members))] for members in ranked])
    return Examples(rows[sure], guesses[sure], np.full(len(sure), GUESS_NOISE))
