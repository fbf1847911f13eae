"""The subcommands and their flags."""

import atexit
import gc
import sys
import warnings
from collections.abc import Callable, Sequence
from dataclasses import Field
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from termkernel import __version__
from termkernel.cli.terminal import printing_warnings, result_first
from termkernel.cores import usable_cores
from termkernel.errors import TermKernelError
from termkernel.options import READING_OPTIONS, Scope, called_through
from termkernel.progress import tolerate_any_text
from termkernel.workflow.startup import start_quickly

if TYPE_CHECKING:
    from termkernel.cli.project import Inputs

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


Verbose = Annotated[bool, Option("--verbose", "-v", help="Say in detail how the data was read.")]
Command = Callable[..., None]


def reads(scope: Scope, with_verbose: bool = True) -> Callable[[Command], Command]:
    """Give a command the reading flags of its scope. It finds their values in its context."""

    def with_flags(command: Command) -> Command:
        flags = [_flag(x) for x in READING_OPTIONS.values() if x.metadata["scope"] <= scope]
        if with_verbose:
            kind = Parameter.KEYWORD_ONLY
            flags.append(Parameter("verbose", kind, default=False, annotation=Verbose))
        parameters = [*signature(command).parameters.values(), *flags]

        @wraps(command)
        def called(verbose: bool = False, **arguments: Any) -> None:
            with result_first(verbose):
                command(**{key: arguments[key] for key in signature(command).parameters})

        vars(called)["__signature__"] = Signature(parameters)
        called.__annotations__ = {each.name: each.annotation for each in parameters}
        return called

    return with_flags


