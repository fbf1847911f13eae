"""`termkernel.suggest`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from termkernel import errors
from termkernel.api.arguments import Config, Listed, check_count, check_places, settings_of
from termkernel.api.pool import Pool
from termkernel.claims.no_claims import USEFUL_LABELS
from termkernel.config.method import Method
from termkernel.config.schema import Settings
from termkernel.data.classes import class_key
from termkernel.data.dataset import Dataset
from termkernel.data.from_python import Given, dataset_of, read_options
from termkernel.data.renaming import OUTDATED
from termkernel.data.sheets import BATCH, GUESS, OLD_LABEL, PICKED, TOLD_APART, TWIN, label_text
from termkernel.errors import TermKernelError, warn
from termkernel.features.sample import Sample
from termkernel.io.notes import counted, inflected, shortened
from termkernel.io.references import joined_by_doi
from termkernel.io.table import cell_text, tidy
from termkernel.labelling.active_learning import (
    MOST_CANDIDATES,
    earlier_twins,
    number_copies,
    without_copies,
)
from termkernel.labelling.outlook import likely_gain
from termkernel.labelling.screening import Screening
from termkernel.methods.definitions import define_method
from termkernel.model.model import Model
from termkernel.model.training import choose_method, train
from termkernel.options import called_through, option
from termkernel.reporting.sentences import expectations
from termkernel.reporting.standing import describe_labels

MOST_ROWS = 2000
LONGEST_EXAMPLE = 90
QUICK_METHOD = "T"  # in a screening, it makes the shortlist of a large file

_ADVICE = "history must keep the index that its rows have in X"


@called_through("function")
def suggest(
    X: Any,
    y: Any = None,
    n: int = 50,
    *,
    random: int = 0,
    audit: bool = False,
    find: Any = None,
    classes: Any = None,
    multi_label: bool = False,
    kinds: Any = None,
    method: str | None = None,
    groups: Any = None,
    selected: Any = None,
    before_check: Any = None,
    machine_labels: Any = None,
    told_apart: Any = None,
    history: pd.DataFrame | Sequence[pd.DataFrame] | None = None,
    seed: int | None = None,
    config: Config = None,
    threads: int = 1,
) -> pd.DataFrame:
    """Choose the unlabelled rows to label next: one round of active learning.

    Parameters
    ----------
    X : as in `TermKernelClassifier.fit`
        All the rows, labelled or not.
    y : array-like, optional
        Their labels, as in `TermKernelClassifier.fit`, missing where there is none yet.
    n : int, default=50
        How many rows to choose, up to 2,000. With 0, the summary says where the work stands.
    random : int, default=0
        How many random rows to add. Only random rows can show how accurate a model is.
    audit : bool, default=False
        Draw them from the labelled rows too, as is done anyway if every row has a label.
    find : label, optional
        Choose the rows likeliest to be of this class, as in screening for a review. With
        `history`, `attrs["screening"]` bounds the recall so far, and says whether you may stop.
    classes, multi_label : as in `TermKernelClassifier`
        With them there are guesses from the start, and rows for each class that has no label yet.
    kinds : as in `TermKernelClassifier`
    method : str, optional
        The default is "AUTO", and with `classes` "AUTO-MAX".
    groups, selected, before_check, told_apart : array-like, optional
        As in `TermKernelClassifier.fit`.
    machine_labels : array-like, optional
        As in `TermKernelClassifier.fit`. Unless `random` or `find` is given, the `n` rows are then
        random ones until 100 such rows have a person's label. Those rows get no `model_guess`.
    history : DataFrame or list of DataFrames, optional
        The earlier results of this function with their index, or the table from `read`. It tells
        how each row was picked, and so takes the place of `selected`.
    seed : int, optional
        Decides the random rows. The default is that of `config`, or 0.
    config : dict, optional
        Settings as in config.yaml.
    threads : int, default=1

    Returns
    -------
    DataFrame
        The chosen rows of X with their index, the most useful first, and then the random ones.
        It adds `model_guess`, `picked_as` ("unsure", "typical", "likely" or "random") and
        `picked_in_batch`, and with `find`, `twin_of` if some rows are near-duplicates.
        After a split its rows come first, as they were picked then, with `label_before_split`.
        `attrs["summary"]` says how the model or the screening stands. With neither labels nor
        `classes`, `attrs["groups"]` lists the main groups of texts, each as a dict of its `size`,
        its marking `words`, its typical `texts`, and their index as `rows`. Later it is there
        if the model finds some groups unfamiliar, which may be new subjects.

    Notes
    -----
    A row is "unsure" by the model, "typical" until there is one or for a listed class without a
    label, and "likely" with `find`. `picked_in_batch` numbers the round. `model_guess` is blank on
    a random row that has a label already. After a split, `told_apart` records that the labels will
    be newer than it. The command's sheet also has the empty label column, and `from_row`, which
    says where the row stands in your file.

    `attrs["screening"]` has these keys:

    - `read`, `found`, `unread`, `duplicates`: numbers of rows. The copies of a text count as one.
    - `most_left`, `least_recall`: bounds, with 95% confidence, on the finds among the unread rows
      and on the recall so far.
    - `p_value`, `may_stop`: the test of a recall below 95%, and whether it has rejected that.
    - `still_to_read`: how many more rows that takes, if none of them is a find.
    - `methods`: a paragraph for a methods section.

    The test holds only if all the ranked batches were ranked for this class. Of a batch in which a
    row was left blank, only the finds count.

    References
    ----------
    Lewis and Gale, "A sequential algorithm for training text classifiers", 1994.
    Cohn, Ghahramani and Jordan, "Active learning with statistical models", 1996.

    Examples
    --------
    >>> texts = ["late parcel", "wrong invoice", "parcel lost", "invoice twice", "a late invoice"]
    >>> batch = suggest(texts, ["delivery", "billing", None, None, None], n=1, find="delivery")
    >>> batch[["text", "picked_as"]]
              text picked_as
    2  parcel lost    likely
    """
    check_batch_size(n, random)
    settings = settings_of(config)
    if y is None and isinstance(X, pd.DataFrame) and "label" in X.columns:
        raise TermKernelError("X has a column 'label'. Pass the texts as X, and the labels as y.")
    given = Given(
        X, y, groups, selected, before_check, machine_labels=machine_labels, told_apart=told_apart
    )
    dataset = dataset_of(given, read_options(settings, classes, multi_label), kinds)
    dataset = _with_history(dataset, given, history)
    check_places(dataset)
    wanted = Wanted(n, random, audit, None if find is None else str(find))
    if seed is not None:
        settings = settings.model_copy(update={"seed": seed})
    batch = choose_batch(dataset, wanted, method, settings, threads)
    found = batch.as_frame(given, dataset, of_objects=[GUESS, TWIN, OLD_LABEL])
    if dataset.renaming.splits:
        found[TOLD_APART] = dataset.renaming.told_apart
    return found


class Wanted(NamedTuple):
    chosen: int
    random: int
    audit: bool
    find: str | None


def choose_batch(
    dataset: Dataset, asked: Wanted, method: str | None, settings: Settings, threads: int
) -> Listed:
    """First the rows that a split has outdated, and then new ones."""
    if not dataset.is_outdated.any():
        return _new_rows(dataset, asked, method, settings, threads)
    again = _outdated_rows(dataset, settings.seed)[: asked.chosen]
    rest = asked._replace(chosen=asked.chosen - len(again))
    new = Listed([], {GUESS: [], PICKED: [], BATCH: []}, [])
    if rest.chosen or rest.random or not again:
        new = _new_rows(dataset, rest, method, settings, threads)
    again = [row for row in again if row not in new.positions]  # an audit may have drawn some
    return _after_outdated(dataset, again, new)


def _outdated_rows(dataset: Dataset, seed: int) -> list[int]:
    """First those of the random samples, which bear claims again once they are whole."""
    shuffled = np.random.default_rng(seed).permutation(np.flatnonzero(dataset.is_outdated))
    return shuffled[np.argsort(dataset.origins[shuffled], kind="stable")].tolist()


def _after_outdated(dataset: Dataset, again: list[int], new: Listed) -> Listed:
    """Those rows keep the pick and the batch that they had, and with them their sample."""
    columns: dict[str, list[Any]] = {name: [None] * len(again) for name in new.columns}
    columns[PICKED] = [dataset.picks[row] or None for row in again]
    columns[BATCH] = [dataset.batches[row] for row in again]
    waiting = dataset.is_outdated.copy()
    waiting[[*again, *new.positions]] = False
    summary = []
    if again:
        first = inflected(len(again), "row has", f"{len(again):,} rows have")
        summary.append(
            f"The first {first} a label from before a split. Label each again, with all its "
            "classes."
        )
    if left := waiting.sum():
        rows = counted(left, "more row" if again else "row")
        summary.append(f"A label from before a split is still on {rows}.")
    batch = Listed(again, columns, summary).followed_by(new)
    if again:
        old = ([name.removesuffix(OUTDATED) for name in dataset.old_labels[row]] for row in again)
        batch.columns[OLD_LABEL] = [*map(label_text, old), *[None] * len(new.positions)]
    return batch


def _new_rows(
    dataset: Dataset, asked: Wanted, method: str | None, settings: Settings, threads: int
) -> Listed:
    n, random, audit, find = asked
    wanted = None if find is None else _known_class(find, dataset)
    defined = choose_method(dataset, method, settings)

    labelled = np.flatnonzero(dataset.is_labelled)
    rng = np.random.default_rng([settings.seed, len(labelled)])
    is_bare_title = np.array([each.is_bare_title for each in dataset.citations], bool)
    copies = number_copies(dataset.identities(), is_bare_title)
    copies = joined_by_doi(copies, [each.doi for each in dataset.citations])
    if random and (dataset.is_labelled | dataset.is_outdated).all():
        audit, n = True, 0
    has_machine = bool(dataset.has_machine_label.any())
    if has_machine and not (random or find):
        random = min(n, _lacking_for_audit(dataset))
        n -= random
    drawn, undrawn = _drawn_and_open_rows(dataset, random, audit, copies, rng)
    takes_stock = not (n or random)
    if not (takes_stock or len(drawn) or len(undrawn) or dataset.is_outdated.any()):
        raise TermKernelError(
            "Every text has a label already. Add rows with an empty label, or a file of texts."
        )
    if has_machine and not (n or find or takes_stock):
        return _audit_sample(dataset, drawn, random)
    others = _candidates(dataset, undrawn, wanted if n else None, settings, threads)

    unlabelled = np.r_[drawn[~np.isin(drawn, labelled)], others]
    pool = Pool.of(defined, dataset, unlabelled, settings, threads)
    # Until there can be a model, typical rows are offered.
    model = train(pool.training, expect=True) if pool.training.is_possible else None
    chosen = others[:0]
    how: list[str] = []
    if n and len(others) and wanted:  # a screening must show every paper, however like another
        chosen = pool.ranked(wanted, others, model)[:n]
        how = ["likely"] * len(chosen)
    elif n and len(others):
        covering = pool.covering(model, others, n, drawn)
        rest = others[~np.isin(others, covering)]
        taken = np.r_[drawn, covering]
        bare_titles = np.flatnonzero(is_bare_title)
        queried = pool.queried(model, rest, n - len(covering), taken, bare_titles, rng)
        chosen = np.r_[covering, queried]
        how = ["typical"] * len(covering) + ["unsure" if model else "typical"] * len(queried)
    batch = np.r_[chosen, drawn]
    _warn_if_short(len(batch), n + random)

    guesses = pool.guesses(model, batch)
    # The model would repeat the label that is to be checked, and so sway the answer.
    for place in np.flatnonzero(has_machine | dataset.is_labelled[drawn]):
        guesses[len(chosen) + place] = None
    columns: dict[str, list[Any]] = {
        GUESS: guesses,
        PICKED: [*how, *["random"] * len(drawn)],
        BATCH: [1 + max(dataset.batches)] * len(batch),
    }
    attrs: dict[str, Any] = {}
    if wanted:
        screening = Screening.of(dataset, copies, wanted)
        attrs["screening"] = screening.figures()
        summary = list(screening.describe(with_methods=not len(batch)))
        twins = _twins(dataset, labelled, batch, others)
        if count := sum(twin is not None for twin in twins):
            columns[TWIN] = twins
            rows = counted(count, "row is", "rows are")
            summary.append(f"{rows} nearly the same as another, which `{TWIN}` names.")
    else:
        is_drawn = dataset.is_picked_as("random") & ~dataset.is_labelled
        has_random_rows = bool(random or is_drawn.any())  # that only wait for their labels
        summary = ["There is no model until two classes have labels."]
        if model:
            summary = list(expectations(model, dataset.chosen_labels, not has_random_rows))
            summary += _forecast(defined, pool.sample, model, len(batch))
    if takes_stock:
        summary = [*describe_labels(dataset), *summary]
    has_texts = any(dataset.texts)
    if has_texts and not (len(labelled) or dataset.class_list or find or has_machine):
        attrs["groups"] = pool.main_groups(np.r_[drawn, others], dataset)
        summary += _describe_groups("The main groups of texts", attrs["groups"])
        summary.append(
            f"List the classes that you see, and give them as {option('classes')} to get guesses."
        )
    # The rows of a split lack labels for a reason that is known.
    may_be_new = has_texts and not (find or dataset.is_outdated.any())
    if model and may_be_new and (subjects := pool.new_subjects(model, others, dataset)):
        attrs["groups"] = subjects
        summary += _describe_groups("Groups of texts that are unfamiliar to the model", subjects)
        summary.append("Hardly any such text has a label. If one is a new subject, add a class.")
    return Listed(batch.tolist(), columns, summary, attrs)


def _lacking_for_audit(dataset: Dataset) -> int:
    return max(0, USEFUL_LABELS - int((dataset.is_labelled & ~dataset.is_selected).sum()))


def _audit_sample(dataset: Dataset, drawn: np.ndarray, asked: int) -> Listed:
    """It takes no model."""
    _warn_if_short(len(drawn), asked)
    values = {GUESS: None, PICKED: "random", BATCH: 1 + max(dataset.batches)}
    summary = [
        "These rows are random, so that your labels for them can show how good the machine's are. "
        "Label them all, without looking its answers up."
    ]
    if (lacking := _lacking_for_audit(dataset) - len(drawn)) > 0 and len(drawn) == asked:
        summary.append(
            f"After them, it takes {lacking:,} more to measure its accuracy to within 10 points."
        )
    columns = {name: [value] * len(drawn) for name, value in values.items()}
    return Listed(drawn.tolist(), columns, summary)


def _warn_if_short(found: int, asked: int) -> None:
    if found < asked:
        left = f"Only {counted(found, 'row is', 'rows are')}" if found else "No new row is"
        warn(f"{left} left, and you asked for {asked:,}. A duplicate is never chosen.")


def check_batch_size(n: int, random: int) -> None:
    check_count("n", n, least=0)
    check_count("random", random, least=0)
    if max(n, random) > MOST_ROWS:
        raise TermKernelError(
            f"Ask for at most {MOST_ROWS:,} chosen rows, and as many random ones."
        )


def _candidates(
    dataset: Dataset, shuffled: np.ndarray, wanted: str | None, settings: Settings, threads: int
) -> np.ndarray:
    """Of too many rows, a random part, or those that a quick model ranks first for `wanted`."""
    has_find = wanted in dataset.class_sizes()
    if wanted and has_find and any(dataset.texts) and len(shuffled) > MOST_CANDIDATES:
        quick = Pool.of(define_method(QUICK_METHOD, settings), dataset, shuffled, settings, threads)
        return quick.ranked(wanted, shuffled, None)[:MOST_CANDIDATES]
    return shuffled[:MOST_CANDIDATES]


def _known_class(name: str, dataset: Dataset) -> str | None:
    """Without a list of classes, there is nothing to rank by until a first one is found."""
    if dataset.class_list:
        dataset.renaming.check_is_not_former(name, "find")
        return dataset.class_list.spellings([name])[name]
    labels = dataset.schema.names if dataset.has_machine_label.any() else dataset.class_sizes()
    classes = {class_key(label): label for label in labels}
    if name in labels or class_key(name) in classes:
        return name if name in labels else classes[class_key(name)]
    if len(classes) > 1:
        raise TermKernelError(
            f"No row is labelled '{name}', which {option('find')} names. "
            f"{errors.suggest(name, labels)} To look for a new class, label one example of it."
        )
    warn(f"No row is labelled '{name}' yet, so this batch is a spread of typical texts.")
    return None


def _drawn_and_open_rows(
    dataset: Dataset, count: int, audit: bool, copies: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Draw rows, so that a common text is as common among them.

    The open rows are the unlabelled rest, in random order and without copies of any other.
    """
    # Among the unlabelled rows, those of a split would make its class seem commoner than it is.
    is_labelled = dataset.is_labelled | dataset.is_outdated
    is_drawn = dataset.is_picked_as("random")
    # Chosen rows hold many of a machine's mistakes, so a sample without them would flatter it.
    bears_no_claim = dataset.is_selected | dataset.is_outdated
    is_audited = ~is_drawn & (audit | (bears_no_claim & dataset.has_machine_label))
    shuffled = rng.permutation(np.flatnonzero(~is_labelled | is_audited))
    drawn, rest = np.split(shuffled, [count])
    open_rows = without_copies(rest, np.r_[np.flatnonzero(is_labelled), drawn], copies)
    return drawn, open_rows


