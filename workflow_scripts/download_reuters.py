"""Get Reuters-21578 from the first source that has it."""

import json
from pathlib import Path
from typing import Any

from termkernel.corpora.reuters.sources import obtain
from termkernel.io.saving import write_json


def main(source: Path, record: str, request: Any, named: str | None, **sources: Any) -> None:
    # The record is no output of the rule, so that the edition outlasts a rerun or a failure.
    earlier = json.loads(Path(record).read_bytes()) if Path(record).exists() else {}
    copy = Path(named).expanduser() if named else None
    edition = obtain(source, named=copy, began_with=earlier.get("edition"), **sources)
    write_json(Path(record), {"edition": edition, "request": request})
