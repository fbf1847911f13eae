import socket
from pathlib import Path

import pytest

from termkernel import TermKernelError
from termkernel.corpora import download
from termkernel.corpora.reuters.bundle import read_bundle


@pytest.fixture
def archive(pack, official):
    return pack.tar(official)


def test_a_download_is_cached_for_the_next_run(get, mirror, archive, official, target):
    url = mirror.url(archive, 404)
    for _ in range(2):
        assert get(urls=[url]) == "official"
        assert read_bundle(target).files == official
        target.unlink()
    assert len(mirror.requests) == 1


@pytest.mark.parametrize(
    ("reply", "reason", "tries"),
    [
        (404, "HTTP 404", 1),
        (503, "HTTP 503", 3),
        ("cut", "the connection was cut", 3),
        (b"<html>Please log in</html>", "it is damaged", 1),
    ],
)
def test_a_failure_is_named_and_leaves_nothing(reply, reason, tries, get, mirror, tmp_path):
    url = mirror.url(reply)
    with pytest.raises(TermKernelError, match=f"{url}: {reason}"):
        get(urls=[url], edition="official")
    assert len(mirror.requests) == tries
    assert not list(tmp_path.iterdir())


def test_a_silent_host_times_out(get, mirror, monkeypatch):
    monkeypatch.setattr(download, "SILENCE_SECONDS", 0.1)
    with pytest.raises(TermKernelError, match="no answer in time"):
        get(urls=[mirror.url("silence")])


def test_a_retry_starts_afresh(get, mirror, archive):
    assert get(urls=[mirror.url("cut", 503, archive)]) == "official"


def test_a_wrong_checksum_passes_only_with_verify_off(get, mirror, pack, official, cache):
    url = mirror.url(pack.tar(official | {"reut2-003.sgm": b"changed"}))
    with pytest.raises(TermKernelError, match="its checksum is not"):
        get(urls=[url])
    assert get(urls=[url], verify=False) == "official"
    assert not list(cache.glob("official*"))


def test_mirrors_are_tried_in_order_until_one_works(get, mirror, pack, archive, aptemod):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        urls = [
            "not an address",
            f"http://127.0.0.1:{deaf.getsockname()[1]}/",
            mirror.url(404),
            mirror.url(pack.zip(aptemod)),
            mirror.url(pack.zip({"reuters21578.tar.gz": archive})),
            mirror.url(archive),
        ]
        assert get(urls=urls) == "official"
    assert mirror.requests == ["/0", "/1", "/2"]


def test_a_damaged_cache_is_replaced(get, mirror, archive, pack, cache):
    cached = pack.file(archive[:500], cache / "official.archive")
    get(urls=[mirror.url(archive)])
    assert cached.read_bytes() == archive


def test_an_unwritable_cache_costs_only_a_warning(get, mirror, archive, pack, cache, caplog):
    pack.file(b"in the way", cache.parent)
    assert get(urls=[mirror.url(archive)]) == "official"
    assert "TERMKERNEL_CACHE" in caplog.text


def test_an_interrupted_write_leaves_nothing(get, mirror, archive, cache, monkeypatch):
    def write_half(path, data):
        with path.open("wb") as file:
            file.write(data[:100])
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "write_bytes", write_half)
    with pytest.raises(KeyboardInterrupt):
        get(urls=[mirror.url(archive)])
    assert not list(cache.iterdir())


def test_the_size_of_a_download_is_bounded(mirror, monkeypatch):
    monkeypatch.setattr(download, "MOST_BYTES", 1000)
    with pytest.raises(TermKernelError, match="too much"):
        download.download(mirror.url(bytes(1001)))


def test_a_password_in_an_address_is_not_shown(get, mirror, caplog):
    caplog.set_level("INFO")
    with pytest.raises(TermKernelError, match="404") as failure:
        get(urls=[mirror.url(404).replace("//", "//me:sesame@")])
    assert "sesame" not in str(failure.value) + caplog.text
