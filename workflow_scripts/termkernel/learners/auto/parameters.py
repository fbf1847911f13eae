"""AUTO's constants. A definition's `params` sets any of them.

They were chosen on the training files of the public corpora, with some texts held out, and
`threshold_rise` and `multi_label_handover` on Reuters' validation split.
"""

from dataclasses import dataclass

from termkernel.parameters import (
    AT_LEAST_TWO,
    FRACTION,
    NOT_NEGATIVE,
    POSITIVE,
    PROPER_FRACTION,
    ClassNames,
    SemiSupervised,
    Steps,
    parameter,
)

Numbers = tuple[float, ...]

MOST_LANDMARK_CELLS = 150_000_000  # examples × features, which take 4 bytes each


@dataclass(frozen=True)
class Parameters(SemiSupervised, ClassNames, Steps):
    # Kernel learning
    ridge: float = parameter(0.05, POSITIVE, "λ, the regularisation, before it is learned")
    inverse_temperature: float = parameter(
        8.0, POSITIVE, "The loss's factor from decisions to logits, before it is learned"
    )
    search_examples: int = parameter(
        1000, POSITIVE, "The most examples on which kernel weights and name strength are chosen"
    )
    search_steps: int = parameter(6, POSITIVE, "The most steps of L-BFGS")
    step_scale: float = parameter(
        0.2, POSITIVE, "The size of a step in the loss's own parameters, beside one in a weight"
    )
    supervised_weights: Numbers = parameter(
        (0.15, 0.3, 0.5), FRACTION, "Kernel weights to try in turn for views with a term weighting"
    )
    supervised_folds: int = parameter(5, AT_LEAST_TWO, "The folds by which those are judged")

    # Class names
    name_strengths: Numbers = parameter(
        (1.0, 0.0, 2.0, 3.0, 4.0), NOT_NEGATIVE, "Strengths to try for a name; an example has 1"
    )
    lone_name_strength: float = parameter(
        8.0, NOT_NEGATIVE, "The strength of a name whose class has no labelled row"
    )

    # The dataless model
    handover: tuple[float, float] = parameter(
        (10.0, 60.0),
        NOT_NEGATIVE,
        "The labels beyond each class's first over which the dataless model fades out",
    )
    multi_label_handover: tuple[float, float] = parameter(
        (0.0, 10.0), NOT_NEGATIVE, "The same with several labels to a text, where it is weaker"
    )
    dataless_strength: float = parameter(2.0, POSITIVE, "The names' strength in that model")
    dataless_fractions: Numbers = parameter(
        (0.3, 0.5, 0.7, 0.8), FRACTION, "The part of the guesses in each round of its self-training"
    )
    dataless_ridge: float = parameter(3.0, POSITIVE, "Their λ")

    # Class balancing, with one label to a text
    mean_shrinkage: float = parameter(0.25, FRACTION, "The part of a class's mean to subtract")
    spread_power: float = parameter(0.5, FRACTION, "The power of a class's spread to divide by")
    least_spread: float = parameter(0.005, POSITIVE, "What is added to each class's spread")
    scale_limits: tuple[float, float] = parameter(
        (0.5, 3.0), POSITIVE, "The least and the most by which a class's decisions are scaled"
    )

    # Class balancing, with several labels to a text
    threshold_range: tuple[float, float] = parameter(
        (0.05, 0.65), FRACTION, "Where a category's threshold is sought, in steps of 0.01"
    )
    threshold_smoothing: float = parameter(
        3.0, POSITIVE, "Over how many of those steps its curve of F is smoothed"
    )
    peak_prior: float = parameter(
        10.0, POSITIVE, "The positives at which its own best threshold counts as much as the common"
    )
    height_prior: float = parameter(5.0, POSITIVE, "The same, for its own highest F")
    threshold_rise: float = parameter(
        0.7, NOT_NEGATIVE, "How far thresholds rise where more unlabelled texts get no category"
    )
    rise_prior: float = parameter(20.0, POSITIVE, "The positives at which half the rise applies")

    # Self-training
    pseudo_label_fraction: float = parameter(
        0.6, FRACTION, "The part of each class's guesses, the surest, that become examples"
    )
    pseudo_label_ridge: float = parameter(0.5, POSITIVE, "Their λ")
    least_precision: float = parameter(
        0.5, FRACTION, "With several labels to a text, the leave-one-out precision that it takes"
    )

    # Many labels
    many_examples: int = parameter(
        6000, POSITIVE, "Above this many labelled rows, it solves on explicit features"
    )
    landmarks: int = parameter(1000, POSITIVE, "The rows against which dense views are compared")
    landmark_features: int = parameter(300, POSITIVE, "The most features that are made of that")
    landmark_weight: float = parameter(0.3, POSITIVE, "A factor for those views' kernel weights")
    term_weight_power: float = parameter(
        0.25, FRACTION, "The other views' weights are evened out, by this power"
    )
    ridge_path: Numbers = parameter(
        (4.0, 1.5, 0.5, 0.15, 0.05, 0.015), POSITIVE, "The λ to try there, in turn"
    )
    class_weight_power: float = parameter(
        0.5, FRACTION, "A positive example's λ grows with this power of its class's size"
    )
    tolerance: float = parameter(
        0.07, POSITIVE, "A search ends when a pass moves an example's decisions by less"
    )
    most_passes: int = parameter(30, POSITIVE, "Or after this many passes")
    held_out_examples: int = parameter(3000, POSITIVE, "Those on which the classes are balanced")
    held_out_fraction: float = parameter(
        0.1, PROPER_FRACTION, "The largest part of the examples that is held out at once"
    )
    double_precision_rows: int = parameter(
        500, NOT_NEGATIVE, "Above this many texts, kernels are in single precision, for speed"
    )

    def __post_init__(self) -> None:
        for name in ("threshold_range", "handover", "multi_label_handover"):
            low, high = vars(self)[name]
            if low >= high:
                raise ValueError(f"{name} needs the lower end first.")
        if self.scale_limits[0] > self.scale_limits[1]:
            raise ValueError("scale_limits needs the lower end first.")
