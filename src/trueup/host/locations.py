"""Where trueup keeps its files unless told otherwise: system folders for root, XDG for others."""

import os


def default_state_dir() -> str:
    return _folder("/var/lib", "XDG_STATE_HOME", "~/.local/state")


def default_config_dir() -> str:
    return _folder("/etc", "XDG_CONFIG_HOME", "~/.config")


def default_config_file() -> str:
    return os.path.join(default_config_dir(), "trueup.toml")


def _folder(for_root: str, variable: str, otherwise: str) -> str:
    base = for_root if os.geteuid() == 0 else os.environ.get(variable) or os.path.expanduser(otherwise)
    return os.path.join(base, "trueup")
