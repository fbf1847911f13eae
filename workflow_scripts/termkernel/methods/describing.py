"""A method in one plain sentence, from its definition."""

from termkernel.config.method import Method, View, short_name
from termkernel.learners.registry import find_learner
from termkernel.plugins import name_of
from termkernel.weighting.settings import Weighting

SCORES = {
    "chi2": "how strongly each goes with the class (χ²)",
    "selection": "how strongly each goes with a class (χ²)",
    "phi": "how strongly each goes with the class (χ²/N)",
    "entropy": "how far each is confined to the class (entropy)",
    "rf": "how much commoner each is inside the class (relevance frequency)",
    "ig": "how much each tells of the class (information gain)",
    "odds_ratio": "each one's odds ratio for the class",
    "bns": "how well each sets the class apart (bi-normal separation)",
    "igm": "how far each is confined to few classes (inverse gravity moment)",
    "nb": "each one's naive Bayes ratio for the class",
}
GLOSSES = {"topics": "topics (LSI)", "meaning": "meaning (a pretrained sentence encoder)"}


def describe(method: Method, chooses: bool) -> str:
    learner = find_learner(method.learner)
    of_text = [view for view in method.views if not view.reads_fields]
    # Where the labels weight the views, their titles say enough.
    titles = list(dict.fromkeys(_view(view, learner.learns_kernel_weights) for view in of_text))
    if method.reads_fields:
        titles.append("the table's columns")
    clauses = [learner.description.replace("{views}", _listed(titles))]
    if isinstance(method.estimator, str):
        clauses[0] += f", {method.estimator}"
    if method.estimator and not method.hands_over_texts:
        clauses.append(f"it reads the texts' {_listed(titles)}")
    kernels = dict.fromkeys(name_of(view.kernel) for view in method.views)
    if list(kernels) != ["rbf"]:
        clauses.append(f"its kernel is {_listed(list(kernels))}")
    if method.chooses_encoders:
        clauses.append("it takes the encoders that suit the texts' language")
    elif len(method.encoders) > 1:
        models = [short_name(encoder.model) for encoder in method.encoders]
        clauses.append(f"its encoders are {_listed(models)}")
    if method.reads_class_names:
        clauses.append("it reads the class names too")
    if steps := method.without:
        clauses.append(f"it does without {_listed([step.replace('_', ' ') for step in steps])}")
    if method.tune:
        names = {"C": "C", "sigma_factor": "σ", "threshold": "its thresholds"}
        tuned = [name for key, name in names.items() if getattr(method.tune, key)]
        clauses.append(f"it tunes {_listed(tuned or ['nothing'])} on each sample")
    if method.machine_labels:
        clauses.append("it also learns from a machine's labels for the other training texts")
    if chooses:
        clauses.append("it chooses which texts get labels")
    return "; ".join(clauses) + "."


def _listed(items: list[str]) -> str:
    *others, last = items
    if not others:
        return last
    start = ", ".join(others)
    return f"{start}, and {last}" if "," in start else f"{start} and {last}"


def _view(view: View, briefly: bool) -> str:
    if briefly or not view.supervised:
        return GLOSSES.get(view.title, view.title)
    terms = view.title.removesuffix(" that mark a class")
    how = view.weighting
    if how.form == "select":
        return _best(terms, how)
    if how.select:
        terms = _best(terms, how.select)
    return terms if how.score == "none" else f"{terms}, weighted by {_score(how)}"


def _best(terms: str, how: Weighting) -> str:
    keep = how.keep
    if isinstance(keep, str):
        return f"all {terms}"
    kept = f"{keep:,}" if isinstance(keep, int) else f"{keep:.0%} of the"
    return f"the best {kept} {terms}, ranked by {_score(how)}"


def _score(how: Weighting) -> str:
    name = name_of(how.score)
    return SCORES.get(name, f"the score {name}")
