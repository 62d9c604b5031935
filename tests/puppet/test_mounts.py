import hashlib

import pytest

from trueup.model.diagnostics import LimitError, TrueupError
from trueup.model.files import FileQuery
from trueup.puppet.mounts import ForbiddenPathError, Mounts

TREE = FileQuery(recurse=True)


@pytest.fixture
def mounts(tmp_path):
    for name, text in {
        "a/files/motd": "hello",
        "a/files/tree/x/deep": "",
        "a/files/tree/.git/config": "",
        "a/lib/shared.rb": "from a",
        "b/lib/shared.rb": "from b",
        "b/lib/only_b.rb": "",
        "apps/ssh/sshd config": "Port 22",
        "secret": "the CA key",
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    return Mounts({name: str(tmp_path / name) for name in "ab"}, {"apps": str(tmp_path / "apps")})


def names(entries):
    return [entry.relative_path for entry in entries]


def test_a_module_file_is_described_and_served(mounts):
    entry = mounts.metadata("puppet:///modules/a/motd", FileQuery())
    assert (entry.type, entry.checksum) == ("file", hashlib.sha256(b"hello").hexdigest())
    assert b"".join(mounts.content("modules/a/motd")) == b"hello"


def test_a_named_mount_is_served(mounts):
    assert b"".join(mounts.content("puppet://server/apps/ssh/sshd config")) == b"Port 22"


@pytest.mark.parametrize(
    "url", ["modules/a/none", "modules/none/motd", "none/motd", "modules", "", "modules/a/motd/x"]
)
def test_what_is_not_there_is_none(mounts, url):
    assert mounts.metadata(url, FileQuery()) is None
    assert mounts.listing(url, TREE) is None


def test_a_listing_honours_ignore_and_its_limits(mounts):
    query = TREE._replace(ignore=(".g*",))
    assert names(mounts.listing("modules/a/tree", query)) == [".", "x", "x/deep"]
    assert names(mounts.listing("modules/a/tree", query._replace(recurselimit=1))) == [".", "x"]
    assert names(mounts.listing("modules/a/tree", query._replace(max_files=2))) == [".", "x", "x/deep"]
    with pytest.raises(LimitError, match="max_files"):
        mounts.listing("modules/a/tree", query._replace(max_files=1))


def test_plugins_are_merged_and_the_first_module_wins(mounts):
    assert names(mounts.listing("plugins", TREE)) == [".", "shared.rb", "only_b.rb"]
    assert b"".join(mounts.content("plugins/shared.rb")) == b"from a"
    assert names(mounts.listing("pluginfacts", TREE)) == ["."]


@pytest.mark.parametrize(
    "url", ["modules/a/../../secret", "apps/../secret", "modules/a/leak", "modules/a/up/secret"]
)
def test_nothing_leads_out_of_a_mount(mounts, tmp_path, url):
    (tmp_path / "a/files/leak").symlink_to(tmp_path / "secret")
    (tmp_path / "a/files/up").symlink_to(tmp_path)
    with pytest.raises(ForbiddenPathError):
        mounts.content(url)
    with pytest.raises(ForbiddenPathError):
        mounts.metadata(url, FileQuery(links="follow"))


def test_a_link_out_is_listed_as_a_link_but_not_followed(mounts, tmp_path):
    (tmp_path / "a/files/tree/leak").symlink_to(tmp_path / "secret")
    leak = next(entry for entry in mounts.listing("modules/a/tree", TREE) if entry.relative_path == "leak")
    assert (leak.type, leak.checksum) == ("link", "")
    with pytest.raises(ForbiddenPathError):
        mounts.listing("modules/a/tree", TREE._replace(links="follow"))


def test_a_loop_of_links_is_refused(mounts, tmp_path):
    (tmp_path / "a/files/tree/x/loop").symlink_to("..")
    with pytest.raises(TrueupError, match="link to a directory that holds it"):
        mounts.listing("modules/a/tree", TREE._replace(links="follow"))


def test_a_link_that_leads_nowhere_is_not_left_out_for_purge_to_remove(mounts, tmp_path):
    (tmp_path / "a/files/tree/x/cert").symlink_to("moved")
    assert "x/cert" in names(mounts.listing("modules/a/tree", TREE))
    with pytest.raises(TrueupError, match="x/cert is a link that leads nowhere"):
        mounts.listing("modules/a/tree", TREE._replace(links="follow"))
    assert mounts.listing("modules/a/tree", TREE._replace(links="follow", ignore=("cert",)))


def test_a_file_that_cannot_be_looked_at_does_not_give_way_to_the_next_source(mounts, tmp_path):
    (tmp_path / "apps/hosts").symlink_to("hosts")  # unlike a closed folder, this stops root too
    with pytest.raises(OSError, match="symbolic links"):
        mounts.metadata("apps/hosts/web1", FileQuery())
