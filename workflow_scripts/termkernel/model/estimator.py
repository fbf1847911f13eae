"""The scikit-learn estimator, from raw texts to labels."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn import exceptions
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import column_or_1d

from termkernel.claims.abstention import Promises
from termkernel.claims.calibrator import Confidence
from termkernel.claims.no_claims import why_no_claims, why_no_sample
from termkernel.config.load import load_settings
from termkernel.data.fields import Content
from termkernel.data.frame_labels import read_labels_for
from termkernel.data.frames import check_aligned, read_rows
from termkernel.data.from_python import Given, dataset_of, read_options
from termkernel.data.settling import check_can_be_learned
from termkernel.decision import assign
from termkernel.errors import TermKernelError, warn
from termkernel.features.hashing import load_compiler
from termkernel.features.texts import Texts
from termkernel.learners.registry import find_learner
from termkernel.methods.definitions import define_method
from termkernel.model.file import Code, load_model, save_model
from termkernel.model.fitting import cross_validate
from termkernel.model.model import Model
from termkernel.model.predicting import BatchPredictor, foreign_warning, text_batches
from termkernel.model.training import DEFAULT_METHOD, Training, choose_methods, train
from termkernel.options import called_through
from termkernel.seeds import USUAL_SEED

USUAL_FOLDS = 5


class NotFittedError(TermKernelError, exceptions.NotFittedError):
    pass


class NotCalibratedError(TermKernelError, AttributeError):
    """As an AttributeError, it tells scikit-learn's tools that there is no `predict_proba`."""


