"""Record what it takes to repeat the run."""

import json
from pathlib import Path
from typing import Any

from job import run
from termkernel.io.saving import write_json
from termkernel.workflow.provenance import provenance_record


def main(overview: Path, encoders: list[Path], provenance: Path, launch: dict[str, Any]) -> None:
    corpus = json.loads(overview.read_bytes())
    by_method = {file.stem: _encoders_in(file) for file in encoders}
    write_json(provenance, provenance_record(corpus, by_method, **launch))


def _encoders_in(file: Path) -> list[dict[str, Any]]:
    fetched = json.loads(file.read_bytes())["encoders"]
    return [{"model": each["settings"]["model"], **each["source"]} for each in fetched]


if __name__ == "__main__":
    run(main)
