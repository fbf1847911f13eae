"""What the scripts share: the library beside them, their flags, and their log.

A script imports this before the library, and ends in `run(main)`. Each argument of its `main` is
then a flag. Both output streams go to `--log`; messages for the user also reach the terminal.
"""

import argparse
import importlib.util
import json
import logging
import os
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn, TextIO, get_type_hints


def import_library() -> None:
    """Load the library that belongs to this workflow, even from inside a conda environment."""
    scripts = Path(__file__).resolve().parent
    library = scripts / "termkernel" if (scripts / "termkernel").is_dir() else scripts.parents[1]
    spec = importlib.util.spec_from_file_location("termkernel", library / "__init__.py")
    assert spec is not None and spec.loader is not None  # noqa: PT018
    # A second copy of the package would lack the subpackages that the first has imported.
    if getattr(sys.modules.get("termkernel"), "__file__", None) != spec.origin:
        sys.modules["termkernel"] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules["termkernel"])

    from termkernel.workflow.startup import start_quickly

    start_quickly()


import_library()


def run(main: Callable[..., None]) -> NoReturn:
    arguments = read_flags(main)
    path = arguments.pop("log")
    status = status_of(main, arguments, open_log(path) if path else sys.stderr)
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)  # every output is closed, and tidying the libraries up would only take time


def read_flags(main: Callable[..., None]) -> dict[str, Any]:
    """By their annotations: paths and texts as they are, and anything else as JSON.

    A rule writes a flag without a value where its job has no such file or setting.
    """
    parser = argparse.ArgumentParser(description=sys.modules[main.__module__].__doc__)
    forms: dict[Any, dict[str, Any]] = {
        Path: {"type": Path, "metavar": "FILE"},
        Path | None: {"type": Path, "metavar": "FILE", "nargs": "?"},
        list[Path]: {"type": Path, "metavar": "FILE", "nargs": "*"},
        str: {"metavar": "TEXT"},
    }
    for name, annotation in get_type_hints(main).items():
        if name != "return":
            form = forms.get(annotation, {"type": json.loads, "metavar": "JSON", "nargs": "?"})
            parser.add_argument(f"--{name.replace('_', '-')}", required=True, **form)
    parser.add_argument("--log", type=Path, metavar="FILE")
    return vars(parser.parse_args())


def status_of(main: Callable[..., None], arguments: dict[str, Any], log: TextIO) -> int:
    from termkernel.errors import TermKernelError

    try:
        main(**arguments)
    except TermKernelError as error:
        print(f"Error: {error}", file=log)
        return 1
    except KeyboardInterrupt:
        print("Error: interrupted.", file=log)
        return 130
    except Exception as error:
        traceback.print_exc(file=log)
        print(f"Error: {type(error).__name__}: {error}", file=log)
        return 1
    return 0


def open_log(path: Path) -> TextIO:
    terminal = os.fdopen(os.dup(2), "w", buffering=1, errors="replace")
    path.parent.mkdir(parents=True, exist_ok=True)
    log = path.open("w", buffering=1, encoding="utf-8", errors="replace")
    os.dup2(log.fileno(), 1)
    os.dup2(log.fileno(), 2)
    sys.stdout, sys.stderr = log, terminal

    logging.captureWarnings(True)
    logging.basicConfig(stream=log, format="%(asctime)s %(message)s")
    spoken = logging.StreamHandler(terminal)
    spoken.setLevel(logging.INFO)
    clear_progress_bar = "\r\x1b[K" if terminal.isatty() else ""
    spoken.setFormatter(logging.Formatter(f"{clear_progress_bar}%(message)s"))
    logging.getLogger("termkernel").addHandler(spoken)
    logging.getLogger("termkernel").setLevel(logging.DEBUG)
    return log
