"""Tying an outdir to Snakemake's records of it.

Snakemake keeps each file's settings under .snakemake, and trusts whatever file it finds at that
path. So every run leaves one new token there and in the outdir. If the two differ, the outdir was
moved, restored from a copy, or written from another folder; the first job then gets a new marker
file as its input, and everything is computed again.
"""

import json
import uuid
from pathlib import Path

from termkernel.storage.atomic import write_json, write_text
from termkernel.storage.digest import digest

RECORDS = Path(".snakemake/termkernel")


class Ownership:
    def __init__(self, outdir: Path) -> None:
        self._record = RECORDS / f"outdir-{digest(str(outdir))}.json"
        self._token = outdir / "work" / "token"
        record = json.loads(self._record.read_bytes()) if self._record.exists() else {}
        token = self._token.read_text() if self._token.exists() else None
        if token in record.get("tokens", ()):
            self.marker = RECORDS / record["marker"]
        else:
            self.marker = RECORDS / f"marker-{digest([str(outdir), record, token])}"
            write_text(self.marker, self.marker.name)

    def renew(self) -> None:
        """Both tokens are valid in between, so that a kill at any point costs no results."""
        old = [self._token.read_text()] if self._token.exists() else []
        new = uuid.uuid4().hex
        write_json(self._record, {"marker": self.marker.name, "tokens": [*old, new]})
        write_text(self._token, new)
        write_json(self._record, {"marker": self.marker.name, "tokens": [new]})
