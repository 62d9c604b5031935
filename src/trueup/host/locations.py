"""Where trueup keeps its files unless told otherwise: system folders for root, XDG for others."""

import os


def default_state_dir() -> str:
    return _folder("/var/lib", "XDG_STATE_HOME", "~/.local/state")


def open_cache_dir(state_dir: str) -> str:
    """For files that commands of other users must reach. A run given its own state folder keeps to that."""
    is_the_hosts = os.geteuid() == 0 and state_dir == default_state_dir()
    return "/var/cache/trueup" if is_the_hosts else state_dir


def default_config_dir() -> str:
    return _folder("/etc", "XDG_CONFIG_HOME", "~/.config")


def default_config_file() -> str:
    return os.path.join(default_config_dir(), "trueup.toml")


def _folder(for_root: str, variable: str, otherwise: str) -> str:
    base = for_root if os.geteuid() == 0 else os.environ.get(variable) or os.path.expanduser(otherwise)
    return os.path.join(base, "trueup")
