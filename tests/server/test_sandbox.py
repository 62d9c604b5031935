import pytest

from trueup.model.diagnostics import TrueupError
from trueup.puppet.file_cache import FileCache
from trueup.server.compile.sandbox import Covers


@pytest.mark.parametrize("read", [FileCache.snapshot, FileCache.kind, FileCache.listing, FileCache.glob])
def test_what_a_covered_folder_held_is_unreadable_and_not_absent(tmp_path, read):
    root = tmp_path / "root"
    (root / "code").mkdir(parents=True)
    (root / "code/linked").symlink_to("../hieradata")
    files = FileCache(is_hidden=Covers([str(root)], [str(root / "code")]).hide)
    for hidden in ("hieradata/a.yaml", "code/../hieradata/*.yaml", "code/linked/a.yaml", "code2"):
        with pytest.raises(TrueupError, match="Permission denied"):
            read(files, f"{root}/{hidden}")
    for absent in (f"{root}/code/data/a.yaml", f"{tmp_path}/elsewhere"):
        assert not read(files, absent)
