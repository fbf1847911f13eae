from internals import load_settings
from termkernel.workflow.resources import Training
from termkernel.workflow.suite import Suite


def test_requests_grow_with_the_sample_and_the_attempt(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    training = Training(Suite(load_settings({"corpus": {"split": "ModHayes"}})))
    small, large = ({"method": "T", "size": size} for size in ("20", "all"))
    assert (training.threads(small), training.threads(large)) == (1, 4)
    assert training.mem_mb(large, [], 1) - training.mem_mb(small, [], 1) == 1024
    assert training.mem_mb(large, [], 2) == 2 * training.mem_mb(large, [], 1)
    assert training.runtime(large, [], 1) > training.runtime(small, [], 1)
