import pytest

from tests.git_repositories import Repository
from trueup.puppet.deployment.git import GitError, Mirror


@pytest.fixture
def origin(tmp_path):
    return Repository(tmp_path / "origin")


@pytest.fixture
def mirror(tmp_path, origin):
    return Mirror(str(origin.folder), tmp_path / "cache")


def cut_short(paths):
    files = [path for path in paths if path.is_file()]
    assert files
    for path in files:
        path.chmod(0o644)
        path.write_bytes(path.read_bytes()[:7])


def test_a_damaged_mirror_is_fetched_anew(tmp_path, origin, mirror):
    commit = origin.commit({"f": "whole"})
    mirror.fetch()
    cut_short((tmp_path / "cache").rglob("*"))
    mirror.fetch()
    assert mirror.resolve(commit) == commit


def test_damage_that_only_an_export_meets_is_mended_too(tmp_path, origin, mirror):
    commit = origin.commit({"f": "whole"})
    mirror.fetch()
    blob = origin.git("rev-parse", "HEAD:f").strip()
    cut_short((tmp_path / "cache").glob(f"*/objects/{blob[:2]}/{blob[2:]}"))
    mirror.export(commit, tmp_path / "tree")
    assert (tmp_path / "tree/f").read_text() == "whole"


def test_a_mirror_outlasts_its_repository_being_away(tmp_path, origin, mirror):
    commit = origin.commit({"f": "whole"})
    mirror.fetch()
    origin.folder.rename(tmp_path / "away")
    with pytest.raises(GitError):
        mirror.fetch()
    assert mirror.resolve(commit) == commit
