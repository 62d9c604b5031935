import io
import sysconfig
import zipfile

from trueup.operations.wheels import gather_wheels


def test_pip_goes_along_from_where_debian_keeps_it(tmp_path, monkeypatch):
    for name in ("debian/pip-25.1-py3-none-any.whl", "given/trueup-1.0-py3-none-any.whl"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).touch()
    monkeypatch.setitem(sysconfig.get_config_vars(), "WHEEL_PKG_DIR", str(tmp_path / "debian"))
    wheels = gather_wheels(str(tmp_path / "given"), tmp_path)
    assert wheels.version == "1.0"
    with zipfile.ZipFile(io.BytesIO(wheels.archive.content())) as carried:
        assert carried.namelist() == ["pip-25.1-py3-none-any.whl", "trueup-1.0-py3-none-any.whl"]
