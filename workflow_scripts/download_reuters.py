"""Get Reuters-21578 from the first source that has it."""

import json
from pathlib import Path
from typing import Any

from job import run
from termkernel.corpora.reuters.sources import obtain
from termkernel.io.saving import write_json


def main(source: Path, request: dict[str, Any], origins: dict[str, Any]) -> None:
    # The record is no output of the rule, so that the edition outlasts a rerun or a failure.
    record = source.with_suffix(".json")
    earlier = json.loads(record.read_bytes()) if record.exists() else {}
    named = origins.pop("named")
    edition = obtain(
        source,
        named=Path(named).expanduser() if named else None,
        began_with=earlier.get("edition"),
        verify=request.pop("verify"),
        **origins,
    )
    write_json(record, {"edition": edition, "request": request})


if __name__ == "__main__":
    run(main)
