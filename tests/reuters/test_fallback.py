from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from messages import says
from termkernel import TermKernelError
from termkernel.corpora.reuters import conda_forge
from termkernel.corpora.reuters.bundle import read_bundle
from termkernel.corpora.reuters.sources import Search


def kept(cache):
    return {path.name for path in cache.iterdir()} - {"conda.lock"}


@pytest.mark.parametrize("name", ["micromamba", "mamba", "conda"])
def test_only_the_corpus_is_kept(name, get, install_fake, aptemod, target, cache, caplog):
    calls = install_fake(name, first=f"assert {str(cache)!r} in os.environ['CONDA_PKGS_DIRS']")
    assert get() == "aptemod"
    assert read_bundle(target).files == aptemod
    assert kept(cache) == {"aptemod.zip"}
    assert "500 MB" in caplog.text

    assert get() == "aptemod"
    [call] = calls()
    assert " ".join(call).endswith("--override-channels --channel conda-forge --no-deps nltk_data")


def test_the_quickest_installer_is_preferred(get, install_fake):
    install_fake("conda")
    calls = install_fake("micromamba")
    get()
    assert [Path(call[0]).name for call in calls()] == ["micromamba"]


@pytest.mark.parametrize(
    ("fake", "reason"),
    [
        ({"first": "sys.exit('solving\\nno space left')"}, "micromamba failed: no space left"),
        ({"first": "sys.exit(3)"}, "micromamba failed: exit status 3"),
        ({"files": {}}, "the package has no usable Reuters"),
        ({"files": {"cats.txt": b""}}, "its checksum is not"),
    ],
)
def test_a_failed_install_leaves_nothing(fake, reason, get, install_fake, cache):
    install_fake(**fake)
    with pytest.raises(TermKernelError, match=f"conda-forge: {reason}"):
        get()
    assert not kept(cache)


def test_a_hanging_installer_is_stopped(get, install_fake, monkeypatch):
    monkeypatch.setattr(conda_forge, "INSTALL_SECONDS", 0.1)
    install_fake(first="time.sleep(30)")
    with pytest.raises(TermKernelError, match="did not finish in time"):
        get()


def test_leftovers_are_removed_unless_their_run_is_alive(get, mirror, pack, official, cache):
    urls = [mirror.url(pack.tar(official))]
    with conda_forge.sole_installer(cache):
        live = pack.folder({"pkgs/bulk": b"x"}, cache / "conda-scratch-live")
        get(urls=urls)
        assert live.exists()
    dead = pack.folder({"pkgs/bulk": b"x"}, cache / "conda-scratch-dead")
    get(urls=urls)
    assert not dead.exists()


def test_concurrent_runs_install_once(install_fake, cache, aptemod):
    calls = install_fake(first="time.sleep(0.2)")
    with ThreadPoolExecutor() as pool:
        runs = [pool.submit(Search(cache, verify=True).on_conda_forge) for _ in range(3)]
    assert [run.result().files for run in runs] == [aptemod] * 3
    assert len(calls()) == 1


def test_nltk_data_comes_before_conda(get, install_fake, pack, aptemod, monkeypatch, tmp_path):
    calls = install_fake()
    pack.folder({"cats.txt": b"damaged"}, "chosen/corpora/reuters")
    monkeypatch.setenv("NLTK_DATA", str(tmp_path / "chosen"))
    pack.file(pack.zip(aptemod), "home/nltk_data/corpora/reuters.zip")
    assert get() == "aptemod"
    assert not calls()


def test_nltk_data_may_be_named_by_its_variable(get, pack, aptemod, monkeypatch, tmp_path):
    pack.folder(aptemod, "chosen/corpora/reuters")
    monkeypatch.setenv("NLTK_DATA", f"{tmp_path / 'absent'}:{tmp_path / 'chosen'}")
    assert get() == "aptemod"


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"conda_fallback": False}, "corpus.conda_fallback is false"),
        ({"split": "ModLewis"}, "has no ModLewis"),
        ({"split": "ModHayes", "edition": "aptemod"}, "only ModApte, not ModHayes"),
        ({"split": "ModLewis", "began_with": "aptemod"}, "only ModApte, not ModLewis"),
        ({"edition": "official"}, "corpus.edition asks for the official"),
        ({"began_with": "official"}, "began with the official.*another outdir"),
    ],
)
def test_aptemod_is_ruled_out(settings, reason, get, install_fake, pack, aptemod, cache):
    calls = install_fake()
    pack.folder(aptemod, "home/nltk_data/corpora/reuters")
    pack.file(pack.zip(aptemod), cache / "aptemod.zip")
    with pytest.raises(TermKernelError, match=reason):
        get(**settings)
    assert not calls()


def test_an_outdir_keeps_aptemod_but_a_new_one_tries_again(
    get, install_fake, mirror, pack, official
):
    install_fake()
    urls = [mirror.url(404, pack.tar(official))]
    assert get(urls=urls) == "aptemod"
    assert get(urls=urls) == "official"
    assert get(urls=urls, began_with="aptemod") == "aptemod"
    assert get(urls=urls, began_with="aptemod", conda_fallback=False) == "aptemod"
    assert get(urls=urls, began_with="aptemod", edition="official") == "official"


def test_a_named_copy_must_fit_the_edition_and_the_split(get, pack, aptemod):
    named = pack.folder(aptemod)
    with pytest.raises(TermKernelError, match=r"Set corpus\.edition, or use another outdir"):
        get(named=named, began_with="official")
    with pytest.raises(TermKernelError, match="asks for the official"):
        get(named=named, edition="official")
    with pytest.raises(TermKernelError, match="only ModApte"):
        get(named=named, split="ModLewis")
    assert get(named=named, began_with="official", edition="aptemod") == "aptemod"


def test_one_message_tells_all_that_was_tried(get, mirror):
    url = mirror.url(404)
    with pytest.raises(TermKernelError) as failure:
        get(urls=[url])
    _, *tried, advice = str(failure.value).splitlines()
    address, nltk, conda = tried
    assert says(address, url, "404")
    assert says(nltk, "NLTK", "none")
    assert says(conda, "conda-forge", "micromamba, mamba, conda", "PATH")
    assert "TERMKERNEL_REUTERS" in advice
