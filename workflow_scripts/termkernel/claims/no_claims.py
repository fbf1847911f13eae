"""What is said in place of a claim that the labels cannot bear."""

from termkernel.claims.abstention import Promises, fewest_labels_to_promise, percent
from termkernel.claims.intervals import FEWEST_TEXTS
from termkernel.io.notes import listed
from termkernel.options import option

USUAL_PROMISE = Promises(accuracy=0.9)
USEFUL_LABELS = 100  # an interval for a proportion is then within ±10 points


def why_no_claims(promises: Promises | None = None) -> str:
    return (
        "With no labels of yours, a model's predictions are guesses. It has no probabilities, "
        "states no expected accuracy, keeps no promise and gives no interval for a share. An "
        f"accuracy and the shares take {FEWEST_TEXTS} random labels, and about {USEFUL_LABELS} for "
        "±10 points. "
        f"{what_a_promise_takes(promises or USUAL_PROMISE)}"
    )


def what_a_promise_takes(promises: Promises) -> str:
    said = [
        f"A promise of {percent(recall)} recall of {listed([name])} takes at least "
        f"{fewest_labels_to_promise(recall):,} random rows of that class."
        for name, recall in promises.recall.items()
    ]
    if accuracy := promises.accuracy:
        fewest = max(fewest_labels_to_promise(accuracy), FEWEST_TEXTS)
        said.append(
            f"A promise of {percent(accuracy)} takes at least {fewest:,} random labels, "
            "and usually several times as many."
        )
    return " ".join([*said, f"Have `suggest` draw them, with {option('random', USEFUL_LABELS)}."])


def why_no_sample(no_sample: str, has_claims: bool) -> str:
    if has_claims:
        return f"{no_sample} They train the model, but no claim rests on them."
    return (
        f"{no_sample} So no accuracy is stated or promised. For that, label about {USEFUL_LABELS} "
        f"random rows of the texts that the model is for, from `suggest` with "
        f"{option('random', USEFUL_LABELS)}, and fit again."
    )
