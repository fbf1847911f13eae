"""The `termkernel` command, called in this process."""

import csv
import io

from typer.testing import CliRunner

from termkernel.cli.app import app


def attempt(line, *words):
    """The result, also of a command that fails."""
    return CliRunner().invoke(app, [*line.split(), *map(str, words)])


def command(line, *words, **options):
    words = [*line.split(), *map(str, words)]
    result = CliRunner().invoke(app, words, catch_exceptions=False, **options)
    assert result.exit_code == 0, result.output
    return result


def fit(path, flags=""):
    """What `fit` prints about a file. The model goes beside it."""
    return command(f"fit --method LINEAR {flags}", path, "-o", path.with_name("m")).stdout


def rows_of(result):
    return list(csv.DictReader(io.StringIO(result.stdout)))
