"""`termkernel fit`."""

import json
import sys
from collections import Counter
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

from rich.filesize import decimal

from termkernel.claims.abstention import Promises, check_named_once
from termkernel.claims.agreement import coder_agreement
from termkernel.cli.project import NO_OUTPUT, settings_for
from termkernel.cli.terminal import say_what_was_read, show
from termkernel.config.automatic import MOST_ACCURATE_METHOD, complete_tokeniser
from termkernel.config.load import load_settings, read_settings
from termkernel.config.project import MODELS
from termkernel.config.schema import Settings
from termkernel.data.dataset import Dataset, read_corpus
from termkernel.data.duplicates import conflict_warnings
from termkernel.data.reading import read_dataset
from termkernel.errors import NoLabelsError, TermKernelError, warn
from termkernel.features.sample import Sample
from termkernel.features.strings import NEEDS_PICKLE
from termkernel.features.texts import Texts
from termkernel.io.notes import counted, listed
from termkernel.io.numbered import check_folder, next_file
from termkernel.io.saving import check_replaceable, check_writable
from termkernel.methods.definitions import define_method
from termkernel.model.class_review import guesses_of
from termkernel.model.explanation import describe_kernel_weights
from termkernel.model.file import is_model, needed_encoders, save_model
from termkernel.model.model import Model
from termkernel.model.privacy import what_is_given_away
from termkernel.model.speed import texts_a_second
from termkernel.model.training import (
    DEFAULT_METHOD,
    Training,
    check_memory_so_far,
    choose_methods,
    train,
)
from termkernel.reporting.agreement import agreement_lines
from termkernel.reporting.sentences import expectations
from termkernel.reporting.standing import what_was_read
from termkernel.reporting.wording import measure_name

FEW_LABELS = 2000
MOST_CLASSES = 12

BEST = "best"
METHOD_SECTIONS = ("definitions", "svm", "tokeniser", "encoder")


def fit_file(
    output: Path | None,
    name: str | None,
    teacher: str | None,
    configfile: Path | None,
    flags: dict[str, Any],
    threads: int,
    calibrate: bool,
    promises: Promises,
) -> None:
    settings = settings_for(configfile, flags)
    corpus = settings.corpus
    if output:
        data = corpus.input_paths()
        check_replaceable(output, data, "a termkernel model", is_model, "Give -o another name")
        check_writable(output)
    elif corpus.sheet_folder:
        check_folder(Path(MODELS))
    else:
        raise TermKernelError(NO_OUTPUT.format("model"))
    wants_winner = asks_for_winner(name, flags, settings)
    if teacher:  # it is the one that reads with --encoder
        define_method(method_for(teacher, flags, settings) or teacher, settings)
    name = None if wants_winner else method_for(name, {} if teacher else flags, settings)
    if name and define_method(name, settings).estimator:  # refuse it before any reading
        raise TermKernelError(f"{name}: {NEEDS_PICKLE}")

    outdir = Path(settings.outdir).expanduser()
    check_size = None
    if not wants_winner:  # the winner is known only once the data is read
        check_size = partial(check_memory_so_far, define_method(name or DEFAULT_METHOD, settings))
    try:
        dataset = read_dataset(
            corpus.data_paths(test=False), check_size=check_size, **vars(corpus.reading)
        )
    except NoLabelsError as error:
        raise TermKernelError(f"{error} To start with no labels, give --classes.") from None
    warnings = [*corpus.sheet_warnings(), *_reading_warnings(dataset)]
    say_what_was_read(what_was_read(dataset), dataset.description.notes, warnings, sys.stdout)
    if wants_winner:
        on_top = read_settings(configfile) if configfile else {}
        name, score, earlier = find_winner(outdir, dataset)
        settings = _with_settings_of(earlier, settings, on_top)
        reason = f"the best in {outdir}/ at the largest size ({score})"
        reason += f", with that run's settings{f' and {configfile} on top' if configfile else ''}"
    else:
        reason = "as asked" if name else "the default"
        if dataset.class_list and not (name or teacher):
            reason = "the default with a list of classes"
    method, teaching = choose_methods(dataset, name, teacher, settings)
    training = Training.of(dataset, method, settings, threads, teacher=teaching)
    sample = training.sample
    model = train(training, expect=True, calibrate=calibrate, promises=promises)
    selected = dataset.chosen_labels
    agreement = agreement_lines(coder_agreement(dataset.votes))
    if model.claims.why_no_answers:
        show(*(expectations(model, selected) if model.claims.expected else ()), *agreement)
        unwritten = f"{output} was not" if output else "No model was"
        raise TermKernelError(f"{model.claims.why_no_answers} {unwritten} written.")
    with nullcontext(output) if output else next_file(Path(MODELS), ".model") as path:
        needs = save_model(model, path)
    show(f"Trained {method.name}, {reason}. Wrote {path} ({decimal(path.stat().st_size)}).")
    show(*expectations(model, selected), *agreement)
    if model.has_no_labels and not model.taught:
        show(_describe_guesses(model, sample))
    if sample.teacher:
        show(_describe_speeds(model, training, sample.teacher.rows.texts))
    show(*describe_kernel_weights(model))
    show(*filter(None, [what_is_given_away(model), needs, needed_encoders(model)]))
    has_text = not dataset.schema.fields or dataset.schema.text_columns
    has_few_labels = len(sample.with_machines.labels) <= FEW_LABELS
    if method.name == DEFAULT_METHOD and has_text and has_few_labels and not teacher:
        show(
            f"With so few labels, --method {MOST_ACCURATE_METHOD} is usually more accurate. It "
            'needs the extra "embed".'
        )


