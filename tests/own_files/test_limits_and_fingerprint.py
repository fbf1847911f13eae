import os

import pytest

from termkernel import TermKernelError, read
from termkernel.data.fingerprint import fingerprint
from termkernel.io import limits


@pytest.mark.parametrize("use", [fingerprint, read])
def test_missing_huge_and_endless_files_are_refused(save, tmp_path, use):
    with pytest.raises(TermKernelError, match=r"gone\.csv.* not exist"):
        use(tmp_path / "gone.csv")
    sparse = save("")
    os.truncate(sparse, limits.MAX_CORPUS_BYTES + 1)
    for path in (sparse, tmp_path):
        with pytest.raises(TermKernelError, match="limit of 2 GB"):
            use(path)
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(TermKernelError, match="regular file"):
        use(tmp_path / "pipe")


def test_a_workbook_is_measured_unpacked(save_workbook, monkeypatch):
    path = save_workbook(Data=[["text", "label", "x" * 30_000]])
    monkeypatch.setattr(limits, "MAX_CORPUS_BYTES", 2 * path.stat().st_size)
    with pytest.raises(TermKernelError, match=" limit of"):
        read(path)


def test_a_book_length_document_is_read(save):
    found = read(save(f"text,label\n{'x' * 1_000_000},a\nb,b\n"))
    assert len(found.text[0]) == 1_000_000


@pytest.mark.parametrize(
    ("name", "template", "place"),
    [
        ("t.csv", 'text,label\n"{}",a\n', r"t\.csv, (row|line) 2"),
        ("mail/a/1.txt", "{}", r"mail/a/1\.txt"),
    ],
)
@pytest.mark.parametrize("end", [" ", "\n"])
def test_document_length(save, tmp_path, name, template, place, end):
    save(template.format(("x" * 999 + end) * 5_001), name)
    with pytest.raises(TermKernelError, match=f"{place}.*limit of 5,000,000 characters"):
        read(tmp_path / name.split("/")[0])


def test_class_count_and_label_length(save):
    rows = "".join(f"words,c{number // 2}\n" for number in range(10_002))
    with pytest.raises(TermKernelError, match=r"5,001 classes.* 5,000\b"):
        read(save("text,label\n" + rows))
    with pytest.raises(TermKernelError, match=r"row 2: .*limit of 300 characters"):
        read(save(f"text,label\nwords,{'x' * 301}\n"))


def test_fingerprint_follows_content_and_class_but_not_time(save, tmp_path):
    folder, file = tmp_path / "mail", save("one", "mail/a/1.txt")
    before = fingerprint(folder), fingerprint(file)
    os.utime(file, (0, 0))
    save("", "mail/.DS_Store")
    assert (fingerprint(folder), fingerprint(file)) == before
    file.write_text("two")
    edited = fingerprint(folder)
    assert edited != before[0]
    assert fingerprint(file) != before[1]
    file.parent.rename(folder / "b")
    assert fingerprint(folder) != edited