def _twins(
    dataset: Dataset, labelled: np.ndarray, batch: np.ndarray, others: np.ndarray
) -> list[Any]:
    """The place of each row's near-duplicate that is labelled or stands above it, or None."""
    with_rest = np.r_[batch, np.setdiff1d(others, batch)]  # the rest shows what is boilerplate
    twins = earlier_twins(with_rest, labelled, dataset.identities())
    return [dataset.places[twins[row]] if row in twins else None for row in batch]


def _describe_groups(title: str, groups: list[dict[str, Any]]) -> Iterator[str]:
    if groups:
        yield f"{title}, each with its typical words and rows:"
    for number, group in enumerate(groups, 1):
        yield f"{number:2}. About {group['size']:,} texts: {', '.join(group['words'])}"
        for text in group["texts"]:
            yield f"      {shortened(tidy(text), LONGEST_EXAMPLE)}"


def _forecast(method: Method, sample: Sample, model: Model, count: int) -> Iterator[str]:
    if not count or sample.machine:  # it goes by how people's labels alone have paid off
        return
    if (gain := likely_gain(method, sample, model, count)) is not None:
        measure = "accuracy" if model.single_label else "micro F"
        yield f"This batch is likely to add about {gain[0]:.3f} to {gain[1]:.3f} to the {measure}."


