"""What is said in place of a claim that the labels cannot bear."""

from termkernel.claims.abstention import Promises, fewest_labels_to_promise, percent
from termkernel.claims.intervals import FEWEST_TEXTS
from termkernel.io.notes import listed
from termkernel.options import option

USEFUL_LABELS = 100  # an interval for a proportion is then within ±10 points


def how_to_get_random_rows() -> str:
    return f"To get random rows to label, run `suggest` with {option('random', USEFUL_LABELS)}."


def why_no_claims(with_advice: bool = True) -> str:
    said = (
        "With no labels of yours, the model's predictions are guesses, and it states no expected "
        f"accuracy. An accuracy, a promise or a class's share takes at least {FEWEST_TEXTS} random "
        f"labels. About {USEFUL_LABELS} measure the accuracy to within 10 points."
    )
    return f"{said} {how_to_get_random_rows()}" if with_advice else said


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
    return " ".join([*said, how_to_get_random_rows()])


def why_no_sample(no_sample: str, has_claims: bool, with_advice: bool = True) -> str:
    if has_claims:
        return f"{no_sample} They train the model, but are not used to test it."
    said = (
        f"{no_sample} So no accuracy is stated or promised. That takes random labels on the texts "
        "that the model is for."
    )
    return f"{said} {how_to_get_random_rows()}" if with_advice else said
