import hashlib
import io
import os
import subprocess
import sys
import tarfile
import time

import pytest

from termkernel import TermKernelError
from termkernel.corpora.reuters import editions, reading
from termkernel.corpora.reuters.bundle import read_bundle
from termkernel.corpora.reuters.copies import fingerprint


def under(prefix, files):
    return {prefix + name: data for name, data in files.items()}


def each(change, files):
    return {name: change(data) for name, data in files.items()}


def with_macos_litter(files):
    shadows = {"._".join(os.path.split(name)): b"\0\5" for name in files}
    return files | shadows | under("__MACOSX/", shadows) | {".DS_Store": b"", "README": b"hello"}


FORMS = {
    "tar.gz": lambda pack, files: pack.file(pack.tar(files)),
    "plain tar": lambda pack, files: pack.file(pack.tar(under("./a/b/", files), "w")),
    "reversed tar.xz": lambda pack, files: pack.file(
        pack.tar(dict(reversed(files.items())), "w:xz")
    ),
    "zip": lambda pack, files: pack.file(pack.zip(under("reuters/", files))),
    "zip with backslashes": lambda pack, files: pack.file(pack.zip(under("reuters\\", files))),
    "zip around tar.gz": lambda pack, files: pack.file(
        pack.zip({"reuters21578.tar.gz": pack.tar(files), "reuters21578.html": b"<p>"})
    ),
    "macOS zip": lambda pack, files: pack.file(pack.zip(with_macos_litter(files))),
    "macOS folder": lambda pack, files: pack.folder(with_macos_litter(files)),
    "folder above": lambda pack, files: pack.folder(under("reuters21578/", files)),
    "folder with archive": lambda pack, files: pack.folder(
        {"reuters21578.tar.gz": pack.tar(files)}
    ),
    "NLTK data folder": lambda pack, files: pack.folder(under("corpora/reuters/", files)),
    "CRLF": lambda pack, files: pack.folder(each(lambda data: data.replace(b"\n", b"\r\n"), files)),
    "BOM": lambda pack, files: pack.folder(each(lambda data: b"\xef\xbb\xbf" + data, files)),
}


@pytest.mark.parametrize("edition", ["official", "aptemod"])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_bytes(form, edition, request, get, pack, target, monkeypatch):
    files = request.getfixturevalue(edition)
    get(named=pack.folder(files, "plain"))
    expected = target.read_bytes()
    target.unlink()
    monkeypatch.setattr(time, "time", lambda: 2e9)

    assert get(named=FORMS[form](pack, files)) == edition
    assert target.read_bytes() == expected
    assert read_bundle(target).files == files


def test_a_named_copy_is_not_cached(get, pack, official, cache):
    get(named=pack.file(pack.tar(official)))
    assert not cache.exists()


def flip_crc(archive):
    return archive[:-8] + bytes([archive[-8] ^ 1]) + archive[-7:]


UNREADABLE = {
    "missing": (lambda pack, files: pack.root / "nowhere", "does not exist"),
    "empty folder": (lambda pack, files: pack.folder({}), "holds neither"),
    "other archive": (lambda pack, files: pack.file(pack.zip({"a.txt": b"a"})), "holds neither"),
    "empty file": (lambda pack, files: pack.file(b""), "damaged"),
    "web page": (lambda pack, files: pack.file(b"<html>Please log in</html>"), "damaged"),
    "cut tar.gz": (lambda pack, files: pack.file(pack.tar(files)[:3000]), "damaged"),
    "cut zip": (lambda pack, files: pack.file(pack.zip(files)[:3000]), "damaged"),
    "wrong CRC": (lambda pack, files: pack.file(flip_crc(pack.tar(files))), "damaged"),
    "two copies": (
        lambda pack, files: pack.file(pack.tar(files | {"old/reut2-000.sgm": b"other"})),
        "two different files named reut2-000.sgm",
    ),
}


@pytest.mark.parametrize("flaw", UNREADABLE)
def test_an_unreadable_copy_never_falls_through(flaw, get, pack, official, mirror, target):
    make, reason = UNREADABLE[flaw]
    with pytest.raises(TermKernelError, match=f"{reason}.*TERMKERNEL_REUTERS"):
        get(named=make(pack, official), urls=[mirror.url(pack.tar(official))], verify=False)
    assert not target.exists()
    assert mirror.requests == []