@dataclass(repr=False, eq=False)
class TermKernelClassifier(ClassifierMixin, BaseEstimator):
    """Classify raw texts with any of termkernel's methods, from few labels or many.

    It trains as the workflow does, and reads and writes the files of `termkernel fit`.

    Parameters
    ----------
    method : str, default="AUTO"
        A method that comes with termkernel, or one from `config["definitions"]`.
    config : dict, optional
        Settings as in config.yaml; `definitions`, `svm`, `tokeniser` and `encoder` matter here.
    threads : int, default=1
        It changes the speed, never the result.
    calibrate : bool, default=False
        Give probabilities, by cross-validation. The AUTO methods always have them.
    accuracy : float, optional
        The accuracy, such as 0.95, that `answer` keeps with 90% confidence. It implies `calibrate`.
    classes : list, dict, DataFrame or path, optional
        The classes' names; a dict gives each a description, or a list of phrases. They are examples
        of their classes, so no label is needed. With them, "AUTO" stands for "AUTO-MAX".
        Earlier names go in a column `was`, or in a dict such as `{"post": {"was": "mail|parcel"}}`.
    multi_label : bool, default=False
        A text may have several labels or none, even if y does not show it yet.
    kinds : dict or "joined", optional
        For some columns of X, what they are: "text", "number", "category", "boolean", "date",
        "vector" or "ignore". The others' kinds are told from their cells. With "joined", all the
        columns are read as one text.
    random_state : int, RandomState or None, default=0
        Decides the folds, and the rows that are drawn from many. With None, fits differ a little.
    teacher : str, optional
        A slower and more accurate method, such as "AUTO-MAX". It labels the unlabelled texts, and
        `method` learns from those labels too. The model holds nothing of the teacher.
    recall : dict, optional
        With {"fraud": 0.98}, `answer` gives another label to at most 2% of that class, with 90%
        confidence. It may name several classes, and implies `calibrate`.

    Attributes
    ----------
    classes_ : ndarray
        The labels, sorted or as a 0/1 matrix had them: the order of the columns of scores.
    expected_ : dict or None
        The out-of-fold scores that the command `fit` prints, or None if the model makes no claims.
        A method other than the AUTO ones makes none without `calibrate` or a promise.
        It has `rows`, `classes`, `accuracy`, `macro_f1`, and where they apply `micro_f1`,
        `answered`, `answered_accuracy` and `model_agreement`, all as in `evaluate`. A score is
        `{value, low, high}`, with a 95% interval. These keys are also there only if they apply:

        - `never_answered`: under a promise, the classes that got no right answer.
        - `blank_for`: for each class with a promised recall, the part of all texts that is left
          blank for it, as a score.
        - `machine`: as in `evaluate`, with the `teacher`'s name or None, and the `weight` of the
          model that has learned from the machine.
        - `left_out`: the part of the labels that the scored models lacked, if folds were left out.
        - `blocks_of_time`: True if such blocks were held out.
        - `corrected`: how many labels were corrected after `check`.
        - `repeats`: the `share` of the rows that repeat another's text, and the `agreement` of
          their labels with that one's. The scores are for new texts, and do not count repeats.

    References
    ----------
    Suykens and Vandewalle, "Least squares support vector machine classifiers", 1999.
    Cawley and Talbot, "Preventing over-fitting during model selection via Bayesian regularisation
    of the hyper-parameters", 2007.

    Examples
    --------
    >>> texts = ["late parcel", "parcel lost", "wrong invoice", "invoice twice", "my invoice"]
    >>> labels = ["delivery", "delivery", "billing", "billing", None]
    >>> model = TermKernelClassifier().fit(texts, labels)
    >>> model.predict(["where is my parcel"]).tolist()
    ['delivery']
    >>> model.decision_function(texts).shape
    (5,)
    """

    method: str = DEFAULT_METHOD
    config: Mapping[str, Any] | None = None
    threads: int = 1
    calibrate: bool = False
    accuracy: float | None = None
    classes: Any = None
    multi_label: bool = False
    kinds: Mapping[str, str] | str | None = None
    random_state: Any = USUAL_SEED
    teacher: str | None = None
    recall: Mapping[Any, float] | None = None

    @called_through("function")
    def fit(
        self,
        X: Any,
        y: Any = None,
        groups: Any = None,
        selected: Any = None,
        unlabelled: Any = None,
        coders: Any = None,
        before_check: Any = None,
        machine_labels: Any = None,
        told_apart: Any = None,
    ) -> Self:
        """Learn from the labelled texts and, if the method can, from the unlabelled ones.

        Parameters
        ----------
        X : list or Series of str, DataFrame, or array of numbers
            The texts; a table, whose columns are read by their kinds; or a vector for each row.
        y : array-like
            For each text a label or a list of labels, or a 0/1 matrix with a column for each class.
            None, NaN, "" and "NA" mark a text as unlabelled. With `classes`, y may be left out.
        groups : array-like, optional
            For each text its customer, thread or paper. No fold parts the rows of a group.
        selected : array-like of bool or str, optional
            Marks the rows that a model chose, as `suggest` does. They train the model, but are no
            random sample, so no claim rests on them. Its column `picked_as` will do too, and also
            tells which rows were drawn at random.
        unlabelled : like X, optional
            More texts without a label.
        coders : DataFrame or True, optional
            A column of labels for each coder, or True if y is that table. Unless y has labels of
            its own, a text gets the majority's, and a tie is decided by lot.
        before_check : array-like, optional
            The old label of each row that was corrected where `check` doubted it, and None for the
            others. The model learns from y, and its claims rest on the labels as they were.
        machine_labels : array-like, optional
            For each text the label of a language model, a rule or an older system, or None. The
            labels in y decide how far the model trusts these, and claims rest on y alone.
        told_apart : array-like or bool, optional
            After a split in which a part has kept its name: marks the rows that were labelled
            since. True marks all, and the column of that name from `suggest` or `read` will do.

        Returns
        -------
        self
        """
        promises = Promises.of(self.accuracy, self.recall)
        settings = load_settings(self.config or {})
        options = read_options(settings, self.classes, self.multi_label)
        if y is None and coders is None and options.classes is None and machine_labels is None:
            raise TermKernelError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        if isinstance(y, np.ndarray) and y.shape[1:] == (1,):
            y = column_or_1d(y, warn=True)
        given = Given(X, y, groups, selected, before_check, coders, machine_labels, told_apart)
        dataset = dataset_of(given, options, self.kinds, more=unlabelled)
        check_can_be_learned(dataset)
        name = None if self.method == DEFAULT_METHOD else self.method
        method, teacher = choose_methods(dataset, name, self.teacher, settings)
        seed = self._seed()
        training = Training.of(dataset, method, settings, self.threads, seed, teacher=teacher)
        model = train(training, calibrate=self.calibrate, promises=promises)
        _warn_of_lacking_claims(model, self.calibrate)
        self._model = model
        self._training = method, training.sample, training.resources
        return self

    @property
    def classes_(self) -> Any:
        return _class_array(self.model_.schema.classes)

    @property
    def expected_(self) -> dict[str, Any] | None:
        return self.model_.claims.expected

    @property
    def model_(self) -> Model:
        """What termkernel's own functions work with. Its fields are internal."""
        if not self.__sklearn_is_fitted__():
            name = type(self).__name__
            raise NotFittedError(f"This {name} is not fitted: call fit or load first.")
        return self._model

    def decision_function(self, X: Any) -> np.ndarray:
        """Return margins: above 0 where a class claims the text.

        Parameters
        ----------
        X : texts, as in `fit`

        Returns
        -------
        ndarray of shape (texts, classes), or (texts,) if each text has one of two classes
            The latter is above 0 where `classes_[1]` is predicted.
        """
        return self._as_decisions(self._margins(X))

    def predict(self, X: Any) -> Any:
        """Return each text's label.

        Parameters
        ----------
        X : texts, as in `fit`

        Returns
        -------
        ndarray
            As y was in `fit`: labels, lists of labels, or a 0/1 matrix.
        """
        return self._as_labels(self._margins(X))

    def _has_probabilities(self) -> bool:
        try:
            if self.__sklearn_is_fitted__():
                with called_through("function"):
                    self._model.require_calibrator("predict_proba")
            elif not (self.calibrate or self.accuracy or self.recall):
                method = define_method(self.method, load_settings(self.config or {}))
                if not find_learner(method.learner).gives_out_of_fold:
                    raise TermKernelError(
                        f"For probabilities from {self.method}, set calibrate=True."
                    )
        except TermKernelError as error:
            raise NotCalibratedError(error) from None
        return True

    @available_if(_has_probabilities)
    def predict_proba(self, X: Any) -> np.ndarray:
        """Return calibrated probabilities. It needs an AUTO method, or `calibrate=True`.

        Parameters
        ----------
        X : texts, as in `fit`

        Returns
        -------
        ndarray of shape (texts, classes)
            With several labels to a text, each class's probability stands alone.
        """
        _, confidence = self._with_confidence(X)
        return confidence.probabilities[:, self._model.class_columns]

    def answer(self, X: Any) -> Any:
        """Predict only the texts on which the promised `accuracy` and `recall` hold.

        Parameters
        ----------
        X : texts, as in `fit`

        Returns
        -------
        ndarray of objects, of shape (texts,)
            The rows of `predict`, with None where the model abstains.
        """
        if self.model_.has_no_labels:
            raise TermKernelError(why_no_claims())
        if not self.model_.claims.abstention:
            raise TermKernelError(
                "This model promises nothing. Use predict, or fit it again with accuracy=0.95."
            )
        margins, confidence = self._with_confidence(X)
        answers = _object_array(list(self._as_labels(margins)))
        answers[~confidence.is_answered] = None
        return answers

    def held_out_decisions(self, folds: int | None = None) -> np.ndarray:
        """Return out-of-fold margins: each from a model that saw no copy of that text.

        To cross-validate, the model must have been fitted in this process, since its rows are
        neither saved nor pickled. A class that the other folds lack gets -10⁶.

        Parameters
        ----------
        folds : int, optional
            Without it, AUTO leaves out one text or group at a time. Other methods use five folds.

        Returns
        -------
        ndarray
            As from `decision_function`, with a row for each labelled training row that has a text.
        """
        model, margins = self.model_, self.model_.out_of_fold
        if model.has_no_labels:
            raise TermKernelError("This model has no labelled text to hold out.")
        if folds is not None and (not isinstance(folds, int | np.integer) or folds < 2):
            raise TermKernelError(f"folds: {folds!r} is not a whole number of at least 2.")
        if folds is not None or margins is None:
            if "_training" not in vars(self):
                raise TermKernelError(
                    "A saved or pickled model has no training rows: fit it again."
                )
            margins = cross_validate(*self._training, folds or USUAL_FOLDS)
        return self._as_decisions(margins[:, model.class_columns])

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy.

        Parameters
        ----------
        X, y : as in `fit`
            Unlabelled texts do not count.
        sample_weight : array-like, optional

        Returns
        -------
        float
            The fraction of the texts that get exactly their labels.
        """
        model = self.model_
        check_aligned(X, y=y, sample_weight=sample_weight)
        with called_through("function"):
            truth = read_labels_for(model.schema, y).rows
        predicted = assign(self._margins(X), model.single_label)
        if len(predicted) != len(truth):
            raise TermKernelError(f"There are {len(predicted)} texts but {len(truth)} labels.")
        renaming = model.schema.renaming
        is_right = [
            set(compress(model.schema.names, marks))
            == set(renaming.labels(map(str, labels or ()), renaming.told_apart))
            for marks, labels in zip(predicted, truth, strict=True)
        ]
        is_labelled = [labels is not None for labels in truth]
        if not any(is_labelled):
            raise TermKernelError("No text has a label, so there is nothing to score.")
        if sample_weight is not None and np.shape(sample_weight) != (len(truth),):
            raise TermKernelError(f"sample_weight needs a number for each of {len(truth)} texts.")
        weights = np.where(is_labelled, 1.0 if sample_weight is None else sample_weight, 0)
        return float(np.average(is_right, weights=weights))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a model file, which holds no pickle, and which `termkernel predict` reads too.

        It names AUTO-MAX's encoders, and does not hold them: `load` finds or downloads them.
        """
        with called_through("function"):
            if needs := save_model(self.model_, Path(path)):
                warn(needs)

    @classmethod
    def load(cls, path: str | os.PathLike[str], threads: int = 1, code: Code = ()) -> Self:
        """Return the fitted estimator in a file from `save` or from `termkernel fit`.

        The file holds no settings. To fit it again with your own, first `set_params(config=…)`.
        It holds no code either: `code` names the file, or the files, with its own view or kernel.
        """
        with called_through("function"):
            model = load_model(Path(path), code)
        promises = model.claims.abstention.promises if model.claims.abstention else Promises()
        loaded = cls(model.method, None, threads, bool(model.claims.calibrator), promises.accuracy)
        typed = dict(zip(model.schema.names, model.schema.classes, strict=True))
        loaded.recall = {typed[name]: share for name, share in promises.recall.items()} or None
        loaded._model = model
        return loaded

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds no training text."""
        return {key: value for key, value in super().__getstate__().items() if key != "_training"}

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in vars(self)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.allow_nan = True
        tags.classifier_tags.multi_label = True
        return tags

    def _seed(self) -> int:
        generator = check_random_state(self.random_state)
        is_number = isinstance(self.random_state, int | np.integer)
        return int(self.random_state if is_number else generator.randint(2**31))

    @called_through("function")
    def _texts(self, X: Any) -> list[Content]:
        if self.model_.tokeniser.hashed:  # unlike the command, a program goes on predicting
            load_compiler()
        return read_rows(X, self.model_.schema)

    def _margins(self, X: Any) -> np.ndarray:
        """Texts × `classes_`."""
        model = self.model_
        parts = []
        foreign = 0
        for batch in text_batches(self._texts(X)):
            texts = Texts.of_rows(batch, self.threads)
            parts.append(model.decide(texts))
            foreign += int(model.cannot_read(texts).sum())
        if foreign:
            warn(foreign_warning(model, foreign))
        margins = np.vstack(parts)
        return margins[:, model.class_columns]

    def _with_confidence(self, X: Any) -> tuple[np.ndarray, Confidence]:
        self.model_.require_calibrator("An answer")
        predictor = BatchPredictor(self.model_, self.threads)
        prediction = predictor.predict_all(self._texts(X))
        for warning in predictor.warnings:
            warn(warning[0].upper() + warning[1:])
        assert prediction.confidence
        return prediction.decisions[:, self._model.class_columns], prediction.confidence

    def _as_decisions(self, margins: np.ndarray) -> np.ndarray:
        if self._model.single_label and margins.shape[1] == 2:
            return (margins[:, 1] - margins[:, 0]) / 2
        return margins

    def _as_labels(self, margins: np.ndarray) -> Any:
        model = self._model
        if model.single_label:
            return _class_array(model.schema.classes)[margins.argmax(axis=1)]
        if model.schema.indicator:
            return (margins > 0).astype(int)
        return _object_array([list(compress(model.schema.classes, row)) for row in margins > 0])


def _warn_of_lacking_claims(model: Model, are_wanted: bool) -> None:
    claims = model.claims
    if model.has_no_labels:
        warn(why_no_claims())
    elif claims.no_sample:
        if claims.expected or not claims.why_no_answers:  # or the last warning says the same
            warn(why_no_sample(claims.no_sample, has_claims=bool(claims.expected)))
    elif are_wanted and not claims.expected:
        warn("Too few texts to hold out: the probabilities are guesses.")
    if claims.why_no_answers:
        warn(f"{claims.why_no_answers} `answer` leaves every row blank.")


def _class_array(classes: Any) -> np.ndarray:
    """Strings are objects, as pandas holds them, and so are integers that NumPy would round."""
    array = np.array(classes)
    is_exact = array.dtype.kind != "U" and array.tolist() == list(classes)
    keeps_type = is_exact and type(array.item(0)) is type(classes[0])
    return array if keeps_type else _object_array(list(classes))


def _object_array(items: list[Any]) -> np.ndarray:
    """Of one dimension, also if the items are lists of one length."""
    return np.fromiter(items, object, len(items))