def promises_in(accuracy: float | None, recalls: list[str]) -> Promises:
    """Each of the `recalls` is CLASS=RECALL, and a class's name may hold a = too."""
    pairs = []
    for each in recalls:
        name, _, recall = map(str.strip, each.rpartition("="))
        if not name:
            raise TermKernelError(f"--recall takes CLASS=RECALL, such as fraud=0.98, not '{each}'.")
        try:
            pairs.append((name, float(recall)))
        except ValueError:
            raise TermKernelError(f"--recall: '{recall}' is not a number, such as 0.98.") from None
    check_named_once([name for name, _ in pairs])
    return Promises.of(accuracy, dict(pairs))


def _describe_speeds(student: Model, training: Training, texts: Texts) -> str:
    teacher, _ = training.first_learner.with_scores
    fast, slow = (float(f"{texts_a_second(each, texts):.2g}") for each in (student, teacher))
    return (
        f"{teacher.method} labelled {len(texts.rows):,} rows. On one core here, the model predicts "
        f"about {fast:,.0f} texts a second, and {teacher.method} {slow:,.0f}."
    )


def _with_settings_of(
    earlier: dict[str, Any], settings: Settings, on_top: dict[str, Any]
) -> Settings:
    """The run's settings replace the working folder's, and --configfile goes on top of them."""
    given = {key: on_top[key] for key in METHOD_SECTIONS if on_top.get(key)}
    cache = {"svm": {"cache_size": settings.svm.cache_size}}
    tokeniser = load_settings(earlier).tokeniser
    given["tokeniser"] = complete_tokeniser(tokeniser, **load_settings(given).tokeniser.given())
    return load_settings(settings.model_dump() | earlier, cache, given)


def _describe_guesses(model: Model, sample: Sample) -> str:
    counts = guesses_of(model, sample.unlabelled).sum(axis=0).tolist()
    ranked = Counter(dict(zip(model.categories, counts, strict=True))).most_common()
    shown = ", ".join(f"{name} ({count:,})" for name, count in ranked[:MOST_CLASSES])
    rest = ", ..." if ranked[MOST_CLASSES:] else "."
    return f"Its guesses for {len(sample.unlabelled.rows):,} of the texts: {shown}{rest}"


