"""The `termkernel` command, called in this process."""

import csv
import io

from typer.testing import CliRunner

from termkernel.cli.app import app


def command(line, *words, **options):
    words = [*line.split(), *map(str, words)]
    result = CliRunner().invoke(app, words, catch_exceptions=False, **options)
    assert result.exit_code == 0, result.output
    return result


def rows_of(result):
    return list(csv.DictReader(io.StringIO(result.stdout)))
