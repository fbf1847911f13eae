"""AUTO's steps, in order.

1. Kernel learning weights the views' kernels: first the label-free views, then the supervised ones.
2. Class names, if there are any, join the examples.
3. The least-squares SVM is solved.
4. Class balancing turns its decisions into margins.
5. Self-training adds the surest guesses on unlabelled texts, solves again, and with one label to a
   text balances again.
6. With class names and few labels, the dataless model is blended in. With no labels or very few it
   is the whole model, and whatever leave-one-out would choose keeps its starting value.

With many labels, step 3 solves on explicit features, and step 4 is the last.

Supervised views and steps 5 and 6 would carry a row's label back to that row. So the out-of-fold
decisions come from a model without those, which is returned too, as the calibration model.
Only the scale and offset of each class, which make margins of them, are those of step 5.
Those, the kernel weights and λ are a few numbers that were chosen with every label.
"""

from dataclasses import replace

import numpy as np

from termkernel.decision import CERTAIN, constant_decisions
from termkernel.errors import TermKernelError
from termkernel.learners.auto.class_balancing import (
    MarginScale,
    balance_by_background,
    balance_competing_classes,
    tune_thresholds,
)
from termkernel.learners.auto.class_names import (
    choose_strengths,
    dataless_weight,
    name_examples,
    train_dataless,
)
from termkernel.learners.auto.kernel_learning import (
    Hyperparameters,
    Objective,
    add_supervised_views,
    learn_hyperparameters,
    starting_point,
)
from termkernel.learners.auto.loss import CrossEntropy
from termkernel.learners.auto.parameters import Parameters
from termkernel.learners.auto.primal import HeldOut, solve_in_primal
from termkernel.learners.auto.self_training import is_precise_enough, pseudo_label
from termkernel.learners.auto.solving import (
    DistinctTexts,
    Examples,
    Expansion,
    Kernels,
    Problem,
    means_of_copies,
)
from termkernel.learners.protocol import Fit, OutOfFold, TrainingSet
from termkernel.svm.blocks import Resources
from termkernel.svm.kernel import Layout
from termkernel.svm.least_squares import KernelSum, members_of


def train(training: TrainingSet, resources: Resources, params: Parameters) -> Fit:
    """`without` names the steps to leave out. Class names are left out by having no rows."""
    texts = DistinctTexts.of(training)
    shuffled = np.random.default_rng(training.seed).permutation(len(texts.rows))
    search_subset = shuffled[: params.search_examples]

    dataless = dataless_weight(training, texts, params)
    names_lead = dataless == 1
    learn = "kernel_learning" not in params.without and not names_lead
    kernels, ridge, loss = _choose_kernels(training, texts, search_subset, resources, params, learn)
    examples = texts.as_examples(ridge)
    strengths: np.ndarray | float = params.dataless_strength
    if not names_lead:
        searched = examples.take(search_subset)
        strengths = choose_strengths(training, searched, kernels.label_free, ridge, loss, params)
    names = name_examples(training, strengths, ridge)

    if training.is_large:
        return _train_large(training, texts, kernels.final, names, resources, params)

    calibration_examples = texts.example_of[training.calibration_sources]
    problem = Problem(kernels, examples, names, training.rows, calibration_examples)
    solved = problem.solve(shuffled)

    leave_one_out = solved.leave_one_out[texts.example_of]

    class_sizes = examples.followed_by(names).targets.sum(axis=0)

    def balanced(unlabelled: np.ndarray) -> MarginScale:
        """With these decisions for the unlabelled rows."""
        if "class_balancing" in params.without:
            return MarginScale.unbalanced(len(training.categories))
        if names_lead:
            decisions = np.vstack([leave_one_out, unlabelled])
            return balance_by_background(decisions, training.single_label, params)
        return _balance(training, leave_one_out, training.labels, unlabelled, class_sizes, params)

    to_margins = balanced(solved.unlabelled)
    dual = solved.final_dual
    may_self_train = "self_training" not in params.without and not names_lead
    if may_self_train and _can_self_train(training, to_margins(leave_one_out), params):
        known = examples.take(shuffled).followed_by(names)
        dual = _self_trained(training, kernels.final, known, dual, to_margins, params)
        if training.single_label:
            to_margins = balanced(_decide_unlabelled(training, kernels.final, dual))
    if not len(names):  # a name makes its class predictable without any labelled row
        to_margins = to_margins.with_constants(constant_decisions(training.labels))

    final = Expansion.of(dual, to_margins)
    if dataless:
        from_names = train_dataless(training, examples, kernels.final, params)
        final = final.blended(from_names, dataless)

    label_free = Expansion.of(solved.label_free_dual, to_margins)
    calibration_model = None
    if len(examples) and not np.array_equal(label_free.coefficients, final.coefficients):
        calibration_model = kernels.label_free.machine(*label_free)
    calibration = _calibration_margins(training, texts, solved.calibration, to_margins)
    return Fit(
        predictor=kernels.final.machine(*final),
        out_of_fold=OutOfFold(to_margins(leave_one_out), calibration, calibration_model),
        kernel_weights=kernels.final.kernel_weights,
    )


