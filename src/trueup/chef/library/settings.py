"""Chef::VERSION, Chef::Config and Chef::Log."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from trueup.chef import umasks
from trueup.chef.library.index import CHEF_VERSION
from trueup.host.locations import open_cache_dir
from trueup.ruby.methods import Methods
from trueup.ruby.values import Proc, RObject, RString, Value, symbol

if TYPE_CHECKING:
    from trueup.chef.interpreter import ChefRuby

CHEF = Methods()
CONFIG = Methods()
LOG = Methods()

DEFAULT_SECRET_FILE = "/etc/chef/encrypted_data_bag_secret"
_OPEN_TO_ALL = 0o022
_LEVELS = {
    "trace": "debug",
    "debug": "debug",
    "info": "info",
    "warn": "warning",
    "error": "err",
    "fatal": "err",
}
# Settings that Chef gives a value, and that mean nothing without Chef.
_MEANINGLESS = ("chef_server_url", "client_key", "validation_key", "trusted_certs_dir", "event_handlers")
# Settings by which a recipe would change what Chef's own resources do. Ours do not look at them.
_UNHEEDED = (
    *("why_run", "diff_disabled", "file_atomic_update", "file_backup_path", "file_staging_uses_destdir"),
    *("ssl_verify_mode", "ssl_ca_file", "ssl_ca_path", "ssl_client_cert", "ssl_client_key"),
    *("custom_http_headers", "rubygems_url", "clear_gem_sources", "enforce_default_paths"),
    *("enforce_path_sanity", "data_bag_path", "data_bag_decrypt_minimum_version"),
    "resource_unified_mode_default",
)
# Methods of Chef's that would otherwise pass for the names of settings.
_LACKING_METHODS = (
    *("from_file", "from_string", "from_hash", "from_json", "from_yaml", "from_toml", "merge!"),
    *("configure", "delete", "reset", "restore", "save", "export_proxies"),
)

CHEF.constant("VERSION", lambda rt: rt.send(rt.builtin("Chef::VersionString"), "new", RString(CHEF_VERSION)))
CHEF.constant("NOT_PASSED", lambda rt: RObject())
CHEF.singleton("log_deprecation")(lambda rt, self, message, place=None: rt.log("warning", rt.to_s(message)))


def _file_cache(rt: ChefRuby) -> str:
    return os.path.join(open_cache_dir(rt.settings.state_dir), "chef", "cache")


def _settings(rt: ChefRuby) -> dict[str, Value]:
    if "chef_config" not in rt.state:
        run = rt.settings
        folder = os.path.join(run.state_dir, "chef")
        secret_file = run.secret_file or (
            DEFAULT_SECRET_FILE if os.path.exists(DEFAULT_SECRET_FILE) else None
        )
        plain = {
            "cache_path": folder,
            "file_cache_path": _file_cache(rt),
            "file_backup_path": os.path.join(folder, "backup"),
            "conf_dir": "/etc/chef",
            "etc_chef_dir": "/etc/chef",
            "cookbook_path": list(run.cookbook_paths),
            "role_path": list(run.role_paths),
            "environment_path": list(run.environment_paths),
            "encrypted_data_bag_secret": secret_file,
            "environment": run.environment,
            "node_name": run.node_name,
            "internal_locale": "C.UTF-8",
            "why_run": rt.noop,
            "log_level": symbol("info"),
            "ssl_verify_mode": symbol("verify_peer"),
            # Cookbooks take `solo` to mean that there is no search.
            **dict.fromkeys(("solo", "solo_legacy_mode", "local_mode", "fips", "target_mode"), False),
        }
        rt.state["chef_config"] = {name: rt.to_ruby(value) for name, value in plain.items()}
    settings: dict[str, Value] = rt.state["chef_config"]
    return settings


@CONFIG.singleton("[]")
def setting(rt: ChefRuby, self: Value, key: Value) -> Value:
    """As in Chef, a setting that nobody has made is nil."""
    name, settings = rt.to_s(key), _settings(rt)
    if name in _MEANINGLESS and name not in settings:
        raise rt.unsupported(f"Chef::Config[:{name}]")
    if name == "file_cache_path" and rt.to_s(settings[name]) == _file_cache(rt):
        with umasks.applied(_OPEN_TO_ALL):
            os.makedirs(_file_cache(rt), exist_ok=True)
    return settings.get(name)


@CONFIG.singleton("[]=")
def _set(rt: ChefRuby, self: Value, key: Value, value: Value) -> Value:
    name, settings = rt.to_s(key), _settings(rt)
    if name in _UNHEEDED and not rt.equal(value, settings.get(name)):
        raise rt.unsupported_here(f"changing Chef::Config[:{name}]")
    settings[name] = value
    return value


@CONFIG.singleton("method_missing")
def _by_method(rt: ChefRuby, self: Value, key: Value, *value: Value) -> Value:
    if rt.name(key) in _LACKING_METHODS:
        raise rt.unsupported_here(f"Chef::Config.{rt.name(key)}")
    name = RString(rt.name(key).removesuffix("=").removesuffix("?"))
    return _set(rt, self, name, value[0]) if value else setting(rt, self, name)


CONFIG.singleton("respond_to_missing?")(
    lambda rt, self, name, private=False: not rt.name(name).startswith("to_")
)
CONFIG.singleton("key?", "has_key?")(lambda rt, self, key: rt.to_s(key) in _settings(rt))
CONFIG.singleton("platform_specific_path")(lambda rt, self, path: path)


def _declare_level(name: str, level: str) -> None:
    LOG.singleton(f"{name}?")(lambda rt, self: level != "debug")

    @LOG.singleton(name)
    def write(rt: ChefRuby, self: Value, message: Value = None, *, block: Proc | None = None) -> None:
        if block is None or level != "debug":
            rt.log(level, rt.to_s(block.call() if block and message is None else message))


for _name, _level in {**_LEVELS, "deprecation": "warning"}.items():
    _declare_level(_name, _level)

LOG.singleton("level")(lambda rt, self: symbol("info"))
LOG.singleton("logger", "with_child")(lambda rt, self, *_: self)