def _with_history(dataset: Dataset, given: Given, history: Any) -> Dataset:
    """A row that was ever drawn at random belongs to that sample."""
    if isinstance(history, list | tuple):
        history = pd.concat(history) if history else None
    if history is not None and not isinstance(history, pd.DataFrame):
        raise TermKernelError(f"history must be a DataFrame, not a {type(history).__name__}.")
    if history is None or PICKED not in history:
        return dataset
    history = history[history[PICKED].notna()]
    positions = _positions(history, given.rows_of(dataset, range(len(dataset))))
    numbers = history[BATCH].fillna(0) if BATCH in history else np.zeros(len(history))
    picks, batches = dataset.picks.copy(), dataset.batches.copy()
    for row, pick, batch in zip(positions, history[PICKED], numbers, strict=True):
        if row >= 0 and picks[row] != "random":
            picks[row], batches[row] = pick, int(batch)
    return replace(dataset, picks=picks, batches=batches)


def _positions(history: pd.DataFrame, frame: pd.DataFrame) -> np.ndarray:
    """Where in `frame` each row stands, or -1. A wrong index would let chosen rows into claims."""
    if not frame.index.is_unique:
        raise TermKernelError("history goes by the index of X, which has repeats. Reset it first.")
    positions = frame.index.get_indexer(history.index)
    is_found = positions >= 0
    if len(history) and not is_found.any():
        raise TermKernelError(f"X has none of the rows of history. {_ADVICE}.")
    for column in frame.columns.intersection(history.columns).difference([PICKED, BATCH]):
        then = history[column][is_found].astype(object).fillna("").map(cell_text)
        now = frame[column].iloc[positions[is_found]].astype(object).fillna("").map(cell_text)
        differs = then.to_numpy() != now.to_numpy()
        if differs.any():
            raise TermKernelError(
                f"The row {then.index[differs.nonzero()[0][0]]} has another {column!r} in history "
                f"than in X. {_ADVICE}. If you have edited the texts, drop that column from it."
            )
    return positions