def _train_large(
    training: TrainingSet,
    texts: DistinctTexts,
    kernel: KernelSum,
    names: Examples,
    resources: Resources,
    params: Parameters,
) -> Fit:
    """The calibration rows serve class balancing too. If there are none, it draws its own."""
    rows, sources = training.rows.calibration, training.calibration_sources
    if not len(rows):
        rows = sources = np.random.default_rng(training.seed + 1).permutation(texts.rows)[
            : params.held_out_examples
        ]
    held_out = HeldOut(rows, texts.example_of[sources])
    examples = texts.as_examples(ridge=1).followed_by(replace(names, ridge=np.ones(len(names))))
    aims = examples.targets
    if training.soft_labels is not None:
        aims = np.vstack([means_of_copies(training.soft_labels, texts.example_of), names.targets])
    solution = solve_in_primal(
        kernel, examples, aims, held_out, training.single_label, params, resources, training.seed
    )

    to_margins = MarginScale.unbalanced(len(training.categories))
    if "class_balancing" not in params.without:
        # The classes' weights have done the work of taking a part of each one's mean away.
        params = replace(params, mean_shrinkage=0)
        unlabelled = solution.decide(training.rows.unlabelled)
        class_sizes = examples.targets.sum(axis=0)
        to_margins = _balance(
            training,
            solution.out_of_fold,
            training.labels[sources],
            unlabelled,
            class_sizes,
            params,
        )
    if not len(names):
        to_margins = to_margins.with_constants(constant_decisions(training.labels))
    of_calibration_rows = solution.out_of_fold[: len(training.rows.calibration)]
    calibration = _calibration_margins(training, texts, of_calibration_rows, to_margins)
    return Fit(
        predictor=solution.feature_map.machine(*Expansion.of(solution.weights, to_margins)),
        out_of_fold=OutOfFold(None, calibration, left_out_fraction=solution.left_out_fraction),
        kernel_weights=solution.feature_map.kernel.kernel_weights,
    )