@pytest.mark.parametrize("edition", ["official", "aptemod"])
def test_an_edited_copy_needs_verify_off(edition, request, get, pack, target):
    files = request.getfixturevalue(edition)
    get(named=pack.folder(files), verify=False)
    assert read_bundle(target).verified

    edited = pack.folder(files | {max(files): files[max(files)] + b"\n"})
    with pytest.raises(TermKernelError, match=r"checksum.*corpus\.verify"):
        get(named=edited)
    get(named=edited, verify=False)
    assert not read_bundle(target).verified


def test_a_renamed_aptemod_file_changes_the_checksum(get, pack, aptemod):
    aptemod["training/99"] = aptemod.pop("training/9")
    with pytest.raises(TermKernelError, match="checksum"):
        get(named=pack.folder(aptemod))


def test_missing_files_are_counted(get, pack, official):
    del official["reut2-007.sgm"]
    with pytest.raises(TermKernelError, match="21 files, not 22"):
        get(named=pack.folder(official))


def test_the_published_archive_is_known_by_its_own_checksum(
    get, pack, sgml_files, target, monkeypatch
):
    archive = pack.tar(sgml_files)
    monkeypatch.setattr(editions, "OFFICIAL_ARCHIVE_CHECKSUM", hashlib.sha256(archive).hexdigest())
    for form in (archive, pack.zip({"reuters21578.tar.gz": archive})):
        get(named=pack.file(form))
        assert read_bundle(target).verified


@pytest.mark.parametrize("form", ["tar", "zip"])
@pytest.mark.parametrize("name", ["../escaped", "a/../../escaped", "..\\escaped", "{}/escaped"])
def test_an_archive_that_points_outside_is_refused(form, name, get, pack, official, tmp_path):
    archive = getattr(pack, form)(official | {name.format(tmp_path): b"x"})
    with pytest.raises(TermKernelError, match="points outside"):
        get(named=pack.file(archive, "inner/archive"))
    assert not list(tmp_path.rglob("*escaped"))


def test_a_link_in_an_archive_is_not_followed(get, pack, official):
    link = tarfile.TarInfo("reut2-000.sgm")
    link.type, link.linkname = tarfile.SYMTYPE, str(pack.file(official.pop(link.name), "outside"))
    buffer = io.BytesIO(pack.tar(official, "w"))
    with tarfile.open(fileobj=buffer, mode="a") as archive:
        archive.addfile(link)
    with pytest.raises(TermKernelError, match="21 files"):
        get(named=pack.file(buffer.getvalue()))


@pytest.mark.parametrize("form", ["tar.gz", "zip", "zip around tar.gz", "macOS folder"])
def test_the_unpacked_size_is_bounded(form, get, pack, monkeypatch):
    monkeypatch.setattr(reading, "MOST_BYTES", 1_000_000)
    files = {"reut2-000.sgm": bytes(600_000), "reut2-001.sgm": bytes(600_000)}
    with pytest.raises(TermKernelError, match="more than 1 MB"):
        get(named=FORMS[form](pack, files), verify=False)


@pytest.mark.parametrize("edition", ["official", "aptemod"])
@pytest.mark.parametrize("form", ["folder", "tar"])
def test_the_fingerprint_follows_content_alone(form, edition, request, pack):
    def write(files, name):
        if form == "folder":
            return pack.folder(files, name)
        return pack.file(pack.tar(files, "w"), name)

    files = request.getfixturevalue(edition)
    here, there = write(files, "here"), write(files, "there")
    for path in (there, *there.rglob("*")):
        os.utime(path, (0, 0))
    edited = write(files | {max(files): files[max(files)].swapcase()}, "edited")
    assert fingerprint(here) == fingerprint(there) != fingerprint(edited)


def test_a_missing_copy_has_no_fingerprint(tmp_path):
    with pytest.raises(TermKernelError, match=r"nowhere.*does not exist"):
        fingerprint(tmp_path / "nowhere")


def test_fingerprinting_and_parsing_import_nothing_heavy():
    program = "import sys, termkernel.corpora.reuters.copies, termkernel.corpora.reuters.parse;"
    modules = subprocess.check_output(
        [sys.executable, "-c", program + "print(*sys.modules)"],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        text=True,
    ).split()
    assert not {"pooch", "requests", "numpy", "pydantic", "filelock"} & set(modules)
