"""Snakemake's command, forked from a process that has imported it: that is most of a short run.

termkernel must not be imported here, so that each Snakefile loads the library beside it.
"""

import multiprocessing
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

SERVER = multiprocessing.get_context("forkserver")
PRELOADED = ["snakemake.cli", "snakemake.report.html_reporter", "scipy.sparse"]
SERVER.set_forkserver_preload([*PRELOADED, "chardet", "filelock", "regex", "requests", "typer"])


def run(command, folder, variables):
    """As `subprocess.run` would run `python -m MODULE ...`, with its output captured."""
    with tempfile.TemporaryDirectory() as streams:
        files = [Path(streams, name) for name in ("stdout", "stderr")]
        process = SERVER.Process(target=_become, args=(command, folder, variables, files))
        process.start()
        process.join()
        return subprocess.CompletedProcess(command, process.exitcode, *map(Path.read_text, files))


def _become(command, folder, variables, files):
    for number, file in enumerate(files, 1):
        os.dup2(os.open(file, os.O_WRONLY | os.O_CREAT), number)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)
    sys.path[:0] = filter(None, variables.get("PYTHONPATH", "").split(os.pathsep))
    sys.orig_argv, sys.argv = command, command[2:]
    assert "termkernel" not in sys.modules
    runpy.run_module(command[2], run_name="__main__", alter_sys=True)
