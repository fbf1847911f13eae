"""The `termkernel` command, called in this process."""

import copy
import csv
import io

from typer.testing import CliRunner

from termkernel.cli.app import app

WITH_NOTES = ("fit", "predict", "evaluate", "estimate", "suggest", "check")


def attempt(line, *words, verbose=True, **options):
    """The result, also of a command that fails. Unless told not to, it has the reading's notes."""
    words = [*line.split(), *map(str, words)]
    if verbose and words[0] in WITH_NOTES:
        words.insert(1, "--verbose")
    # The runner builds every subcommand's flags anew, which takes longer than many commands do.
    lean = copy.copy(app)
    asked = [each for each in app.registered_commands if each.callback.__name__ in words[:1]]
    lean.registered_commands = asked or app.registered_commands
    return CliRunner().invoke(lean, words, **options)


def command(line, *words, **options):
    result = attempt(line, *words, catch_exceptions=False, **options)
    assert result.exit_code == 0, result.output
    return result


def fit(path, flags=""):
    """What `fit` prints about a file. The model goes beside it."""
    return command(f"fit --method LINEAR {flags}", path, "-o", path.with_name("m")).stdout


def rows_of(result):
    return list(csv.DictReader(io.StringIO(result.stdout)))
