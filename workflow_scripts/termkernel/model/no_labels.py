"""No labels, no claims: what a model from the classes' names says in their place."""

from termkernel.confidence.abstention import fewest_labels_to_promise, percent
from termkernel.confidence.inference import FEWEST_TEXTS
from termkernel.options import option

USUAL_PROMISE = 0.9
USEFUL_LABELS = 100  # an interval for a proportion is then within ±10 points


def why_no_claims(accuracy: float | None = None) -> str:
    accuracy = accuracy or USUAL_PROMISE
    return (
        "With no labels, a model's predictions are guesses. It has no probabilities, states no "
        "expected accuracy, keeps no promise and gives no interval for a share. An accuracy and "
        f"the shares take {FEWEST_TEXTS} random labels, and about {USEFUL_LABELS} for ±10 points. "
        f"A promise of {percent(accuracy)} takes at least {fewest_labels_to_promise(accuracy):,}, "
        f"and usually several times as many. Have `suggest` draw them, with "
        f"{option('random', USEFUL_LABELS)}."
    )