def _flag(declared: Field) -> Parameter:
    """None stands for a flag that is not given, so that the config's value holds."""
    kinds: dict[Any, Any] = {Sequence[str]: list[str] | None, bool: bool, int: int | None}
    flag = Option(
        f"--{declared.name.replace('_', '-')}",
        help=declared.metadata["help"],
        metavar=declared.metadata["metavar"] or None,
        min=0 if declared.type is int else None,
        rich_help_panel="Reading the data",
    )
    annotation = Annotated[kinds.get(declared.type, str | None), flag]  # type: ignore[valid-type]
    default = False if declared.type is bool else None
    return Parameter(declared.name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


Threads = Annotated[
    int | None, Option(min=1, metavar="N", help="How many cores to use.", show_default="all")
]
ModelFile = Annotated[
    str | None,
    Argument(
        metavar="MODEL", help="A file from `termkernel fit`.", show_default="a project's newest"
    ),
]
OwnCode = Annotated[
    list[Path] | None,
    Option(metavar="FILE.py", help="Run the model's own view or kernel from this file of yours."),
]
Data = Annotated[
    list[str] | None,
    Argument(
        metavar="DATA...",
        help="Tables, or a folder per class. Later labels correct earlier.",
        show_default="a project's data and sheets",
    ),
]
NewData = Annotated[
    list[str] | None,
    Argument(
        metavar="[DATA]...",
        help="- is standard input.",
        show_default="what is piped in, or a project's data",
    ),
]
DEFAULT_METHODS = "AUTO; with --encoder or --classes, AUTO-MAX"
MethodName = Annotated[
    str | None,
    Option(metavar="NAME", help="The method that judges the rows.", show_default=DEFAULT_METHODS),
]
Encoders = Annotated[
    list[str] | None,
    Option(metavar="NAME", help="A sentence encoder, on the Hub or in a folder. Repeatable."),
]
ConfigFile = Annotated[
    Path | None, Option(metavar="FILE", help="Settings on top of ./config.yaml.")
]
SheetFile = Annotated[
    Path | None,
    Option(
        "--output",
        "-o",
        metavar="FILE",
        help="The sheet to write.",
        show_default="the next in a project's sheets/",
    ),
]
AsJson = Annotated[bool, Option("--json", help="Print JSON, for programs.")]


def given(**flags: Any) -> dict[str, Any]:
    return {name: value for name, value in flags.items() if value not in (None, [], ())}


def corpus_flags(context: typer.Context) -> dict[str, Any]:
    flags = given(**{name: context.params.get(name) or None for name in READING_OPTIONS})
    return {name: list(v) if isinstance(v, tuple) else v for name, v in flags.items()}


def inputs(
    context: typer.Context, model: str | None, data: list[str] | None, labelled: bool = False
) -> "Inputs":
    from termkernel.cli.project import find_inputs

    return find_inputs([*filter(None, [model]), *(data or ())], corpus_flags(context), labelled)


def as_settings(context: typer.Context, data: list[str] | None, **more: Any) -> dict[str, Any]:
    path = data and (list(data) if data[1:] else data[0])
    return {**given(**more), "corpus": {**given(path=path), **corpus_flags(context)}}


def encoder_section(names: list[str] | None) -> dict[str, Any] | None:
    return {"models": list(names), "replace_auto": True} if names else None


def listed(words: str | None) -> list[str] | None:
    return None if words is None else words.replace(",", " ").split()


def cores(threads: int | None) -> int:
    return threads or usable_cores()


def show_version(asked: bool) -> None:
    if asked:
        print(f"termkernel {__version__}")
        raise typer.Exit


@app.callback()
def options(
    context: typer.Context,
    version: Annotated[
        bool, Option("--version", callback=show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Find which text classifier suits your labelled documents, then train and use it."""
    context.with_resource(called_through("command"))
    context.with_resource(printing_warnings())


@app.command(context_settings={"ignore_unknown_options": True})
@reads(Scope.TEST_SPLIT, with_verbose=False)  # that flag goes to Snakemake
def run(
    context: typer.Context,
    words: Annotated[
        list[str] | None,
        Argument(metavar="[DATA]...", help="Tables, or a folder per class. Without it: Reuters."),
    ] = None,
    methods: Annotated[
        str | None, Option(metavar="T,EW,...", help="The methods to compare.")
    ] = None,
    sizes: Annotated[
        str | None, Option(metavar="50,all,...", help="The numbers of labels.")
    ] = None,
    repeats: Annotated[
        int | None, Option(metavar="N", help="How many samples of each size.")
    ] = None,
    seed: Annotated[int | None, Option(metavar="N", help="Decides the samples and folds.")] = None,
    sampling: Annotated[
        str | None, Option(metavar="HOW", help="Samples are balanced, proportional or active.")
    ] = None,
    outdir: Annotated[
        str | None, Option(metavar="FOLDER", help="Where the results go.", show_default="results")
    ] = None,
    encoder: Encoders = None,
) -> None:
    """Compare the methods as the number of labels grows.

    Other settings come from ./config.yaml, if there is one.
    Other flags go to Snakemake: -n, --cores 4, --unlock, --profile slurm.
    """
    from termkernel.cli.run import run_workflow

    flags = given(
        methods=listed(methods),
        sample_sizes=listed(sizes),
        repeats=repeats,
        seed=seed,
        sampling=sampling,
        outdir=outdir,
        encoder=encoder_section(encoder),
    )
    own_flags = [flag for param in context.command.params for flag in param.opts if flag[0] == "-"]
    run_workflow(words or [], flags, corpus_flags(context), own_flags)


@app.command()
@reads(Scope.TEST_SPLIT, with_verbose=False)
def init(
    context: typer.Context,
    words: Annotated[
        list[str] | None,
        Argument(metavar="[DATA]...", help="Tables, or a folder per class. Or NAME.yaml to write."),
    ] = None,
) -> None:
    """Make this folder a project, in which the commands need no file.

    Without DATA, write a config.yaml with every setting, to edit.
    """
    from termkernel.cli.init import init_folder

    init_folder(words or [], corpus_flags(context))


@app.command()
@reads(Scope.TEST_SPLIT)
def fit(
    context: typer.Context,
    data: Data = None,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="MODEL",
            help="The file to write.",
            show_default="the next in a project's models/",
        ),
    ] = None,
    method: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="A method, or best for the winner of an earlier run on this data.",
            show_default=DEFAULT_METHODS,
        ),
    ] = None,
    outdir: Annotated[
        str | None,
        Option(
            metavar="FOLDER", help="That run's folder, for --method best.", show_default="results"
        ),
    ] = None,
    teacher: Annotated[
        str | None,
        Option(metavar="METHOD", help="A slower method, which labels the other rows for this one."),
    ] = None,
    encoder: Encoders = None,
    configfile: ConfigFile = None,
    accuracy: Annotated[
        float | None, Option(metavar="0.95", help="Promise that this part of the answers is right.")
    ] = None,
    recall: Annotated[
        list[str] | None,
        Option(
            metavar="CLASS=0.98", help="Promise that this part of a class is found or left blank."
        ),
    ] = None,
    calibrate: Annotated[
        bool, Option("--calibrate", help="Give probabilities, as the AUTO methods always do.")
    ] = False,
    threads: Threads = None,
) -> None:
    """Train one model on the labelled rows or the classes' names, and say what to expect of it."""
    from termkernel.cli.fit import fit_file, promises_in

    flags = as_settings(context, data, outdir=outdir, encoder=encoder_section(encoder))
    promises = promises_in(accuracy, recall or [])
    fit_file(output, method, teacher, configfile, flags, cores(threads), calibrate, promises)


@app.command()
@reads(Scope.ROWS)
def predict(
    context: typer.Context,
    model: ModelFile = None,
    data: NewData = None,
    output: Annotated[
        str,
        Option(
            "--output", "-o", metavar="FILE", help="The file to write; - is CSV on standard output."
        ),
    ] = "-",
    top_k: Annotated[int, Option(min=0, help="Also give the K best classes.", metavar="K")] = 0,
    min_score: Annotated[
        float | None, Option(metavar="SCORE", help="Leave `predicted` blank below this score.")
    ] = None,
    probabilities: Annotated[
        bool, Option("--probabilities", help="Add a column p_CLASS for every class.")
    ] = False,
    raw: Annotated[
        bool, Option("--raw", help="Keep every cell as it is, also what looks like a formula.")
    ] = False,
    code: OwnCode = None,
    threads: Threads = None,
) -> None:
    """Add the columns `predicted`, `score` and, if the model has it, `probability` to a table."""
    from termkernel.cli.predict import Wanted, predict_file

    target = None if output == "-" else Path(output)
    wanted = Wanted(top_k, min_score, probabilities, raw)
    predict_file(inputs(context, model, data), code or (), target, wanted, threads or 0)


@app.command()
@reads(Scope.LABELS)
def evaluate(
    context: typer.Context,
    model: ModelFile = None,
    data: Data = None,
    against: Annotated[
        Path | None,
        Option(metavar="OLD", help="Compare with an older model, and write the rows that changed."),
    ] = None,
    as_json: AsJson = False,
    report: Annotated[
        Path | None,
        Option(
            "--report", "-o", metavar="PAGE.html", help="Also write a page, and PAGE-mistakes.csv."
        ),
    ] = None,
    texts: Annotated[
        bool | None,
        Option(
            "--texts/--no-texts",
            help="Whether the page quotes the rows that are wrong.",
            show_default="only with report.texts: true",
        ),
    ] = None,
    code: OwnCode = None,
    threads: Threads = None,
) -> None:
    """Score a saved model on labelled rows: in a project, on those that it has not seen."""
    from termkernel.cli.evaluate import evaluate_file

    evaluate_file(
        inputs(context, model, data, labelled=True),
        code or (),
        against,
        as_json,
        report,
        texts,
        cores(threads),
    )


@app.command()
@reads(Scope.MACHINE_LABELS)
def estimate(
    context: typer.Context,
    model: ModelFile = None,
    data: NewData = None,
    by: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="Shares for each of its values, such as months."),
    ] = None,
    differences: Annotated[
        bool, Option("--differences", help="With --by: the differences between the groups.")
    ] = False,
    label_shift: Annotated[
        bool,
        Option("--label-shift", help="Assume that the file has another mix of classes."),
    ] = False,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Also draw the shares: .png, .svg or .pdf.")
    ] = None,
    as_json: AsJson = False,
    code: OwnCode = None,
    threads: Threads = None,
) -> None:
    """Estimate each class's share of unlabelled rows, corrected for the model's errors.

    The model's labelled rows must be a random sample of them, or differ only in the classes' mix.
    With --by, DATA must hold those rows too.
    """
    from termkernel.cli.estimate import Wanted, estimate_file

    if by and by[1:]:
        raise TermKernelError("--by takes one column. For pairs of values, join them in a new one.")
    wanted = Wanted(by[0] if by else None, differences, label_shift, plot, as_json)
    estimate_file(inputs(context, model, data), code or (), wanted, cores(threads))


@app.command()
@reads(Scope.TRAINING)
def suggest(
    context: typer.Context,
    data: Data = None,
    output: SheetFile = None,
    count: Annotated[
        int,
        Option(
            "--number",
            "-n",
            min=0,
            metavar="N",
            help="How many rows to choose. 0 says where the work stands.",
        ),
    ] = 50,
    random: Annotated[
        int, Option(min=0, metavar="N", help="Add N random rows, which can show the accuracy.")
    ] = 0,
    audit: Annotated[
        bool, Option("--audit", help="Draw the random rows from the labelled ones too.")
    ] = False,
    find: Annotated[
        str | None, Option(metavar="CLASS", help="Choose the rows likeliest to be of this class.")
    ] = None,
    method: MethodName = None,
    encoder: Encoders = None,
    seed: Annotated[int | None, Option(metavar="N", help="Decides the random rows.")] = None,
    configfile: ConfigFile = None,
    threads: Threads = None,
) -> None:
    """Choose the unlabelled rows to label next, and write them to a sheet to fill in."""
    from termkernel.api.suggesting import Wanted
    from termkernel.cli.sheets import Request, suggest_rows

    flags = as_settings(context, data, seed=seed, encoder=encoder_section(encoder))
    wanted = Wanted(count, random, audit, find or None)
    suggest_rows(Request(output, method, configfile, flags, cores(threads)), wanted)


@app.command()
@reads(Scope.TRAINING)
def check(
    context: typer.Context,
    data: Data = None,
    output: SheetFile = None,
    count: Annotated[
        int | None,
        Option(
            "--number",
            "-n",
            min=1,
            metavar="N",
            help="The most rows to list.",
            show_default="every doubtful row",
        ),
    ] = None,
    method: MethodName = None,
    encoder: Encoders = None,
    configfile: ConfigFile = None,
    threads: Threads = None,
) -> None:
    """List the rows whose labels are likeliest to be wrong, in a sheet to correct."""
    from termkernel.cli.sheets import Request, check_labels

    flags = as_settings(context, data, encoder=encoder_section(encoder))
    check_labels(Request(output, method, configfile, flags, cores(threads)), count)


@app.command()
def explain(
    model: ModelFile = None,
    document: Annotated[
        str | None, Argument(metavar="[TEXT]", help="One document; - reads standard input.")
    ] = None,
    top: Annotated[int, Option(min=1, metavar="N", help="How many words to show.")] = 10,
    code: OwnCode = None,
) -> None:
    """Show each class's strongest words, or those that decide one text."""
    from termkernel.cli.explain import explain_model

    explain_model([word for word in (model, document) if word is not None], code or (), top)


def main() -> None:
    start_quickly()
    atexit.register(gc.freeze)  # nothing needs tidying up at the end
    tolerate_any_text()
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
    try:
        app(prog_name="termkernel")
    except (TermKernelError, OSError) as error:
        sys.exit(f"Error: {error}")
    except MemoryError:
        sys.exit("Error: out of memory. Use fewer rows or classes, or a larger machine.")
