"""A method in one plain sentence, from its definition."""

from typing import Any

from termkernel.settings.method import Method, View

LEARNERS = {
    "svm": "A support vector machine (SVM) that compares texts by {views}",
    "tsvm": "An SVM that compares texts by {views}, and also guesses labels for unlabelled texts",
    "mix": "An SVM that learns from the labels how far to compare texts by {views}",
    "linear": "A linear SVM on the texts' {views}",
    "logistic": "Logistic regression on the texts' {views}",
    "cnb": "Complement naive Bayes on the texts' {views}",
}
SCORES = {
    "chi2": "how strongly each goes with the class (χ²)",
    "selection": "how strongly each goes with a class (χ²)",
    "phi": "how strongly each goes with the class (χ²/N)",
    "entropy": "how far each is confined to the class (entropy)",
    "rf": "how much commoner each is inside the class (relevance frequency)",
    "ig": "how much each tells of the class (information gain)",
    "odds_ratio": "each one's odds ratio for the class",
    "bns": "how well each sets the class apart (bi-normal separation)",
    "nb": "each one's naive Bayes ratio for the class",
}
GLOSSES = {"topics": "topics (LSI)", "meaning": "meaning (a pretrained sentence encoder)"}


def describe(method: Method, chooses: bool) -> str:
    if method.estimator:
        named = isinstance(method.estimator, str)
        sentence = f"Your own estimator{f', {method.estimator}' * named}"
    else:
        *others, last = dict.fromkeys(_view(view, method) for view in method.views)
        both = ", and " if "," in ", ".join(others) else " and "
        views = both.join(filter(None, [", ".join(others), last]))
        usual = f"The learner {method.learner} on the texts' {{views}}"
        sentence = LEARNERS.get(method.learner, usual).replace("{views}", views)
    extras = {
        "it reads the class names too": method.parameters.get("class_names"),
        "it is tuned on each sample": method.tune,
        "it chooses which texts get labels": chooses,
    }
    return "; ".join([sentence, *(extra for extra, holds in extras.items() if holds)]) + "."


def _view(view: View, method: Method) -> str:
    if not view.supervised or method.learns_shares:
        return GLOSSES.get(view.title, view.title)
    terms, how = view.title.removesuffix(" that mark a class"), view.weighting
    name: Any = getattr(how["weighting"], "__name__", how["weighting"])
    score, keep = SCORES.get(name, f"the score {name}"), how["keep"]
    if how["form"] != "select":
        return f"{terms}, weighted by {score}"
    kept = f"{keep:,}" if isinstance(keep, int) else f"{keep:.0%} of the"
    return f"the best {kept} {terms}, ranked by {score}"
