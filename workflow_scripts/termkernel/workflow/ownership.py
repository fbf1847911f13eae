"""Tying an outdir to Snakemake's records of it.

Snakemake keeps each file's settings under .snakemake, and takes a file without a record to be up
to date. So the first job leaves a marker named after those records. If the outdir was moved, or
last written from another folder, the marker is missing and everything is computed again.
"""

import uuid
from contextlib import suppress
from pathlib import Path

from termkernel.workflow.digest import digest

RECORDS = Path(".snakemake/termkernel")


def marker(outdir: Path) -> Path:
    identity = RECORDS / "identity"
    RECORDS.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):  # a link is made with its content, and only once
        identity.symlink_to(uuid.uuid4().hex)
    return outdir / "work" / "owner" / digest([str(identity.readlink()), str(outdir)])
