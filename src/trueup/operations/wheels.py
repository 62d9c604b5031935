"""The wheels that `trueup bootstrap` carries to hosts."""

import base64
import hashlib
import importlib.metadata
import sysconfig
import zipfile
from pathlib import Path
from typing import NamedTuple

from trueup import __version__
from trueup.model.diagnostics import TrueupError
from trueup.push.archives import PACKAGE, Archive, files_under

_METADATA = ("METADATA", "entry_points.txt")
_WHEEL = b"Wheel-Version: 1.0\nGenerator: trueup\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


class Wheels(NamedTuple):
    archive: Archive
    package: str  # the name of trueup's own among them
    offline: bool  # whether they are all that the host may use

    @property
    def version(self) -> str:
        return self.package.split("-")[1]


def gather_wheels(folder: str | None, scratch: Path) -> Wheels:
    """Those in the folder. If trueup or pip is not among them, this machine's own goes along."""
    paths = sorted(Path(folder).glob("*.whl")) if folder else []
    if folder and not paths:
        raise TrueupError(f"there are no wheels in {folder}")
    own = [path for path in paths if path.name.startswith("trueup-")] or [_own_wheel(scratch)]
    if len(own) > 1:
        raise TrueupError(f"{folder} holds several releases of trueup", hint="leave only the one to install")
    pip = [path for path in paths if path.name.startswith("pip-")] or _bundled_pip()
    archive = Archive({path.name: str(path) for path in (*paths, *own, *pip)})
    return Wheels(archive, own[0].name, offline=folder is not None)


def _bundled_pip() -> list[Path]:
    """The one that ensurepip would install. Distributions keep it outside the standard library."""
    folder = sysconfig.get_config_var("WHEEL_PKG_DIR") or f"{sysconfig.get_path('stdlib')}/ensurepip/_bundled"
    return sorted(Path(folder).glob("pip-*.whl"))[-1:]


def _own_wheel(folder: Path) -> Path:
    """The same bytes each time, so that a host can tell that it has this release already."""
    installed = next(iter(importlib.metadata.distributions(name="trueup")), None)
    if installed is None:
        raise TrueupError(
            "this trueup was not installed by pip", hint="put a wheel of trueup in --wheels DIR"
        )
    info = f"trueup-{__version__}.dist-info"
    files = {f"trueup/{name}": Path(path).read_bytes() for name, path in files_under(PACKAGE, [""])}
    files |= {f"{info}/{name}": (installed.read_text(name) or "").encode() for name in _METADATA}
    files[f"{info}/WHEEL"] = _WHEEL
    record = [f"{name},sha256={_digest(content)},{len(content)}\n" for name, content in sorted(files.items())]
    files[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    path = folder / f"trueup-{__version__}-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        for name, content in sorted(files.items()):
            wheel.writestr(zipfile.ZipInfo(name), content)
    return path


def _digest(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