def _choose_kernels(
    training: TrainingSet,
    texts: DistinctTexts,
    search_subset: np.ndarray,
    resources: Resources,
    params: Parameters,
    learn: bool,
) -> tuple[Kernels, float, CrossEntropy]:
    """Return the kernels, λ and the fitted loss, as chosen on the `search_subset` of the texts."""
    blocks = training.blocks
    rows = texts.rows[search_subset]
    typical = rows if len(rows) else training.rows.unlabelled[: params.search_examples]
    sigmas = Layout([block.take(typical) for block in blocks]).sigmas(len(typical))[0]
    are_many = len(texts.rows) + len(training.rows.unlabelled) > params.double_precision_rows
    kernel = KernelSum(blocks, sigmas, resources.threads, np.float32 if are_many else np.float64)

    is_label_free = np.array([refit is None for refit in training.refit_term_weights])
    is_label_free &= training.trust > 0
    each_alone = np.eye(len(blocks))[is_label_free]
    grams = np.array([kernel.with_kernel_weights(one).gram(rows, rows) for one in each_alone])
    if not np.isfinite(grams).all():  # LAPACK would pass it on to every decision
        raise TermKernelError("A kernel is not finite: are a view's weights or sigma extreme?")

    start = starting_point((kernel.kernel_weights * training.trust)[is_label_free], params)
    chosen = Hyperparameters.at(start, training.single_label)
    if learn:
        targets = texts.targets[search_subset]
        copies = texts.copies[search_subset]
        groups = members_of(texts.groups[search_subset])
        objective = Objective(start, grams, targets, copies, training.single_label, groups)
        chosen = learn_hyperparameters(objective, params)
    label_free = final = kernel.with_kernel_weights(chosen.kernel_weights @ each_alone)
    if learn and not training.is_large:
        gram = np.tensordot(chosen.kernel_weights.astype(kernel.dtype), grams, 1)
        examples = texts.as_examples(chosen.ridge).take(search_subset)
        final = add_supervised_views(
            label_free, gram, examples, texts.example_of, training, chosen.loss, params
        )
    return Kernels(label_free, final), chosen.ridge, chosen.loss


def _balance(
    training: TrainingSet,
    out_of_fold: np.ndarray,
    labels: np.ndarray,
    unlabelled: np.ndarray,
    class_sizes: np.ndarray,
    params: Parameters,
) -> MarginScale:
    """From the decisions for some rows with these `labels`, and for the `unlabelled` ones."""
    if training.single_label:
        decisions = np.vstack([out_of_fold, unlabelled])
        return balance_competing_classes(decisions, labels.sum(axis=0) > 0, class_sizes, params)
    fraction = 1 - len(training.labels) / training.pool_size
    are_least_squares = not training.is_large
    return tune_thresholds(out_of_fold, labels, unlabelled, fraction, params, are_least_squares)


def _can_self_train(training: TrainingSet, leave_one_out: np.ndarray, params: Parameters) -> bool:
    if not len(training.rows.unlabelled):
        return False
    return training.single_label or is_precise_enough(leave_one_out, training.labels, params)


def _self_trained(
    training: TrainingSet,
    kernel: KernelSum,
    examples: Examples,
    dual: np.ndarray,
    to_margins: MarginScale,
    params: Parameters,
) -> np.ndarray:
    """Return the `dual` coefficients as they are once the surest guesses are examples too."""
    rows = training.rows.unlabelled
    margins = to_margins(_decide_unlabelled(training, kernel, dual))
    examples = examples.followed_by(pseudo_label(rows, margins, training.single_label, params))
    return kernel.spread(examples.rows, examples.dual_coefficients(kernel))


def _decide_unlabelled(training: TrainingSet, kernel: KernelSum, dual: np.ndarray) -> np.ndarray:
    support = np.flatnonzero(dual.any(axis=1))
    return kernel.decide(training.rows.unlabelled, support, dual[support])


def _calibration_margins(
    training: TrainingSet, texts: DistinctTexts, decisions: np.ndarray, to_margins: MarginScale
) -> np.ndarray:
    labels = training.labels[training.calibration_sources]
    examples = texts.example_of[training.calibration_sources]
    # With many labels, whole folds are left out, and those have the mix of all the rows.
    left_out = labels if training.is_large else texts.class_sizes_in_groups[examples]
    margins = to_margins.for_left_out_rows(decisions, left_out)
    if len(training.rows.class_names) and not training.has_class_list:
        # Without its only text a class would be unknown, name and all, as some new texts' are.
        has_one_text = (texts.targets > 0).sum(axis=0) == 1
        margins[labels & has_one_text] = -CERTAIN
    return margins