def _reading_warnings(dataset: Dataset) -> list[str]:
    class_list = dataset.class_list
    trained, tested = dataset.part("train").class_sizes(), dataset.part("test").class_sizes()
    if tested and not tested.keys() & trained.keys():
        raise TermKernelError(
            "No test document has any of the training documents' categories, only "
            f"{listed(tested, 5)}. fit learns from test documents too, so leave them out."
        )
    sizes = trained + tested
    warnings = [*dataset.description.warnings, *conflict_warnings(dataset)]
    if new := [name for name in tested if name not in trained]:
        warnings.append(f"only test documents have {listed(new, 5)}, which become classes too.")
    if not class_list and (rare := sum(size <= 2 for size in sizes.values())):
        classes = counted(rare, "class has", "classes have")
        warnings.append(f"{classes} only one or two examples, too few to learn well.")
    return warnings


def asks_for_winner(name: str | None, flags: dict[str, Any], settings: Settings) -> bool:
    """A user's own definition of that name comes first. Slips are found before any reading."""
    if name != BEST or BEST in (settings.definitions or {}):
        if "outdir" in flags and not name:
            warn(f"--outdir has no effect without --method {BEST}.")
        return False
    if "encoder" in flags:
        raise TermKernelError(f"--method {BEST} takes the run's encoders, so leave out --encoder.")
    outdir = Path(settings.outdir).expanduser()
    if not (outdir / "summary.csv").exists():
        raise _no_winner(outdir, "holds no finished run on one corpus")
    return True


def find_winner(outdir: Path, dataset: Dataset) -> tuple[str, str, dict[str, Any]]:
    """Of a run on these labelled documents: the best method, its score and its settings."""
    unfinished = _no_winner(outdir, "holds a run that has not finished")
    work = outdir / "work"
    try:
        earlier = read_corpus(work / "documents.jsonl", work / "description.json")
        provenance = json.loads((outdir / "provenance.json").read_bytes())
    except (OSError, ValueError):
        raise unfinished from None
    # The run may have had a test file beside this one.
    without_test_file = earlier.take([not name.startswith("test:") for name in earlier.ids])
    if _labelled(dataset) not in map(_labelled, (earlier, without_test_file)):
        raise _no_winner(outdir, "holds a run on other texts or labels")
    if earlier.description.checksum != provenance["corpus"]["checksum"]:
        raise unfinished
    from termkernel.experiment.scores import read_summary  # pandas is slow to load

    how = load_settings({"evaluation": provenance["config"]["evaluation"]}).evaluation
    summary = read_summary(outdir / "summary.csv", how.measure)
    if set(summary.index.unique("method")) != provenance["methods"].keys():
        raise unfinished
    scores = summary[f"{how.measure}_mean"][summary.documents == summary.documents.max()]
    own = [
        name
        for name, method in provenance["methods"].items()
        if method["parameters"].get("estimator")
    ]
    if (best := scores.idxmax()[0]) in own:
        warn(f"{best} did best in {outdir}/, and is passed over. {NEEDS_PICKLE}")
    if (scores := scores.drop(own, level="method")).empty:
        raise _no_winner(outdir, "has no method that a model file can hold")
    config = {key: provenance["config"][key] for key in METHOD_SECTIONS}
    return scores.idxmax()[0], f"{measure_name(how.measure)} {scores.max():.3f}", config


def _no_winner(outdir: Path, cause: str) -> TermKernelError:
    return TermKernelError(
        f"--method {BEST}: {outdir}/ {cause}. Compare the methods with `termkernel run` on this "
        "data, name another run's folder with --outdir, or name a method."
    )


def _labelled(dataset: Dataset) -> list[tuple[str, tuple[str, ...]]]:
    labelled = dataset.labelled()
    return sorted(zip(labelled.identities(), labelled.labels, strict=True))


def method_for(name: str | None, flags: dict[str, Any], settings: Settings) -> str | None:
    """The flag alone asks for AUTO-MAX, and a method that would ignore it is refused."""
    if "encoder" not in flags:
        return name
    name = name or MOST_ACCURATE_METHOD
    used = {encoder.model for encoder in define_method(name, settings).encoders}
    if not used.issuperset(settings.encoder.models):
        raise TermKernelError(
            f"{name} would not use --encoder. Leave out --method, or choose {MOST_ACCURATE_METHOD}."
        )
    return name
