"""An environment: a main manifest, and the folders that hold its modules."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from trueup.model.diagnostics import Location, TrueupError, UnsupportedError
from trueup.puppet.text_files import as_text

CONFIG_FILE = "environment.conf"
DEFAULT_MANIFEST = "manifests"

# These tune Puppet Server's own caches and say nothing about what a catalog holds.
_SERVER_SETTINGS = ("environment_timeout", "static_catalogs", "rich_data")
_VERSION_5 = rb"(?m)^[^#\n]*\bversion['\"]?: *5\b"


class Environment(NamedTuple):
    """Where code is found. It is only a description: the files are read when a compile needs them."""

    name: str = "production"
    manifest: str | None = None  # a file, or a folder whose .pp files are all read
    modulepath: tuple[str, ...] = ()
    root: str | None = None  # the folder that holds hiera.yaml and the environment's own functions
    code: str | None = None  # text to use in place of `manifest`
    config_version: str | None = None  # the command that environment.conf names
    immutable: bool = False  # a promise that no file of it changes, as in a checkout of one commit

    @classmethod
    def from_directory(
        cls,
        root: str,
        *,
        name: str | None = None,
        base_modulepath: Sequence[str] = (),
        immutable: bool = False,
    ) -> Environment:
        """A directory environment, laid out as its environment.conf says."""
        root = os.path.abspath(root)
        if not os.path.isdir(root):
            raise TrueupError(f"there is no environment at {root}")
        name = name or os.path.basename(root)
        variables = {
            "basemodulepath": ":".join(map(os.path.abspath, base_modulepath)),
            "environment": name,
            "environmentpath": os.path.dirname(root),
            "codedir": os.path.dirname(os.path.dirname(root)),
        }
        settings = {
            "manifest": DEFAULT_MANIFEST,
            "modulepath": f"modules:{variables['basemodulepath']}",
            **_read_config(os.path.join(root, CONFIG_FILE), variables),
        }
        return cls(
            name=name,
            manifest=os.path.normpath(os.path.join(root, settings["manifest"])),
            modulepath=split_modulepath(settings["modulepath"], relative_to=root),
            root=root,
            config_version=settings.get("config_version"),
            immutable=immutable,
        )

    @classmethod
    def from_code_directory(cls, code_dir: str, name: str = "production") -> Environment:
        """`CODE_DIR/environments/NAME`, which also sees `CODE_DIR/modules`."""
        if not re.fullmatch(r"\w+", name, re.ASCII):
            raise TrueupError(f"{name!r} is not an environment's name: use letters, digits and underscores")
        return cls.from_directory(
            os.path.join(code_dir, "environments", name), base_modulepath=[os.path.join(code_dir, "modules")]
        )


def split_modulepath(text: str, relative_to: str = ".") -> tuple[str, ...]:
    """The absolute folders of a colon-separated list. An entry may be a glob."""
    return tuple(os.path.abspath(os.path.join(relative_to, entry)) for entry in text.split(":") if entry)


def _read_config(path: str, variables: dict[str, str]) -> dict[str, str]:
    try:
        with open(path, "rb") as file:
            lines = as_text(path, file.read()).splitlines()
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise TrueupError(f"cannot read {path}: {error.strerror}") from error
    settings = {}
    for number, line in enumerate(map(str.strip, lines), 1):
        if not line or line.startswith("#") or line == "[main]":
            continue
        key, equals, value = (part.strip() for part in line.partition("="))
        place = Location(path, number)
        if not equals:
            raise TrueupError("expected `setting = value`", place, source_line=line)
        if key in ("manifest", "modulepath", "config_version"):
            settings[key] = _interpolate(value.strip("'\""), variables, place)
        elif key == "environment_data_provider":
            _require_usual_data(value.strip("'\""), os.path.join(os.path.dirname(path), "hiera.yaml"), place)
        elif key not in _SERVER_SETTINGS:
            raise TrueupError(f"'{key}' is not a setting of an environment", place, source_line=line)
    return settings


def _require_usual_data(provider: str, config: str, place: Location) -> None:
    """Data comes from hiera.yaml, if there is one. In Puppet, only one of version 5 overrules the setting."""
    from trueup.host.files import read_file

    text = read_file(config)
    if provider == ("none" if text is None else "hiera") or re.search(_VERSION_5, text or b""):
        return
    raise UnsupportedError(
        f"environment_data_provider = {provider} is not supported",
        place,
        hint="name the environment's data in a hiera.yaml of version 5",
    )


def _interpolate(value: str, variables: dict[str, str], place: Location) -> str:
    def replace(found: re.Match[str]) -> str:
        name = found[1] or found[2]
        if name not in variables:
            known = ", ".join(f"${known}" for known in variables)
            raise TrueupError(f"${name} has no value here", place, hint=f"use one of {known}")
        return variables[name]

    return re.sub(r"\$(\w+)|\$\{(\w+)\}", replace, value)
