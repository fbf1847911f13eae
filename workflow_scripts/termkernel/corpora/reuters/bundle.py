"""The one form in which a copy is handed on: a zip whose bytes depend on its content alone."""

import json
import zipfile
from pathlib import Path

from termkernel.corpora.reuters.editions import Content
from termkernel.errors import TermKernelError
from termkernel.io.saving import atomic_path

MANIFEST = "manifest.json"
UNIX = 3


def write_bundle(content: Content, target: Path) -> None:
    manifest = {
        "edition": content.edition,
        "checksum": content.checksum,
        "verified": content.verified,
    }
    members = {MANIFEST: json.dumps(manifest).encode(), **content.files}
    # Uncompressed, which is quick and leaves no trace of the zlib in use.
    with atomic_path(target) as scratch, zipfile.ZipFile(scratch, "w") as bundle:
        for name in sorted(members):
            entry = zipfile.ZipInfo(name)  # dated 1980, not now
            entry.create_system = UNIX
            bundle.writestr(entry, members[name])


def read_bundle(path: Path) -> Content:
    try:
        with zipfile.ZipFile(path) as bundle:
            files = {name: bundle.read(name) for name in bundle.namelist()}
        manifest = json.loads(files.pop(MANIFEST))
    except (OSError, zipfile.BadZipFile, KeyError) as error:
        raise TermKernelError(f"{path} is damaged ({error}). Delete it and run again.") from error
    return Content(files=files, **manifest)
