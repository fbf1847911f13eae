"""Runs one rule's script: job.py LOG PARAM [--name VALUE ...] ...

The param names the script, whose `main` gets its settings and the named values that it takes. Both
output streams go to the log; messages and progress bars for the user also reach the terminal.
"""

import importlib
import importlib.util
import json
import logging
import os
import sys
import traceback
from pathlib import Path
from typing import Any, TextIO, get_type_hints


def import_library() -> None:
    """Load the library that belongs to this workflow, even from inside a conda environment."""
    scripts = Path(__file__).resolve().parent
    library = scripts / "termkernel" if (scripts / "termkernel").is_dir() else scripts.parents[1]
    spec = importlib.util.spec_from_file_location("termkernel", library / "__init__.py")
    assert spec is not None and spec.loader is not None  # noqa: PT018
    sys.modules["termkernel"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["termkernel"])


def open_log(path: str) -> TextIO:
    terminal = os.fdopen(os.dup(2), "w", buffering=1, errors="replace")
    log = Path(path).open("w", buffering=1, encoding="utf-8", errors="replace")  # noqa: SIM115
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


def named_values(words: list[str], types: dict[str, Any]) -> dict[str, Any]:
    """Read `--name VALUE ...` groups as the script's annotations ask: list, number or path."""
    groups: dict[str, list[str]] = {}
    for word in words:
        if word.startswith("--") and word[2:].isidentifier():
            values = groups[word[2:]] = []
        else:
            values.append(word)

    def convert(values: list[str], kind: Any) -> Any:
        if kind == list[Path]:
            return list(map(Path, values))
        return (int if kind is int else Path)(values[0]) if values else None

    return {name: convert(values, types[name]) for name, values in groups.items() if name in types}


def main(log_path: str, param: str, *words: str) -> int:
    log = open_log(log_path)
    import_library()
    from termkernel.errors import TermKernelError
    from termkernel.workflow.startup import start_quickly

    start_quickly()
    try:
        job = json.loads(param)
        handed = json.loads(os.environ.get("TERMKERNEL_UNTRACKED", "{}"))
        run = importlib.import_module(job["script"]).main
        untracked = handed.get(job["script"]) or handed.get(log_path, {})
        values = named_values(list(words), get_type_hints(run))
        run(**job["settings"], **untracked, **values)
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


if __name__ == "__main__":
    status = main(*sys.argv[1:])
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)  # every output is closed, and tidying the libraries up would only take time
