import pytest

from tests.puppet.rubynode.sites import Site


@pytest.fixture(scope="session")
def code_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def site(tmp_path, code_cache, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(code_cache))
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    return Site(tmp_path)
